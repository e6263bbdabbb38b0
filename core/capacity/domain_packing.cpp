#include "capacity/domain_packing.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

namespace gangline {
namespace {

using NodeList = std::vector<std::size_t>;
using Counts = std::vector<std::vector<int>>;

/// Pods that are confined to some nodes.
struct Part {
  std::vector<int> counts;  ///< By pod set.
  std::shared_ptr<const NodeList> nodes;
  std::size_t next;  ///< The first confinement that has yet to split it.
};

int unitsIn(const Part& part, const Confinement& confinement) {
  int units = INT_MAX;
  for (std::size_t set = 0; set < part.counts.size(); ++set) {
    if (confinement.unit[set] > 0) units = std::min(units, part.counts[set] / confinement.unit[set]);
  }
  return units == INT_MAX ? 0 : units;
}

/// Backtracks over how many units each domain takes. What a domain could take by itself is worked out first,
/// so only pods that compete for the same nodes make it go back.
class DomainSearch {
 public:
  DomainSearch(const Packing& packing, const std::vector<Confinement>& confinements, std::int64_t& steps,
               Refinement refine = {})
      : packing_(packing), confinements_(confinements), steps_(steps), refine_(std::move(refine)) {}

  Arrangement::Verdict run(Part whole) {
    parts_.push_back(std::move(whole));
    if (split(0)) return Arrangement::Verdict::fits;
    return isExhaustive_ && steps_ >= 0 ? Arrangement::Verdict::doesNotFit : Arrangement::Verdict::notFound;
  }

  /// By pod set and then by node, once `run` has found a way.
  [[nodiscard]] Counts counts() const {
    Counts counts(packing_.podSets.size(), std::vector<int>(packing_.free.size()));
    for (const auto& [place, pods] : placed_) counts[place.first][place.second] += pods;
    return counts;
  }

 private:
  /// What one domain can take.
  struct Offer {
    Part unit;
    int most;
    std::int64_t mostOfRest = 0;  ///< With the domains after it.
  };

  static constexpr std::int64_t stepsOfOnePacking = 200'000;
  static constexpr std::int64_t stepsOfRefinement = 2'000'000;

  static Part timesUnit(Part unit, int times) {
    for (int& count : unit.counts) count *= times;
    return unit;
  }

  /// Splits the parts from `index` on, and then places them all.
  bool split(std::size_t index) {
    for (; index < parts_.size(); ++index) {
      const Part part = parts_[index];
      for (std::size_t next = part.next; next < confinements_.size(); ++next) {
        const Confinement& confinement = confinements_[next];
        const int units = unitsIn(part, confinement);
        if (units == 0) continue;
        for (std::size_t set = 0; set < part.counts.size(); ++set)
          parts_[index].counts[set] -= confinement.unit[set] * units;
        parts_[index].next = next + 1;
        if (distribute(offersOf(part, next, units), units, index)) return true;
        parts_[index] = part;
        return false;
      }
    }
    return placeParts();
  }

  bool distribute(std::span<const Offer> offers, int units, std::size_t index) {
    if (units == 0) return split(index);
    for (; !offers.empty() && offers.front().mostOfRest >= units; offers = offers.subspan(1)) {
      for (int here = std::min(units, offers.front().most); here > 0 && --steps_ >= 0; --here) {
        parts_.push_back(timesUnit(offers.front().unit, here));
        if (distribute(offers.subspan(1), units - here, index)) return true;
        parts_.pop_back();
      }
    }
    return false;
  }

  /// The nodes of the domains within `part` that other pods have been given.
  [[nodiscard]] std::set<std::size_t> nodesTakenIn(const Part& part) const {
    std::set<std::size_t> taken;
    for (const Part& other : parts_) {
      if (other.nodes->size() < part.nodes->size()) taken.insert(other.nodes->begin(), other.nodes->end());
    }
    return taken;
  }

  /// The domains with the least room come first, which leaves the larger ones to later gangs. Those that
  /// other pods have been given come last, since they may be full.
  std::vector<Offer> offersOf(const Part& part, std::size_t next, int units) {
    const Confinement& confinement = confinements_[next];
    const std::set<std::size_t> taken = nodesTakenIn(part);
    std::multimap<std::pair<bool, std::int64_t>, Offer> byRoom;
    for (NodeList& nodes : nodesByDomain(confinement, *part.nodes)) {
      const Part unit{confinement.unit, std::make_shared<const NodeList>(std::move(nodes)), next + 1};
      const Packing domain = partOf(packing_, unit.counts, *unit.nodes);
      steps_ -= std::ssize(domain.free);
      std::int64_t most = units;
      std::int64_t room = 0;
      for (std::size_t set = 0; set < unit.counts.size(); ++set) {
        if (unit.counts[set] == 0) continue;
        const std::int64_t fitting = domain.countThatFits(set);
        most = std::min(most, fitting / unit.counts[set]);
        room += fitting;
      }
      const bool isTaken =
          std::ranges::any_of(*unit.nodes, [&](std::size_t node) { return taken.contains(node); });
      if (const int fitting = mostUnits(unit, static_cast<int>(most)); fitting > 0)
        byRoom.emplace(std::pair(isTaken, room), Offer{unit, fitting});
    }
    std::vector<Offer> offers;
    offers.reserve(byRoom.size());
    for (auto& [room, offer] : byRoom) offers.push_back(std::move(offer));
    std::int64_t rest = 0;
    for (Offer& offer : std::views::reverse(offers)) offer.mostOfRest = rest += offer.most;
    return offers;
  }

  int mostUnits(const Part& unit, int bound) {
    int most = 0;
    for (int tried = bound; most < bound; tried = (most + bound + 1) / 2) {
      const Arrangement::Verdict verdict =
          DomainSearch(packing_, confinements_, steps_).run(timesUnit(unit, tried));
      isExhaustive_ = isExhaustive_ && verdict != Arrangement::Verdict::notFound;
      if (verdict == Arrangement::Verdict::fits) {
        most = tried;
      } else {
        bound = tried - 1;
      }
    }
    return most;
  }

  bool placeParts() {
    std::vector<Part> parts = parts_;
    std::erase_if(parts, [](const Part& part) { return std::ranges::max(part.counts) == 0; });
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.nodes->size(); });
    return (placeInTurn(parts) || (parts.size() > 1 && placeTogether(parts))) && (!refine_ || refine(parts));
  }

  /// Each part gets what the parts with fewer nodes have left.
  bool placeInTurn(const std::vector<Part>& parts) {
    placed_.clear();
    for (const Part& part : parts) {
      Packing own = partOf(packing_, part.counts, *part.nodes);
      for (std::size_t node = 0; node < own.free.size(); ++node)
        deductPlaced((*part.nodes)[node], own.free[node]);
      std::vector<std::size_t> sets(part.counts.size());
      std::iota(sets.begin(), sets.end(), std::size_t{0});
      if (!solve(own, sets, *part.nodes, parts.size() == 1)) return false;
    }
    return true;
  }

  void deductPlaced(std::size_t node, Packing::Amounts& free) const {
    for (std::size_t set = 0; set < packing_.podSets.size(); ++set) {
      const auto pods = placed_.find({set, node});
      if (pods == placed_.end()) continue;
      for (std::size_t i = 0; i < free.size(); ++i) free[i] -= packing_.podSets[set].size[i] * pods->second;
    }
  }

  /// As one packing, with a pod set for each set of each part.
  bool placeTogether(const std::vector<Part>& parts) {
    placed_.clear();
    NodeList nodes;
    for (const Part& part : parts) nodes.insert(nodes.end(), part.nodes->begin(), part.nodes->end());
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    if (std::ssize(nodes) * std::ssize(parts) > steps_) return isExhaustive_ = false;

    Packing joint = partOf(packing_, parts.front().counts, nodes);
    const std::vector<Packing::PodSet> whole = std::exchange(joint.podSets, {});
    std::vector<std::size_t> sets;
    for (const Part& part : parts) {
      for (std::size_t set = 0; set < whole.size(); ++set) {
        if (part.counts[set] == 0) continue;
        sets.push_back(set);
        Packing::PodSet& own = joint.podSets.emplace_back(whole[set]);
        own.count = part.counts[set];
        for (std::size_t node = 0; node < nodes.size(); ++node) {
          if (!std::ranges::binary_search(*part.nodes, nodes[node])) own.isAllowed[node] = false;
        }
      }
    }
    return solve(joint, sets, nodes, true);
  }

  /// `sets` and `nodes` say what those of `packing` stand for. `isLastResort` if no other way is tried.
  bool solve(const Packing& packing, const std::vector<std::size_t>& sets, const NodeList& nodes,
             bool isLastResort) {
    steps_ -= std::ssize(sets) * std::ssize(nodes) + 100;
    const Arrangement found = pack(packing, stepsOfOnePacking);
    if (found.verdict == Arrangement::Verdict::notFound) {
      steps_ -= stepsOfOnePacking;
      isExhaustive_ = isExhaustive_ && !isLastResort;
    }
    for (std::size_t set = 0; set < found.counts.size(); ++set) {
      for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (found.counts[set][node] > 0) placed_[{sets[set], nodes[node]}] += found.counts[set][node];
      }
    }
    return found.verdict == Arrangement::Verdict::fits;
  }

  bool refine(const std::vector<Part>& parts) {
    steps_ -= stepsOfRefinement;
    Packing narrowed = packing_;
    bool isSliced = false;
    for (std::size_t set = 0; set < narrowed.podSets.size(); ++set) {
      std::vector<bool>& isAllowed = narrowed.podSets[set].isAllowed;
      isAllowed.assign(isAllowed.size(), false);
      for (const Part& part : parts) {
        if (part.counts[set] == 0) continue;
        isSliced = isSliced || part.counts[set] < narrowed.podSets[set].count;
        for (const std::size_t node : *part.nodes) isAllowed[node] = packing_.podSets[set].isAllowed[node];
      }
    }
    const Arrangement given{Arrangement::Verdict::fits, counts()};
    const Arrangement refined = refine_(narrowed, given);
    // Pods that have moved between the domains of a set may have broken up a slice.
    if (refined.verdict != Arrangement::Verdict::fits || (isSliced && refined.counts != given.counts)) {
      isExhaustive_ = isExhaustive_ && refined.verdict == Arrangement::Verdict::doesNotFit;
      return false;
    }
    placed_.clear();
    for (std::size_t set = 0; set < refined.counts.size(); ++set) {
      for (std::size_t node = 0; node < refined.counts[set].size(); ++node)
        placed_[{set, node}] = refined.counts[set][node];
    }
    return true;
  }

  const Packing& packing_;
  const std::vector<Confinement>& confinements_;
  std::int64_t& steps_;
  Refinement refine_;
  std::vector<Part> parts_;
  std::map<std::pair<std::size_t, std::size_t>, int> placed_;  ///< By pod set and node.
  bool isExhaustive_ = true;
};

}  // namespace

Arrangement packWithin(const Packing& packing, const std::vector<Confinement>& confinements,
                       const Refinement& refine) {
  NodeList nodes(packing.free.size());
  std::iota(nodes.begin(), nodes.end(), std::size_t{0});
  Part whole{{}, std::make_shared<const NodeList>(std::move(nodes)), 0};
  std::ranges::transform(packing.podSets, std::back_inserter(whole.counts), &Packing::PodSet::count);
  std::int64_t steps = 20'000'000;
  DomainSearch search(packing, confinements, steps, refine);
  const Arrangement::Verdict verdict = search.run(std::move(whole));
  return {verdict, verdict == Arrangement::Verdict::fits ? search.counts() : Counts()};
}

std::vector<NodeList> nodesByDomain(const Confinement& confinement, const NodeList& nodes) {
  std::map<int, NodeList> byDomain;
  for (const std::size_t node : nodes) {
    if (confinement.domainOf[node] != Confinement::noDomain)
      byDomain[confinement.domainOf[node]].push_back(node);
  }
  std::vector<NodeList> domains;
  domains.reserve(byDomain.size());
  for (auto& [domain, own] : byDomain) domains.push_back(std::move(own));
  return domains;
}

Packing partOf(const Packing& packing, const std::vector<int>& counts, const NodeList& nodes) {
  Packing part;
  for (const std::size_t node : nodes) part.free.push_back(packing.free[node]);
  for (std::size_t set = 0; set < counts.size(); ++set) {
    Packing::PodSet& own =
        part.podSets.emplace_back(Packing::PodSet{counts[set], packing.podSets[set].size, {}});
    for (const std::size_t node : nodes) own.isAllowed.push_back(packing.podSets[set].isAllowed[node]);
  }
  return part;
}

}  // namespace gangline
