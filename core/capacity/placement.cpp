#include "capacity/placement.hpp"

#include <algorithm>
#include <set>

#include "capacity/amounts.hpp"
#include "capacity/domains.hpp"
#include "capacity/sequencing.hpp"
#include "capacity/shortage.hpp"
#include "gang/keys.hpp"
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

/// No placement that passes the filters is missing from this packing.
Packing filtered(Packing packing, const PodFilters& filters) {
  for (std::size_t demand = 0; demand < packing.podSets.size(); ++demand) {
    for (std::size_t node = 0; node < packing.free.size(); ++node) {
      if (filters.obstacleTo(demand, node) != nullptr) packing.podSets[demand].isAllowed[node] = false;
    }
  }
  addExclusiveResources(packing, filters);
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

Placement place(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  const PodFilters filters(demands, capacity);
  const Packing byRequests = packingOf(demands, capacity);
  const Packing packing = filtered(byRequests, filters);
  Arrangement found = pack(packing);
  const bool isCoupled = filters.coupleTheGang();
  if (isCoupled && found.verdict != Arrangement::Verdict::doesNotFit) {
    found = placeInSequence(packing, filters, found);
  }
  const Domains domains(demands, capacity);
  if (!domains.confinements().empty() && found.verdict != Arrangement::Verdict::doesNotFit) {
    const Refinement inSequence = [&](const Packing& narrowed, const Arrangement& hint) {
      return placeInSequence(narrowed, filters, hint);
    };
    Arrangement within = packWithin(packing, domains.confinements(), isCoupled ? inSequence : Refinement());
    if (within.verdict != Arrangement::Verdict::fits && found.verdict == Arrangement::Verdict::fits) {
      return {within.verdict,
              {},
              {domains.shortageIn(packing, within.verdict == Arrangement::Verdict::doesNotFit)}};
    }
    found = std::move(within);
  }
  if (found.verdict == Arrangement::Verdict::fits) {
    std::vector<Assignment> assignments = assignmentsOf(found.counts);
    return {found.verdict, assignments, {}, domains.usedBy(assignments)};
  }

  Placement placement{found.verdict};
  for (std::size_t role = 0; role < demands.size(); ++role) {
    const Demand& demand = demands[role];
    const std::optional<int> most = isCoupled ? mostInSequence(packing, filters, role) : std::nullopt;
    const std::int64_t fitting = most ? *most : packing.countThatFits(role);
    if (fitting >= demand.count) continue;
    placement.verdict = Arrangement::Verdict::doesNotFit;
    const std::int64_t withoutRules = byRequests.countThatFits(role);
    placement.shortages.push_back(fitting < withoutRules
                                      ? shortageByRulesOf(demand, fitting, withoutRules, filters, role)
                                      : shortageOf(demand, fitting, capacity));
  }
  if (!placement.shortages.empty()) return placement;
  const bool isProven = found.verdict == Arrangement::Verdict::doesNotFit;
  const bool isByRules = isCoupled && pack(byRequests).verdict == Arrangement::Verdict::fits;
  placement.shortages.push_back(isByRules ? jointShortageByRulesOf(demands, filters, isProven)
                                          : jointShortageOf(demands, capacity, isProven));
  return placement;
}

std::vector<Assignment> placeSome(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  const PodFilters filters(demands, capacity);
  const Packing packing = filtered(packingOf(demands, capacity), filters);
  return assignmentsOf(filters.coupleTheGang() ? placeInSequence(packing, filters).counts
                                               : packSome(packing));
}

void occupy(NodeCapacity& capacity, const std::vector<Demand>& demands,
            const std::vector<Assignment>& assignments, const std::string& holder) {
  std::vector<std::shared_ptr<const PodInfo>> pods;
  for (const Demand& demand : demands) {
    PodInfo pod = demand.podRules.info;
    pod.holder = holder;
    pod.requests = demand.size;
    pods.push_back(std::make_shared<const PodInfo>(std::move(pod)));
  }
  for (const auto& [demand, node, count] : assignments) capacity.nodes[node].add(pods[demand], count);
}

void evict(NodeCapacity& capacity, const std::set<std::string>& workloads) {
  if (workloads.empty()) return;
  const auto isVictim = [&](const PodInfo& pod) {
    const auto group = pod.labels.find(keys::group);
    return workloads.contains(pod.namespaceName + "/" + pod.workload) ||
           (group != pod.labels.end() && workloads.contains(pod.namespaceName + "/" + group->second));
  };
  for (Node& node : capacity.nodes) {
    for (auto& pod : node.pods) {
      if (!isVictim(*pod)) continue;
      node.held[pod->holder] = whatIsLeft(node.held[pod->holder], pod->requests);
      pod.reset();
    }
    std::erase(node.pods, nullptr);
  }
}

bool isTooLargeFor(const std::vector<Demand>& demands, NodeCapacity capacity) {
  for (Node& node : capacity.nodes) {
    node.held.clear();
    node.pods.clear();
  }
  // Other pods can help to meet an affinity or a spread, so neither proves anything here.
  std::vector<Demand> relaxed = demands;
  for (Demand& demand : relaxed) demand.podRules = {std::move(demand.podRules.info)};
  const PodFilters filters(relaxed, capacity);
  const Packing packing = filtered(packingOf(relaxed, capacity), filters);
  for (std::size_t role = 0; role < relaxed.size() && filters.coupleTheGang(); ++role) {
    if (mostInSequence(packing, filters, role).value_or(INT_MAX) < relaxed[role].count) return true;
  }
  const Domains domains(relaxed, capacity);
  return pack(packing).verdict == Arrangement::Verdict::doesNotFit ||
         (!domains.confinements().empty() &&
          packWithin(packing, domains.confinements()).verdict == Arrangement::Verdict::doesNotFit);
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
