#pragma once

// What a pool keeps in its Application's record. The format is described in docs/pool.md.

#include <optional>
#include <set>

#include "pool/scale_bounds.hpp"

namespace gangline {

/// By role.
using Indices = std::map<std::string, std::set<int>>;

struct GroupShape {
  int generation = 0;  ///< How many groups came before it.
  Counts minimum = {};
  Indices seats = {};  ///< Where further pods are kept apart, the indices whose pods are its members.

  friend bool operator==(const GroupShape&, const GroupShape&) = default;
};

/// What the pods cannot tell the next process. Only the process that has the Lease writes it.
struct PoolStatus {
  enum class Result { none, succeeded, failed };

  int attempt = 0;
  GroupShape group = {};
  Indices finished = {};
  int failures = 0;
  int peak = 0;  ///< The most pods that were ever wanted.
  Result result = Result::none;

  friend bool operator==(const PoolStatus&, const PoolStatus&) = default;
};

struct PoolRecord {
  Counts counts = {};  ///< Only those that were ever changed.
  WorkerSizes sizes = {};
  std::optional<PoolStatus> status = {};
};

/// Throws if a key is damaged, since a guess could cost pods.
PoolRecord readPoolRecord(const Json& record);

/// The merge patch that writes all that `changes` has.
Json patchForRecord(const PoolRecord& changes);

/// The terms that the record holds: its manifest's, and once a pool has kept it, its scheduler's.
ScaleBounds recordedBounds(const Json& record);
/// Adds to a merge patch what `recordedTerms` needs besides the manifest.
void recordBounds(Json& patch, const ScaleBounds& bounds);

}  // namespace gangline
