#include "capacity/shortage.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

using Parts = std::vector<std::string>;

/// The few entries with the largest values.
template <typename Value>
std::vector<std::pair<std::string, Value>> largestOf(const std::map<std::string, Value>& values) {
  constexpr std::size_t most = 4;
  std::vector<std::pair<std::string, Value>> entries(values.begin(), values.end());
  std::ranges::stable_sort(entries, std::greater(), [](const auto& entry) { return entry.second; });
  entries.resize(std::min(entries.size(), most));
  return entries;
}

std::string whatIsFree(const Gauge& gauge) {
  const std::string amount = inWords(gauge.resource, gauge.free);
  const bool isPlural = gauge.free != Quantity::whole(1) && amount.find(" of ") == npos;
  return amount + (isPlural ? " are free" : " is free");
}

void addHolders(const Gauge& gauge, Parts& parts) {
  for (const auto& [holder, amount] : largestOf(gauge.held)) {
    parts.push_back(fmt::format("{} pods hold {}", holder, inWords(gauge.resource, amount)));
  }
}

/// How many pods of a role one resource allows, if the other resources were unlimited.
struct Supply {
  std::int64_t pods = 0;
  Quantity mostOnANode = {};
  bool isTightSomewhere = false;  ///< On some node, this resource allows the fewest pods.
};

std::map<std::string, Supply> suppliesFor(const Demand& demand, const NodeCapacity& capacity) {
  std::map<std::string, Supply> supplies;
  for (const Node& node : capacity.nodes) {
    if (!demand.rules.whyRejected(node).empty()) continue;
    const ResourceList free = node.free();
    std::pair<std::int64_t, Supply*> tightest(INT64_MAX, nullptr);
    for (const auto& [name, amount] : demand.size.amounts()) {
      if (amount == Quantity()) continue;
      const std::int64_t pods =
          std::min<std::int64_t>(thousandthsOf(free.get(name)) / thousandthsOf(amount), demand.count);
      Supply& supply = supplies[name];
      supply.pods += pods;
      supply.mostOnANode = std::max(supply.mostOnANode, free.get(name));
      if (pods < tightest.first) tightest = {pods, &supply};
    }
    if (tightest.second != nullptr) tightest.second->isTightSomewhere = true;
  }
  return supplies;
}

void addSupply(const Demand& demand, const Gauge& gauge, const Supply& supply, Parts& parts) {
  if (gauge.total == Quantity()) {
    parts.push_back("no node that it may use has " + gauge.resource);
  } else if (gauge.resource == podSlots) {
    parts.push_back("the nodes take only " +
                    counted(static_cast<std::size_t>(gauge.free.roundedUp()), "more pod"));
    return;
  } else if (thousandthsOf(gauge.free) / thousandthsOf(demand.size.get(gauge.resource)) > supply.pods) {
    parts.push_back(fmt::format("{}, but at most {} on any node, and a pod needs {}", whatIsFree(gauge),
                                roughly(gauge.resource, supply.mostOnANode),
                                roughly(gauge.resource, demand.size.get(gauge.resource))));
  } else {
    parts.push_back(fmt::format("{}, and a pod needs {}", whatIsFree(gauge),
                                roughly(gauge.resource, demand.size.get(gauge.resource))));
  }
  addHolders(gauge, parts);
}

void addExclusions(const Demand& demand, const NodeCapacity& capacity, Parts& parts) {
  std::map<std::string, std::size_t> nodes;
  for (const Node& node : capacity.nodes) ++nodes[demand.rules.whyRejected(node)];
  nodes.erase("");
  for (const auto& [reason, count] : largestOf(nodes)) {
    parts.push_back(fmt::format("{} {} {}", counted(count, "node"), count == 1 ? "is" : "are", reason));
  }
  if (capacity.nodes.empty()) parts.emplace_back("there are no nodes");
}

/// Adds the names of the filters that refuse a node now, or may once the gang's pods have nodes.
void addRules(const std::vector<PodFilter>& filters, std::set<std::string>& names) {
  for (const PodFilter& filter : filters) {
    bool matters = std::ranges::count(filter.countsDemand, true) > 0;
    for (std::size_t node = 0; node < filter.domainOf.size() && !matters; ++node) {
      matters = !filter.allows(node, false);
    }
    if (matters) names.insert(filter.name);
  }
}

}  // namespace

std::string shortageOf(const Demand& demand, std::int64_t fitting, const NodeCapacity& capacity) {
  Parts parts = {fmt::format("{}: room for {} of {}", demand.role, fitting, demand.count)};
  const std::map<std::string, Supply> supplies = suppliesFor(demand, capacity);
  const auto isShort = [&](const auto& entry) { return entry.second.pods < demand.count; };
  // If no resource is short in sum, the message names each one that is the tightest on some node.
  const bool isOneShort = std::ranges::any_of(supplies, isShort);
  for (const Gauge& gauge : gaugesOf({demand}, capacity)) {
    const auto supply = supplies.find(gauge.resource);
    if (supply == supplies.end() || !(isOneShort ? isShort(*supply) : supply->second.isTightSomewhere)) {
      continue;
    }
    addSupply(demand, gauge, supply->second, parts);
  }
  if (!isOneShort && !supplies.empty()) parts.emplace_back("what is free is on different nodes");
  addExclusions(demand, capacity, parts);
  return join(parts, "; ");
}

std::string jointShortageOf(const std::vector<Demand>& demands, const NodeCapacity& capacity, bool isProven) {
  if (!isProven) return "each role fits alone, and no way was found to place them together; there may be one";
  Parts parts = {"each role fits alone, but not all together"};
  ResourceList needed;
  for (const auto& demand : demands) needed = std::move(needed) + demand.size * demand.count;
  for (const Gauge& gauge : gaugesOf(demands, capacity)) {
    if (gauge.free >= needed.get(gauge.resource)) continue;
    parts.push_back(fmt::format("{}, and they need {}", whatIsFree(gauge),
                                roughly(gauge.resource, needed.get(gauge.resource))));
    addHolders(gauge, parts);
  }
  if (parts.size() == 1) parts.emplace_back("enough is free in sum, but not on the nodes where it is needed");
  return join(parts, "; ");
}

std::string shortageByRulesOf(const Demand& demand, std::int64_t fitting, std::int64_t withoutRules,
                              const PodFilters& filters, std::size_t role) {
  std::set<std::string> rules;
  addRules(filters.of(role), rules);
  return fmt::format("{}: room for {} of {}, because of {}; by its requests alone there is room for {}",
                     demand.role, fitting, demand.count, join({rules.begin(), rules.end()}, " and "),
                     std::min<std::int64_t>(withoutRules, demand.count));
}

std::string jointShortageByRulesOf(const std::vector<Demand>& demands, const PodFilters& filters,
                                   bool isProven) {
  std::set<std::string> rules;
  for (std::size_t role = 0; role < demands.size(); ++role) addRules(filters.of(role), rules);
  return fmt::format("the nodes have room for its requests, but {} that satisfies {}",
                     isProven ? "there is no placement" : "no placement was found",
                     join({rules.begin(), rules.end()}, " and "));
}

std::vector<Blocker> largestUsersOf(const std::vector<Demand>& demands, const NodeCapacity& capacity,
                                    const std::string& except) {
  ResourceList needed;
  for (const Demand& demand : demands) needed = std::move(needed) + demand.size * demand.count;
  std::vector<Gauge> gauges = gaugesOf(demands, capacity);
  std::erase_if(gauges, [&](const Gauge& gauge) { return needed.get(gauge.resource) == Quantity(); });
  if (gauges.empty()) return {};
  const std::string scarcest = std::ranges::min(gauges, {}, [&](const Gauge& gauge) {
                                 return static_cast<double>(thousandthsOf(gauge.free)) /
                                        static_cast<double>(thousandthsOf(needed.get(gauge.resource)));
                               }).resource;

  std::map<std::string, Quantity> held;
  for (const Node& node : capacity.nodes) {
    const auto mayUseIt = [&](const Demand& one) { return one.rules.whyRejected(node).empty(); };
    if (std::ranges::none_of(demands, mayUseIt)) continue;
    for (const auto& pod : node.pods) {
      if (pod->requests.get(scarcest) == Quantity()) continue;
      Quantity& sum = held[pod->namespaceName + "/" + pod->workload];
      sum = sum + pod->requests.get(scarcest);
    }
  }
  held.erase(except);
  std::vector<Blocker> users;
  for (const auto& [name, amount] : largestOf(held)) {
    users.push_back({name, inWords(scarcest, amount)});
  }
  return users;
}

}  // namespace gangline
