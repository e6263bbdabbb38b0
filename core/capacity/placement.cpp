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

Packing packingOf(const std::vector<Demand>& demands, const NodeCapacity& room) {
  const std::set<std::string> resources = resourcesOf(demands);
  const auto inNumbers = [&](const ResourceList& list) {
    Packing::Amounts amounts;
    for (const auto& name : resources) amounts.push_back(thousandthsOf(list.get(name)));
    return amounts;
  };
  Packing packing;
  for (const Node& node : room.nodes) packing.free.push_back(inNumbers(node.free()));
  for (const auto& demand : demands) {
    Packing::Sort& sort = packing.sorts.emplace_back(Packing::Sort{demand.count, inNumbers(demand.size), {}});
    for (const Node& node : room.nodes) sort.isAllowed.push_back(demand.rules.objectionOf(node).empty());
  }
  return packing;
}

std::vector<Spot> spotsOf(const std::vector<std::vector<int>>& counts) {
  std::vector<Spot> spots;
  for (std::size_t demand = 0; demand < counts.size(); ++demand) {
    for (std::size_t node = 0; node < counts[demand].size(); ++node) {
      if (counts[demand][node] > 0) spots.push_back({demand, node, counts[demand][node]});
    }
  }
  return spots;
}

}  // namespace

Demand demandFor(const Role& role, int count) {
  Demand demand{role.name, count, role.size.requests, NodeRules(role.pods.front())};
  demand.size.set(podSlots, Quantity::whole(1));
  return demand;
}

Placement place(const std::vector<Demand>& demands, const NodeCapacity& room) {
  const Packing packing = packingOf(demands, room);
  const Arrangement found = pack(packing);
  Placement placement{found.verdict, spotsOf(found.counts)};
  if (placement.fits()) return placement;
  for (std::size_t role = 0; role < demands.size(); ++role) {
    const std::int64_t fitting = packing.roomFor(role);
    if (fitting < demands[role].count) {
      placement.shortages.push_back(shortageOf(demands[role], fitting, room));
    }
  }
  if (placement.shortages.empty()) {
    placement.shortages.push_back(
        jointShortageOf(demands, room, found.verdict == Arrangement::Verdict::doesNotFit));
  }
  return placement;
}

std::vector<Spot> placeSome(const std::vector<Demand>& demands, const NodeCapacity& room) {
  return spotsOf(packSome(packingOf(demands, room)));
}

void occupy(NodeCapacity& room, const std::vector<Demand>& demands, const std::vector<Spot>& spots,
            const std::string& holder) {
  for (const Spot& spot : spots) {
    ResourceList& held = room.nodes[spot.node].held[holder];
    held = std::move(held) + demands[spot.demand].size * spot.count;
  }
}

bool isTooLargeFor(const std::vector<Demand>& demands, NodeCapacity room) {
  for (Node& node : room.nodes) node.held.clear();
  return pack(packingOf(demands, room)).verdict == Arrangement::Verdict::doesNotFit;
}

std::vector<Gauge> gaugesOf(const std::vector<Demand>& demands, const NodeCapacity& room) {
  std::vector<Gauge> gauges;
  for (const auto& resource : resourcesOf(demands)) {
    gauges.push_back({.of = "", .resource = resource, .isOfNodes = true});
  }
  std::size_t usable = 0;
  for (const Node& node : room.nodes) {
    if (std::ranges::none_of(demands,
                             [&](const Demand& one) { return one.rules.objectionOf(node).empty(); })) {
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
  const std::string all = counted(room.nodes.size(), "node");
  for (Gauge& gauge : gauges) {
    gauge.of = usable == room.nodes.size() ? all : std::to_string(usable) + " of " + all;
  }
  return gauges;
}

}  // namespace gangline
