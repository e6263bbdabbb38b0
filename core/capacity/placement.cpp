#include "capacity/placement.hpp"

#include <algorithm>
#include <set>

#include "capacity/amounts.hpp"
#include "capacity/shortage.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

std::set<std::string> resourcesOf(const std::vector<Demand>& demands) {
  std::set<std::string> names;
  for (const auto& demand : demands) {
    for (const auto& [name, amount] : demand.size.amounts()) {
      if (amount > Quantity()) names.insert(name);
    }
  }
  return names;
}

Packing packingOf(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  const std::set<std::string> resources = resourcesOf(demands);
  const auto inNumbers = [&](const ResourceList& list) {
    Packing::Amounts amounts;
    for (const auto& name : resources) amounts.push_back(thousandthsOf(list.get(name)));
    return amounts;
  };
  Packing packing;
  for (const Node& node : capacity.nodes) packing.free.push_back(inNumbers(node.free()));
  for (const auto& demand : demands) {
    Packing::PodSet& podSet =
        packing.podSets.emplace_back(Packing::PodSet{demand.count, inNumbers(demand.size), {}});
    for (const Node& node : capacity.nodes)
      podSet.isAllowed.push_back(demand.rules.whyRejected(node).empty());
  }
  return packing;
}

std::vector<Assignment> assignmentsOf(const std::vector<std::vector<int>>& counts) {
  std::vector<Assignment> assignments;
  for (std::size_t demand = 0; demand < counts.size(); ++demand) {
    for (std::size_t node = 0; node < counts[demand].size(); ++node) {
      if (counts[demand][node] > 0) assignments.push_back({demand, node, counts[demand][node]});
    }
  }
  return assignments;
}

}  // namespace

Demand demandFor(const Role& role, int count) {
  Demand demand{role.name, count, role.size.requests, NodeRules(role.pods.front())};
  demand.size.set(podSlots, Quantity::whole(1));
  return demand;
}

Placement place(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  const Packing packing = packingOf(demands, capacity);
  const Arrangement found = pack(packing);
  Placement placement{found.verdict, assignmentsOf(found.counts)};
  if (placement.fits()) return placement;
  for (std::size_t role = 0; role < demands.size(); ++role) {
    const std::int64_t fitting = packing.countThatFits(role);
    if (fitting < demands[role].count) {
      placement.shortages.push_back(shortageOf(demands[role], fitting, capacity));
    }
  }
  if (placement.shortages.empty()) {
    placement.shortages.push_back(
        jointShortageOf(demands, capacity, found.verdict == Arrangement::Verdict::doesNotFit));
  }
  return placement;
}

std::vector<Assignment> placeSome(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  return assignmentsOf(packSome(packingOf(demands, capacity)));
}

void occupy(NodeCapacity& capacity, const std::vector<Demand>& demands,
            const std::vector<Assignment>& assignments, const std::string& holder) {
  for (const Assignment& assignment : assignments) {
    ResourceList& held = capacity.nodes[assignment.node].held[holder];
    held = std::move(held) + demands[assignment.demand].size * assignment.count;
  }
}

bool isTooLargeFor(const std::vector<Demand>& demands, NodeCapacity capacity) {
  for (Node& node : capacity.nodes) node.held.clear();
  return pack(packingOf(demands, capacity)).verdict == Arrangement::Verdict::doesNotFit;
}

std::vector<Gauge> gaugesOf(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  std::vector<Gauge> gauges;
  for (const auto& resource : resourcesOf(demands)) {
    gauges.push_back({.of = "", .resource = resource, .isOfNodes = true});
  }
  std::size_t usable = 0;
  for (const Node& node : capacity.nodes) {
    if (std::ranges::none_of(demands,
                             [&](const Demand& one) { return one.rules.whyRejected(node).empty(); })) {
      continue;
    }
    ++usable;
    const ResourceList free = node.free();
    for (Gauge& gauge : gauges) {
      gauge.total = gauge.total + node.allocatable.get(gauge.resource);
      gauge.free = gauge.free + free.get(gauge.resource);
      for (const auto& [holder, amounts] : node.held) {
        const Quantity amount = amounts.get(gauge.resource);
        if (amount > Quantity()) gauge.held[holder] = gauge.held[holder] + amount;
      }
    }
  }
  const std::string all = counted(capacity.nodes.size(), "node");
  for (Gauge& gauge : gauges) {
    gauge.of = usable == capacity.nodes.size() ? all : std::to_string(usable) + " of " + all;
  }
  return gauges;
}

}  // namespace gangline
