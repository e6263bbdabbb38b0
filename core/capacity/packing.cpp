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

/// The sorts, with the highest score first.
template <typename Score>
Sequence sortsBy(const Packing& packing, Score score) {
  Sequence order = inOrder(packing.sorts.size());
  std::vector<double> scores;
  std::ranges::transform(order, std::back_inserter(scores), score);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t sort) { return scores[sort]; });
  return order;
}

Grid emptyGrid(const Packing& packing) {
  return {packing.sorts.size(), std::vector<int>(packing.free.size())};
}

/// Each sort in turn, starting with the nodes that the fewest others may use.
Grid placeInTurn(const Packing& packing, const Sequence& order) {
  Sequence nodes = inOrder(packing.free.size());
  std::vector<int> rivals(nodes.size());
  for (const auto& sort : packing.sorts) {
    for (const std::size_t node : nodes) {
      rivals[node] += sort.isAllowed[node] ? timesThatFit(sort.size, packing.free[node], 1) : 0;
    }
  }
  std::ranges::stable_sort(nodes, {}, [&](std::size_t node) { return rivals[node]; });

  Grid grid = emptyGrid(packing);
  std::vector<Amounts> free = packing.free;
  for (const std::size_t index : order) {
    const Packing::Sort& sort = packing.sorts[index];
    int left = sort.count;
    for (const std::size_t node : nodes) {
      if (!sort.isAllowed[node]) continue;
      const int here = grid[index][node] = timesThatFit(sort.size, free[node], left);
      take(free[node], sort.size, here);
      left -= here;
    }
  }
  return grid;
}

/// Each node in turn, with the sort that lags most. That pairs sorts that need different resources.
Grid placeMixed(const Packing& packing) {
  Grid grid = emptyGrid(packing);
  std::vector<std::int64_t> left;
  std::ranges::transform(packing.sorts, std::back_inserter(left), &Packing::Sort::count);
  for (std::size_t node = 0; node < packing.free.size(); ++node) {
    for (Amounts free = packing.free[node];;) {
      std::optional<std::size_t> next;
      for (std::size_t index = 0; index < left.size(); ++index) {
        const Packing::Sort& sort = packing.sorts[index];
        if (left[index] == 0 || !sort.isAllowed[node] || timesThatFit(sort.size, free, 1) == 0) continue;
        if (!next || left[index] * packing.sorts[*next].count > left[*next] * sort.count) next = index;
      }
      if (!next) break;
      take(free, packing.sorts[*next].size, 1);
      ++grid[*next][node];
      --left[*next];
    }
  }
  return grid;
}

Sequence scarcestFirst(const Packing& packing) {
  return sortsBy(packing, [&](std::size_t sort) {
    return packing.sorts[sort].count / (static_cast<double>(packing.roomFor(sort)) + 1);
  });
}

bool isComplete(const Packing& packing, const Grid& grid) {
  return std::ranges::equal(grid, packing.sorts,
                            [](const std::vector<int>& counts, const Packing::Sort& sort) {
                              return std::accumulate(counts.begin(), counts.end(), 0) == sort.count;
                            });
}

/// Some resource falls short even if it could be cut at will.
bool isShortInSum(const Packing& packing) {
  for (std::size_t resource = 0; resource < packing.sorts.front().size.size(); ++resource) {
    __int128_t balance = 0;
    for (const auto& sort : packing.sorts) {
      balance -= static_cast<__int128_t>(sort.size[resource]) * sort.count;
    }
    for (std::size_t node = 0; node < packing.free.size(); ++node) {
      const auto mayUseIt = [&](const Packing::Sort& sort) {
        return sort.isAllowed[node] && sort.size[resource] > 0 &&
               timesThatFit(sort.size, packing.free[node], 1) > 0;
      };
      if (std::ranges::any_of(packing.sorts, mayUseIt)) balance += packing.free[node][resource];
    }
    if (balance < 0) return true;
  }
  return false;
}

/// Goes through the nodes. For each way to have placed some of the smaller sorts, it keeps the one that has
/// room for the most of the largest. A way is a number with one digit for each of those sorts.
class ExactSearch {
 public:
  ExactSearch(const Packing& packing, std::int64_t steps)
      : packing_(packing),
        others_(sortsBy(packing, [&](std::size_t sort) { return -packing.sorts[sort].count; })),
        largest_(others_.back()),
        steps_(steps) {
    others_.pop_back();
  }

  Arrangement run() {
    for (const std::size_t sort : others_) {
      weights_.push_back(ways_);
      ways_ *= countOf(sort) + 1;
      if (std::ssize(packing_.free) * static_cast<std::int64_t>(ways_) > steps_) {
        return {Arrangement::Verdict::notFound};
      }
    }
    std::vector<int> most(ways_, unreached);
    most.front() = 0;
    while (most.back() < packing_.sorts[largest_].count) {
      if (cameFrom_.size() == packing_.free.size()) return {Arrangement::Verdict::doesNotFit};
      next_.assign(ways_, unreached);
      cameFrom_.emplace_back(ways_);
      Amounts free = packing_.free[cameFrom_.size() - 1];
      for (from_ = 0; from_ < ways_; ++from_) {
        if (most[from_] != unreached) fill(0, from_, free, most[from_]);
      }
      if (steps_ < 0) return {Arrangement::Verdict::notFound};
      most.swap(next_);
    }
    return {Arrangement::Verdict::fits, traceBack()};
  }

 private:
  static constexpr int unreached = -1;

  [[nodiscard]] std::size_t countOf(std::size_t sort) const {
    return static_cast<std::size_t>(packing_.sorts[sort].count);
  }
  [[nodiscard]] int digit(std::size_t way, std::size_t place) const {
    return static_cast<int>(way / weights_[place] % (countOf(others_[place]) + 1));
  }
  [[nodiscard]] int roomOn(std::size_t node, std::size_t sort, const Amounts& free, int placed) const {
    const Packing::Sort& pods = packing_.sorts[sort];
    return pods.isAllowed[node] ? timesThatFit(pods.size, free, pods.count - placed) : 0;
  }

  /// Tries each count of the sorts from `place` on, on the current node.
  void fill(std::size_t place, std::size_t way, Amounts& free, int ofLargest) {
    const std::size_t node = cameFrom_.size() - 1;
    if (--steps_ < 0) return;
    if (place == others_.size()) {
      const int total = ofLargest + roomOn(node, largest_, free, ofLargest);
      if (total <= next_[way]) return;
      next_[way] = total;
      cameFrom_.back()[way] = static_cast<std::uint32_t>(from_);
      return;
    }
    const Amounts& size = packing_.sorts[others_[place]].size;
    const int most = roomOn(node, others_[place], free, digit(way, place));
    take(free, size, most);
    for (int count = most; count >= 0; --count) {
      fill(place + 1, way + static_cast<std::size_t>(count) * weights_[place], free, ofLargest);
      if (count > 0) take(free, size, -1);
    }
  }

  [[nodiscard]] Grid traceBack() const {
    Grid grid = emptyGrid(packing_);
    std::size_t way = ways_ - 1;
    int placed = 0;
    for (std::size_t node = cameFrom_.size(); node-- > 0; way = cameFrom_[node][way]) {
      Amounts free = packing_.free[node];
      for (std::size_t place = 0; place < others_.size(); ++place) {
        const int count = grid[others_[place]][node] = digit(way, place) - digit(cameFrom_[node][way], place);
        take(free, packing_.sorts[others_[place]].size, count);
      }
      placed += grid[largest_][node] = roomOn(node, largest_, free, placed);
    }
    return grid;
  }

  const Packing& packing_;
  Sequence others_;
  std::size_t largest_;
  std::int64_t steps_;
  std::vector<std::size_t> weights_;
  std::size_t ways_ = 1;

  std::vector<std::vector<std::uint32_t>> cameFrom_;  ///< By node, and then by way.
  std::vector<int> next_;
  std::size_t from_ = 0;
};

}  // namespace

std::int64_t Packing::roomFor(std::size_t sort) const {
  std::int64_t room = 0;
  for (std::size_t node = 0; node < free.size(); ++node) {
    if (sorts[sort].isAllowed[node]) room += timesThatFit(sorts[sort].size, free[node], INT32_MAX);
  }
  return room;
}

Grid packSome(const Packing& packing) { return placeInTurn(packing, scarcestFirst(packing)); }

Arrangement pack(const Packing& packing, std::int64_t steps) {
  using Verdict = Arrangement::Verdict;
  if (Grid grid = packSome(packing); isComplete(packing, grid)) return {Verdict::fits, std::move(grid)};
  for (std::size_t sort = 0; sort < packing.sorts.size(); ++sort) {
    if (packing.roomFor(sort) < packing.sorts[sort].count) return {Verdict::doesNotFit};
  }
  if (isShortInSum(packing)) return {Verdict::doesNotFit};

  const Sequence largestFirst =
      sortsBy(packing, [&](std::size_t sort) { return -static_cast<double>(packing.roomFor(sort)); });
  if (Grid grid = placeInTurn(packing, largestFirst); isComplete(packing, grid)) {
    return {Verdict::fits, std::move(grid)};
  }
  if (Grid grid = placeMixed(packing); isComplete(packing, grid)) return {Verdict::fits, std::move(grid)};
  return ExactSearch(packing, steps).run();
}

}  // namespace gangline
