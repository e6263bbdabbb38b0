#pragma once

// Bin packing of pods of a few sizes onto nodes, in plain integers.

#include <cstdint>
#include <vector>

namespace gangline {

struct Packing {
  /// One amount for each resource.
  using Amounts = std::vector<std::int64_t>;

  /// Pods that have the same size, and may use the same nodes.
  struct PodSet {
    int count = 0;
    Amounts size;
    std::vector<bool> isAllowed;  ///< By node.
  };

  std::vector<Amounts> free;  ///< By node.
  std::vector<PodSet> podSets;

  /// How many pods of the set would fit if there were no other sets.
  [[nodiscard]] std::int64_t countThatFits(std::size_t podSet) const;
};

struct Arrangement {
  enum class Verdict { fits, doesNotFit, notFound };

  Verdict verdict = Verdict::notFound;
  std::vector<std::vector<int>> counts = {};  ///< By pod set and then by node, if the pods fit.
};

/// The answer for one pod set is always certain. Several are NP-hard: if neither a heuristic placement nor a
/// quick proof is found, an exact search runs for `steps`. `notFound` means that it needed more.
Arrangement pack(const Packing& packing, std::int64_t steps = 10'000'000);

/// Places as many pods as a heuristic can. The result is by pod set and then by node.
std::vector<std::vector<int>> packSome(const Packing& packing);

}  // namespace gangline
