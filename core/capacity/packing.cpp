#include "capacity/packing.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace gangline {
namespace {

using Amounts = Packing::Amounts;
using Grid = std::vector<std::vector<int>>;
using Sequence = std::vector<std::size_t>;

/// How many times `size` goes into `free`, and at most `most`.
int timesThatFit(const Amounts& size, const Amounts& free, int most) {
  std::int64_t times = most;
  for (std::size_t i = 0; i < size.size() && times > 0; ++i) {
    if (size[i] > 0) times = std::min(times, free[i] / size[i]);
  }
  return static_cast<int>(times);
}

void take(Amounts& free, const Amounts& size, int times) {
  for (std::size_t i = 0; i < size.size(); ++i) free[i] -= size[i] * times;
}

Sequence inOrder(std::size_t count) {
  Sequence order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// The indexes of the pod sets, with the highest score first.
template <typename Score>
Sequence podSetsBy(const Packing& packing, Score score) {
  Sequence order = inOrder(packing.podSets.size());
  std::vector<double> scores;
  std::ranges::transform(order, std::back_inserter(scores), score);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t podSet) { return scores[podSet]; });
  return order;
}

Grid emptyGrid(const Packing& packing) {
  return {packing.podSets.size(), std::vector<int>(packing.free.size())};
}

/// Places one pod set after another, starting with the nodes that the fewest sets can use.
Grid placeInTurn(const Packing& packing, const Sequence& order) {
  Sequence nodes = inOrder(packing.free.size());
  std::vector<int> contenders(nodes.size());
  for (const auto& podSet : packing.podSets) {
    for (const std::size_t node : nodes) {
      contenders[node] += podSet.isAllowed[node] ? timesThatFit(podSet.size, packing.free[node], 1) : 0;
    }
  }
  std::ranges::stable_sort(nodes, {}, [&](std::size_t node) { return contenders[node]; });

  Grid grid = emptyGrid(packing);
  std::vector<Amounts> free = packing.free;
  for (const std::size_t index : order) {
    const Packing::PodSet& podSet = packing.podSets[index];
    int left = podSet.count;
    for (const std::size_t node : nodes) {
      if (!podSet.isAllowed[node]) continue;
      const int here = grid[index][node] = timesThatFit(podSet.size, free[node], left);
      take(free[node], podSet.size, here);
      left -= here;
    }
  }
  return grid;
}

/// Fills one node after another, always from the pod set with the largest share of pods left. That pairs sets
/// that need different resources.
Grid placeMixed(const Packing& packing) {
  Grid grid = emptyGrid(packing);
  std::vector<std::int64_t> left;
  std::ranges::transform(packing.podSets, std::back_inserter(left), &Packing::PodSet::count);
  for (std::size_t node = 0; node < packing.free.size(); ++node) {
    for (Amounts free = packing.free[node];;) {
      std::optional<std::size_t> next;
      for (std::size_t index = 0; index < left.size(); ++index) {
        const Packing::PodSet& podSet = packing.podSets[index];
        if (left[index] == 0 || !podSet.isAllowed[node] || timesThatFit(podSet.size, free, 1) == 0) continue;
        if (!next || left[index] * packing.podSets[*next].count > left[*next] * podSet.count) next = index;
      }
      if (!next) break;
      take(free, packing.podSets[*next].size, 1);
      ++grid[*next][node];
      --left[*next];
    }
  }
  return grid;
}

Sequence scarcestFirst(const Packing& packing) {
  return podSetsBy(packing, [&](std::size_t podSet) {
    return packing.podSets[podSet].count / (static_cast<double>(packing.countThatFits(podSet)) + 1);
  });
}

bool isComplete(const Packing& packing, const Grid& grid) {
  return std::ranges::equal(grid, packing.podSets,
                            [](const std::vector<int>& counts, const Packing::PodSet& podSet) {
                              return std::accumulate(counts.begin(), counts.end(), 0) == podSet.count;
                            });
}

/// Whether some resource would be short even if pods could be split across nodes.
bool isShortInSum(const Packing& packing) {
  for (std::size_t resource = 0; resource < packing.podSets.front().size.size(); ++resource) {
    __int128_t balance = 0;
    for (const auto& podSet : packing.podSets) {
      balance -= static_cast<__int128_t>(podSet.size[resource]) * podSet.count;
    }
    for (std::size_t node = 0; node < packing.free.size(); ++node) {
      const auto mayUseIt = [&](const Packing::PodSet& podSet) {
        return podSet.isAllowed[node] && podSet.size[resource] > 0 &&
               timesThatFit(podSet.size, packing.free[node], 1) > 0;
      };
      if (std::ranges::any_of(packing.podSets, mayUseIt)) balance += packing.free[node][resource];
    }
    if (balance < 0) return true;
  }
  return false;
}

/// Dynamic programming over the nodes. A state says how many pods of each smaller set are placed, as a number
/// with one digit for each set. For each state, the search keeps the most pods of the largest set that fit.
class ExactSearch {
 public:
  ExactSearch(const Packing& packing, std::int64_t steps)
      : packing_(packing),
        others_(podSetsBy(packing, [&](std::size_t podSet) { return -packing.podSets[podSet].count; })),
        largest_(others_.back()),
        steps_(steps) {
    others_.pop_back();
  }

  Arrangement run() {
    for (const std::size_t podSet : others_) {
      weights_.push_back(states_);
      states_ *= countOf(podSet) + 1;
      if (std::ssize(packing_.free) * static_cast<std::int64_t>(states_) > steps_) {
        return {Arrangement::Verdict::notFound};
      }
    }
    std::vector<int> most(states_, unreached);
    most.front() = 0;
    while (most.back() < packing_.podSets[largest_].count) {
      if (cameFrom_.size() == packing_.free.size()) return {Arrangement::Verdict::doesNotFit};
      next_.assign(states_, unreached);
      cameFrom_.emplace_back(states_);
      Amounts free = packing_.free[cameFrom_.size() - 1];
      for (from_ = 0; from_ < states_; ++from_) {
        if (most[from_] != unreached) fill(0, from_, free, most[from_]);
      }
      if (steps_ < 0) return {Arrangement::Verdict::notFound};
      most.swap(next_);
    }
    return {Arrangement::Verdict::fits, traceBack()};
  }

 private:
  static constexpr int unreached = -1;

  [[nodiscard]] std::size_t countOf(std::size_t podSet) const {
    return static_cast<std::size_t>(packing_.podSets[podSet].count);
  }
  [[nodiscard]] int digit(std::size_t state, std::size_t place) const {
    return static_cast<int>(state / weights_[place] % (countOf(others_[place]) + 1));
  }
  [[nodiscard]] int countThatFitsOn(std::size_t node, std::size_t podSet, const Amounts& free,
                                    int placed) const {
    const Packing::PodSet& pods = packing_.podSets[podSet];
    return pods.isAllowed[node] ? timesThatFit(pods.size, free, pods.count - placed) : 0;
  }

  /// On the current node, tries each count of each pod set from the digit `place` on.
  void fill(std::size_t place, std::size_t state, Amounts& free, int ofLargest) {
    const std::size_t node = cameFrom_.size() - 1;
    if (--steps_ < 0) return;
    if (place == others_.size()) {
      const int total = ofLargest + countThatFitsOn(node, largest_, free, ofLargest);
      if (total <= next_[state]) return;
      next_[state] = total;
      cameFrom_.back()[state] = static_cast<std::uint32_t>(from_);
      return;
    }
    const Amounts& size = packing_.podSets[others_[place]].size;
    const int most = countThatFitsOn(node, others_[place], free, digit(state, place));
    take(free, size, most);
    for (int count = most; count >= 0; --count) {
      fill(place + 1, state + static_cast<std::size_t>(count) * weights_[place], free, ofLargest);
      if (count > 0) take(free, size, -1);
    }
  }

  [[nodiscard]] Grid traceBack() const {
    Grid grid = emptyGrid(packing_);
    std::size_t state = states_ - 1;
    int placed = 0;
    for (std::size_t node = cameFrom_.size(); node-- > 0; state = cameFrom_[node][state]) {
      Amounts free = packing_.free[node];
      for (std::size_t place = 0; place < others_.size(); ++place) {
        const int count = grid[others_[place]][node] =
            digit(state, place) - digit(cameFrom_[node][state], place);
        take(free, packing_.podSets[others_[place]].size, count);
      }
      placed += grid[largest_][node] = countThatFitsOn(node, largest_, free, placed);
    }
    return grid;
  }

  const Packing& packing_;
  Sequence others_;
  std::size_t largest_;
  std::int64_t steps_;
  std::vector<std::size_t> weights_;
  std::size_t states_ = 1;

  std::vector<std::vector<std::uint32_t>> cameFrom_;  ///< By node, and then by state.
  std::vector<int> next_;
  std::size_t from_ = 0;
};

}  // namespace

std::int64_t Packing::countThatFits(std::size_t podSet) const {
  std::int64_t fitting = 0;
  for (std::size_t node = 0; node < free.size(); ++node) {
    if (podSets[podSet].isAllowed[node]) fitting += timesThatFit(podSets[podSet].size, free[node], INT32_MAX);
  }
  return fitting;
}

Grid packSome(const Packing& packing) { return placeInTurn(packing, scarcestFirst(packing)); }

Arrangement pack(const Packing& packing, std::int64_t steps) {
  using Verdict = Arrangement::Verdict;
  if (Grid grid = packSome(packing); isComplete(packing, grid)) return {Verdict::fits, std::move(grid)};
  for (std::size_t podSet = 0; podSet < packing.podSets.size(); ++podSet) {
    if (packing.countThatFits(podSet) < packing.podSets[podSet].count) return {Verdict::doesNotFit};
  }
  if (isShortInSum(packing)) return {Verdict::doesNotFit};

  const Sequence largestFirst = podSetsBy(
      packing, [&](std::size_t podSet) { return -static_cast<double>(packing.countThatFits(podSet)); });
  if (Grid grid = placeInTurn(packing, largestFirst); isComplete(packing, grid)) {
    return {Verdict::fits, std::move(grid)};
  }
  if (Grid grid = placeMixed(packing); isComplete(packing, grid)) return {Verdict::fits, std::move(grid)};
  return ExactSearch(packing, steps).run();
}

}  // namespace gangline
