#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gangline/quantity.hpp"

namespace gangline {

/// Amounts by resource name. A missing name counts as zero, and every result has the names of both operands.
class ResourceList {
 public:
  using Amounts = std::map<std::string, Quantity, std::less<>>;

  ResourceList() = default;
  ResourceList(std::initializer_list<Amounts::value_type> amounts) : amounts_(amounts) {}

  [[nodiscard]] const Amounts& amounts() const { return amounts_; }
  [[nodiscard]] bool empty() const { return amounts_.empty(); }
  [[nodiscard]] bool has(std::string_view name) const { return amounts_.contains(name); }
  [[nodiscard]] Quantity get(std::string_view name) const;
  void set(std::string name, Quantity amount) { amounts_[std::move(name)] = amount; }

  /// `cpu 2, memory 4Gi`, or `nothing`.
  [[nodiscard]] std::string toString() const;

  friend ResourceList operator+(ResourceList left, const ResourceList& right);
  friend ResourceList operator-(ResourceList left, const ResourceList& right);
  friend ResourceList operator*(ResourceList list, std::int64_t times);
  /// The larger amount of each resource.
  friend ResourceList largerOf(ResourceList left, const ResourceList& right);
  friend bool operator==(const ResourceList&, const ResourceList&) = default;

 private:
  Amounts amounts_;
};

/// What a scheduler reserves for one pod, and the arithmetic behind it.
struct PodSize {
  struct Term {
    enum class Effect { add, atLeast, replace };

    Effect effect;
    std::string source;  ///< Such as `container main`.
    ResourceList amounts;
    std::vector<std::string> fromLimits = {};  ///< The resources whose limit stands in for a missing request.
  };

  ResourceList requests;
  std::vector<Term> terms;  ///< Applied in order, they give `requests`.
};

}  // namespace gangline
