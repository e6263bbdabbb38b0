#include "capacity/amounts.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

bool isInBytes(std::string_view resource) {
  return resource.ends_with("memory") || resource.ends_with("storage") ||
         resource.find("hugepages-") != std::string_view::npos;
}

}  // namespace

std::int64_t thousandthsOf(Quantity amount) {
  constexpr std::int64_t most = std::int64_t{1} << 62;
  return amount >= Quantity::whole(most / 1000) ? most : (amount * 1000).roundedUp();
}

ResourceList resourcesIn(const Json& map) {
  ResourceList resources;
  if (!map.is_object()) return resources;
  for (const auto& [name, value] : map.get_ref<const Json::object_t&>()) {
    try {
      const auto amount = Quantity::parse(plainText(value));
      if (amount) resources.set(name, std::max(*amount, Quantity()));
    } catch (const std::overflow_error&) {
      resources.set(name, Quantity::whole(INT64_MAX));  // Kubernetes has the same cap.
    }
  }
  return resources;
}

ResourceList capped(const ResourceList& amounts) {
  ResourceList result;
  for (const auto& [name, amount] : amounts.amounts()) {
    result.set(name, std::min(amount, Quantity::whole(std::int64_t{1} << 46)));
  }
  return result;
}

ResourceList whatIsLeft(const ResourceList& whole, const ResourceList& taken) {
  ResourceList left;
  for (const auto& [name, amount] : whole.amounts()) {
    left.set(name, amount - std::min(taken.get(name), amount));
  }
  return left;
}

std::string roughly(std::string_view resource, Quantity amount) {
  if (!isInBytes(resource)) return fmt::format("{:.12g}", static_cast<double>(thousandthsOf(amount)) / 1000);
  auto size = static_cast<double>(amount.roundedUp());
  const char* unit = "";
  for (const char* larger : {"Ki", "Mi", "Gi", "Ti", "Pi"}) {
    if (size < 1024) break;
    size /= 1024;
    unit = larger;
  }
  return fmt::format("{:.4g}{}", size, unit);
}

std::string inWords(std::string_view resource, Quantity amount) {
  const std::string number = roughly(resource, amount);
  if (resource == "cpu") return number + " CPU";
  return fmt::format("{} {}{}", number, isInBytes(resource) ? "of " : "", resource);
}

}  // namespace gangline
