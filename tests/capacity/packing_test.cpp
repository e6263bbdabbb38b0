#include "capacity/packing.hpp"

#include <algorithm>
#include <numeric>

#include "support/checks.hpp"

namespace gangline::test {
namespace {

using Verdict = Arrangement::Verdict;

/// Tries each node for each pod in turn.
bool fitsSomehow(Packing& packing, std::size_t podSet = 0, int placed = 0, std::size_t firstNode = 0) {
  if (podSet == packing.podSets.size()) return true;
  const auto& [count, size, isAllowed] = packing.podSets[podSet];
  if (placed == count) return fitsSomehow(packing, podSet + 1);
  for (std::size_t node = firstNode; node < packing.free.size(); ++node) {
    Packing::Amounts& free = packing.free[node];
    const Packing::Amounts before = free;
    std::ranges::transform(free, size, free.begin(), std::minus());
    const bool fits =
        isAllowed[node] && std::ranges::min(free) >= 0 && fitsSomehow(packing, podSet, placed + 1, node);
    free = before;
    if (fits) return true;
  }
  return false;
}

bool isSound(const std::vector<std::vector<int>>& counts, Packing packing) {
  for (std::size_t podSet = 0; podSet < packing.podSets.size(); ++podSet) {
    const auto& [count, size, isAllowed] = packing.podSets[podSet];
    if (std::accumulate(counts[podSet].begin(), counts[podSet].end(), 0) != count) return false;
    for (std::size_t node = 0; node < packing.free.size(); ++node) {
      if (counts[podSet][node] < 0 || (counts[podSet][node] > 0 && !isAllowed[node])) return false;
      for (std::size_t i = 0; i < size.size(); ++i) packing.free[node][i] -= size[i] * counts[podSet][node];
    }
  }
  return std::ranges::all_of(packing.free, [](const auto& free) { return std::ranges::min(free) >= 0; });
}

Packing randomPacking(Dice& dice) {
  Packing packing;
  for (int nodes = dice.between(2, 5); nodes > 0; --nodes) {
    packing.free.push_back({dice.between(4, 14), dice.between(4, 14)});
  }
  for (int podSets = dice.between(2, 4); podSets > 0; --podSets) {
    auto& podSet = packing.podSets.emplace_back(
        Packing::PodSet{dice.between(0, 4), {dice.between(1, 6), dice.between(0, 6)}, {}});
    for (std::size_t node = 0; node < packing.free.size(); ++node) podSet.isAllowed.push_back(!dice.oneIn(6));
  }
  return packing;
}

}  // namespace

TEST_CASE("mixed roles fit exactly when an exhaustive search finds a way") {
  std::map<std::pair<bool, bool>, int> cases;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    Dice dice(seed);
    Packing packing = randomPacking(dice);
    const Arrangement found = pack(packing);
    const bool fits = fitsSomehow(packing);
    REQUIRE_MESSAGE(found.verdict == (fits ? Verdict::fits : Verdict::doesNotFit), "seed ", seed);
    REQUIRE_MESSAGE((!fits || isSound(found.counts, packing)), "seed ", seed);

    // With no steps to search in, it may give up, but never errs.
    const Verdict hasty = pack(packing, 0).verdict;
    REQUIRE_MESSAGE((hasty == Verdict::notFound || hasty == found.verdict), "seed ", seed);
    ++cases[{fits, hasty == Verdict::notFound}];
  }
  // Either answer came both quickly and only by the search.
  CHECK(cases.size() == 4);
  for (const auto& [podSet, count] : cases) CHECK(count >= 50);
}

TEST_CASE("roles that need different resources are paired on thousands of nodes") {
  Packing packing{std::vector<Packing::Amounts>(3000, {10, 10}), {}};
  packing.podSets = {{3000, {5, 1}, std::vector(3000, true)}, {9000, {1, 3}, std::vector(3000, true)}};
  const Arrangement found = pack(packing);
  REQUIRE(found.verdict == Verdict::fits);
  CHECK(isSound(found.counts, packing));
}

}  // namespace gangline::test
