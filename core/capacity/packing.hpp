#pragma once

// Putting pods of a few sizes onto nodes, in plain numbers.

#include <cstdint>
#include <vector>

namespace gangline {

struct Packing {
  /// One amount for each resource.
  using Amounts = std::vector<std::int64_t>;

  struct Sort {
    int count = 0;
    Amounts size;
    std::vector<bool> isAllowed;  ///< By node.
  };

  std::vector<Amounts> free;  ///< By node.
  std::vector<Sort> sorts;

  /// How many of that sort the nodes take if no other comes.
  [[nodiscard]] std::int64_t roomFor(std::size_t sort) const;
};

struct Arrangement {
  enum class Verdict { fits, doesNotFit, notFound };

  Verdict verdict;
  std::vector<std::vector<int>> counts = {};  ///< If it fits: by sort, and then by node.
};

/// One sort is always decided. Several are NP-hard: where neither a quick placement nor a quick proof is
/// found, an exact search gets `steps`, and `notFound` says that it needed more.
Arrangement pack(const Packing& packing, std::int64_t steps = 10'000'000);

/// As many as a quick placement finds room for.
std::vector<std::vector<int>> packSome(const Packing& packing);

}  // namespace gangline
