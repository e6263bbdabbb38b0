#include "capacity/domains.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include <fmt/core.h>

namespace gangline {
namespace {

/// Two blocks may each have a rack of one name, so the wider levels are part of a domain's identity.
std::vector<int> domainsAt(const std::string& nodeLabel, const NodeCapacity& capacity) {
  const auto own = std::ranges::find(capacity.levels, nodeLabel, &NodeCapacity::Level::nodeLabel);
  const auto wider = std::ranges::subrange(capacity.levels.begin(),
                                           own == capacity.levels.end() ? capacity.levels.begin() : own);
  std::map<std::string, int> numbers;
  std::vector<int> domainOf;
  domainOf.reserve(capacity.nodes.size());
  for (const Node& node : capacity.nodes) {
    const auto value = node.labels.find(nodeLabel);
    if (value == node.labels.end()) {
      domainOf.push_back(Confinement::noDomain);
      continue;
    }
    std::string identity = value->second;
    for (const NodeCapacity::Level& level : wider) {
      const auto outer = node.labels.find(level.nodeLabel);
      identity.append("/").append(outer != node.labels.end() ? outer->second : "");
    }
    domainOf.push_back(
        numbers.try_emplace(std::move(identity), static_cast<int>(numbers.size())).first->second);
  }
  return domainOf;
}

int sumOf(const std::vector<int>& counts) { return std::accumulate(counts.begin(), counts.end(), 0); }

}  // namespace

Domains::Domains(const std::vector<Demand>& demands, const NodeCapacity& capacity) : capacity_(capacity) {
  for (const Demand& demand : demands) {
    for (const DomainRule& rule : demand.domainRules) {
      if (std::ranges::count(constraints_, rule.constraint) == 0) constraints_.push_back(rule.constraint);
    }
  }
  // The gang, then the roles, then ever smaller slices.
  std::ranges::stable_sort(constraints_, {}, [](const TopologyConstraint& one) {
    return std::pair(!one.role.empty(), one.sliceSize == 0 ? INT_MIN : -one.sliceSize);
  });
  for (const TopologyConstraint& constraint : constraints_) {
    Confinement& confinement =
        confinements_.emplace_back(Confinement{{}, domainsAt(constraint.nodeLabel, capacity)});
    for (const Demand& demand : demands) {
      const auto rule = std::ranges::find(demand.domainRules, constraint, &DomainRule::constraint);
      confinement.unit.push_back(rule != demand.domainRules.end() ? rule->size : 0);
    }
  }
}

std::string Domains::levelOf(std::size_t index) const {
  const std::string& nodeLabel = constraints_[index].nodeLabel;
  const auto level = std::ranges::find(capacity_.levels, nodeLabel, &NodeCapacity::Level::nodeLabel);
  return level != capacity_.levels.end() ? level->name : nodeLabel;
}

const std::string& Domains::domainAt(std::size_t index, std::size_t node) const {
  return capacity_.nodes[node].labels.at(constraints_[index].nodeLabel);
}

std::string Domains::shortageIn(const Packing& packing, bool isProven) const {
  for (std::size_t index = 0; index < confinements_.size(); ++index) {
    if (packWithin(packing, {confinements_[index]}).verdict != Arrangement::Verdict::doesNotFit) continue;
    if (std::string shortage = shortageOf(index, packing); !shortage.empty()) return shortage;
  }
  return fmt::format("the nodes have room for its requests, but {} that keeps all of its topology",
                     isProven ? "there is no placement" : "no placement was found");
}

/// Empty if the domains have room for these pods alone.
std::string Domains::shortageOf(std::size_t index, const Packing& packing) const {
  const Confinement& confinement = confinements_[index];
  const TopologyConstraint& constraint = constraints_[index];
  const std::string lead = constraint.role.empty() ? "" : constraint.role + ": ";
  std::vector<int> counts;
  counts.reserve(confinement.unit.size());
  for (std::size_t set = 0; set < confinement.unit.size(); ++set) {
    counts.push_back(confinement.unit[set] > 0 ? packing.podSets[set].count : 0);
  }
  std::vector<std::size_t> nodes(packing.free.size());
  std::iota(nodes.begin(), nodes.end(), std::size_t{0});

  const int size = sumOf(confinement.unit);
  std::pair<int, std::size_t> best(-1, 0);
  int units = 0;
  for (const auto& domain : nodesByDomain(confinement, nodes)) {
    int room = 0;
    for (const auto& placed : packSome(partOf(packing, counts, domain))) room += sumOf(placed);
    if (room > best.first) best = {room, domain.front()};
    units += room / size;
  }
  if (best.first < 0) return fmt::format("{}no node has the label {}", lead, constraint.nodeLabel);
  if (best.first < size) {
    return fmt::format("{0}{1} {2} has room for {3} of {4}, and no {1} has more", lead, levelOf(index),
                       domainAt(index, best.second), best.first, size);
  }
  const int wanted = sumOf(counts) / size;
  return units >= wanted ? ""
                         : fmt::format("{}there is room for {} of {} sets of {} pods, each within one {}",
                                       lead, units, wanted, size, levelOf(index));
}

std::vector<DomainUse> Domains::usedBy(const std::vector<Assignment>& assignments) const {
  std::vector<DomainUse> uses;
  for (std::size_t index = 0; index < confinements_.size(); ++index) {
    const Confinement& confinement = confinements_[index];
    DomainUse& use = uses.emplace_back(DomainUse{constraints_[index].role, levelOf(index)});
    for (const auto& [demand, node, count] : assignments) {
      if (confinement.unit[demand] > 0 && confinement.domainOf[node] != Confinement::noDomain) {
        use.domains.insert(domainAt(index, node));
      }
    }
  }
  return uses;
}

}  // namespace gangline
