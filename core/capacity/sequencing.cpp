#include "capacity/sequencing.hpp"

#include <algorithm>
#include <numeric>

namespace gangline {
namespace {

using Indexes = std::vector<std::size_t>;

class Sequencer {
 public:
  /// Only the pod sets in `order` are placed. With `hint`, no node gets more pods than that gives it.
  Sequencer(const Packing& packing, PodFilters filters, Indexes order, const Arrangement& hint)
      : packing_(packing),
        filters_(std::move(filters)),
        order_(std::move(order)),
        free_(packing.free),
        left_(packing.podSets.size()),
        allowance_(hint.counts) {
    for (const std::size_t podSet : order_) wanted_ += left_[podSet] = packing.podSets[podSet].count;
    for (std::size_t podSet = 0; podSet < left_.size(); ++podSet) nodes_.push_back(nodesFor(podSet));
  }

  Arrangement run() {
    const auto first = std::ranges::find_if(
        order_, [&](std::size_t podSet) { return left_[podSet] > 0 && filters_.choosesDomain(podSet); });
    if (first == order_.end()) {
      attempt();
    } else {
      attemptEachDomain(*first);
    }
    Arrangement result{Arrangement::Verdict::notFound, {left_.size(), std::vector<int>(free_.size())}};
    for (const auto& [podSet, node] : best_) ++result.counts[podSet][node];
    if (isComplete()) result.verdict = Arrangement::Verdict::fits;
    return result;
  }

  [[nodiscard]] bool wasCutShort() const { return steps_ < 0; }

 private:
  [[nodiscard]] bool isComplete() const { return std::ssize(best_) == wanted_; }

  /// The nodes take turns by the domains of the widest spread, so that one pass over them places many pods.
  [[nodiscard]] Indexes nodesFor(std::size_t podSet) const {
    const PodFilter* widest = nullptr;
    for (const PodFilter& filter : filters_.of(podSet)) {
      if (filter.type != PodFilter::Type::spread) continue;
      if (widest == nullptr || filter.pods.size() < widest->pods.size()) widest = &filter;
    }
    Indexes nodes;
    std::vector<int> turns(free_.size());
    std::map<int, int> seen;
    for (std::size_t node = 0; node < free_.size(); ++node) {
      if (!packing_.podSets[podSet].isAllowed[node] || !hasRoom(podSet, node)) continue;
      nodes.push_back(node);
      if (widest != nullptr) turns[node] = seen[widest->domainOf[node]]++;
    }
    std::ranges::stable_sort(nodes, {}, [&](std::size_t node) { return turns[node]; });
    return nodes;
  }

  [[nodiscard]] bool hasRoom(std::size_t podSet, std::size_t node) const {
    return (allowance_.empty() || allowance_[podSet][node] > 0) &&
           std::ranges::equal(packing_.podSets[podSet].size, free_[node], std::less_equal());
  }

  void assume(std::size_t podSet, std::size_t node, int count) {
    const Packing::Amounts& size = packing_.podSets[podSet].size;
    for (std::size_t i = 0; i < size.size(); ++i) free_[node][i] -= size[i] * count;
    if (!allowance_.empty()) allowance_[podSet][node] -= count;
    left_[podSet] -= count;
    filters_.assume(podSet, node, count);
  }

  /// Goes over the set's nodes once.
  void pass(std::size_t podSet) {
    for (const std::size_t node : nodes_[podSet]) {
      if (left_[podSet] == 0) return;
      while (--steps_ >= 0 && left_[podSet] > 0 && hasRoom(podSet, node) && filters_.allow(podSet, node)) {
        assume(podSet, node, 1);
        placed_.emplace_back(podSet, node);
      }
    }
  }

  /// A pod that is refused may pass once others are placed, so this repeats until nothing changes.
  void attempt() {
    for (std::size_t before = SIZE_MAX; placed_.size() != before;) {
      before = placed_.size();
      for (const std::size_t podSet : order_) pass(podSet);
    }
    for (const auto& [podSet, node] : placed_) assume(podSet, node, -1);
    if (placed_.size() > best_.size()) best_.swap(placed_);
    placed_.clear();
  }

  void attemptEachDomain(std::size_t podSet) {
    std::map<std::vector<int>, Indexes> nodesByDomains;
    for (const std::size_t node : nodes_[podSet]) {
      std::vector<int> domains;
      for (const PodFilter& filter : filters_.of(podSet)) {
        if (filter.type == PodFilter::Type::affinity) domains.push_back(filter.domainOf[node]);
      }
      nodesByDomains[domains].push_back(node);
    }
    for (auto& [domains, nodes] : nodesByDomains) {
      if (isComplete() || wasCutShort()) return;
      nodes_[podSet] = std::move(nodes);
      attempt();
    }
  }

  const Packing& packing_;
  PodFilters filters_;
  Indexes order_;
  std::vector<Packing::Amounts> free_;
  std::vector<int> left_;                    ///< By pod set.
  std::vector<std::vector<int>> allowance_;  ///< What is left of the hint.
  std::vector<Indexes> nodes_;               ///< By pod set.
  std::int64_t wanted_ = 0;
  std::int64_t steps_ = 20'000'000;
  std::vector<std::pair<std::size_t, std::size_t>> placed_;  ///< The pod set and the node of each pod.
  std::vector<std::pair<std::size_t, std::size_t>> best_;
};

bool allowsOnePerNode(const PodFilter& filter) {
  return filter.type == PodFilter::Type::exclusion && filter.isPerNode;
}

std::int64_t podsIn(const Arrangement& arrangement) {
  std::int64_t pods = 0;
  for (const auto& counts : arrangement.counts) pods = std::accumulate(counts.begin(), counts.end(), pods);
  return pods;
}

}  // namespace

void addExclusiveResources(Packing& packing, const PodFilters& filters) {
  // The sets that count themselves, in filters that count the same sets, all exclude each other.
  std::map<std::pair<std::vector<int>, std::vector<bool>>, Indexes> rivals;
  for (std::size_t podSet = 0; podSet < packing.podSets.size(); ++podSet) {
    for (const PodFilter& filter : filters.of(podSet)) {
      if (!allowsOnePerNode(filter) || !filter.countsDemand[podSet]) continue;
      rivals[{filter.domainOf, filter.countsDemand}].push_back(podSet);
    }
  }
  for (const auto& [rule, podSets] : rivals) {
    for (std::size_t node = 0; node < packing.free.size(); ++node) {
      packing.free[node].push_back(rule.first[node] == PodFilter::noDomain ? INT32_MAX : 1);
    }
    for (auto& podSet : packing.podSets) podSet.size.push_back(0);
    for (const std::size_t podSet : podSets) packing.podSets[podSet].size.back() = 1;
  }
}

Arrangement placeInSequence(const Packing& packing, const PodFilters& filters, const Arrangement& hint) {
  Indexes order(packing.podSets.size());
  std::iota(order.begin(), order.end(), 0);
  Arrangement best = Sequencer(packing, filters, order, hint).run();
  // Each set gets its turn at choosing first.
  for (std::size_t turn = hint.counts.empty() ? 1 : 0; turn < order.size(); ++turn) {
    if (best.verdict == Arrangement::Verdict::fits) break;
    std::ranges::rotate(order, std::ranges::find(order, turn));
    Arrangement next = Sequencer(packing, filters, order, {}).run();
    if (podsIn(next) > podsIn(best)) best = std::move(next);
  }
  return best;
}

std::optional<int> mostInSequence(const Packing& packing, const PodFilters& filters, std::size_t podSet) {
  int rulesAmongItsPods = 0;
  for (const PodFilter& filter : filters.of(podSet)) {
    const bool countsItself = filter.countsDemand[podSet];
    const bool countsOthers = std::ranges::count(filter.countsDemand, true) > (countsItself ? 1 : 0);
    // Other sets' pods may let more of these pass.
    if (filter.type != PodFilter::Type::exclusion && countsOthers) return std::nullopt;
    if (countsItself && filter.type != PodFilter::Type::affinity && !allowsOnePerNode(filter))
      ++rulesAmongItsPods;
  }
  // Under one rule every order places as many pods. Under two, an early choice can be a wrong one.
  if (rulesAmongItsPods > 1) return std::nullopt;
  Sequencer sequencer(packing, filters, {podSet}, {});
  const auto pods = static_cast<int>(podsIn(sequencer.run()));
  return sequencer.wasCutShort() ? std::nullopt : std::optional(pods);
}

}  // namespace gangline
