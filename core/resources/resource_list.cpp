#include <algorithm>

#include "gangline/resources.hpp"
#include "manifest/text.hpp"

namespace gangline {

Quantity ResourceList::get(std::string_view name) const {
  const auto found = amounts_.find(name);
  return found == amounts_.end() ? Quantity() : found->second;
}

std::string ResourceList::toString() const {
  std::vector<std::string> parts;
  for (const auto& [name, amount] : amounts_) parts.push_back(name + " " + amount.toString());
  return parts.empty() ? "nothing" : join(parts);
}

ResourceList operator+(ResourceList left, const ResourceList& right) {
  for (const auto& [name, amount] : right.amounts_) left.set(name, left.get(name) + amount);
  return left;
}

ResourceList operator-(ResourceList left, const ResourceList& right) { return std::move(left) + right * -1; }

ResourceList operator*(ResourceList list, std::int64_t times) {
  for (auto& [name, amount] : list.amounts_) amount = amount * times;
  return list;
}

ResourceList largerOf(ResourceList left, const ResourceList& right) {
  for (const auto& [name, amount] : right.amounts_) left.amounts_.try_emplace(name);
  for (auto& [name, amount] : left.amounts_) amount = std::max(amount, right.get(name));
  return left;
}

}  // namespace gangline
