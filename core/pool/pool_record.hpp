#pragma once

// What a pool keeps in its Application's record. The format is described in docs/pool.md.

#include <optional>
#include <set>

#include "pool/scale_bounds.hpp"

namespace gangline {

/// Pod indices by role.
using Indices = std::map<std::string, std::set<int>>;

/// Returns the role's entry in Counts or Indices, or an empty value if the role has none.
template <typename Value>
const Value& ofRole(const std::map<std::string, Value>& byRole, const std::string& role) {
  static const Value none{};
  const auto found = byRole.find(role);
  return found == byRole.end() ? none : found->second;
}

struct GroupShape {
  int generation = 0;  ///< How many groups came before this one.
  Counts minimum = {};
  Indices seats = {};  ///< The fixed members' indices, if extra pods stay outside the group.

  friend bool operator==(const GroupShape&, const GroupShape&) = default;
};

/// Everything that the plan of a pool's gang depends on.
struct PoolSpec {
  Counts counts;
  WorkerSizes sizes;
  GroupShape group;

  friend bool operator==(const PoolSpec&, const PoolSpec&) = default;
};

/// What the next process cannot learn from the pods. Only the holder of the Lease writes it.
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
  Counts counts = {};  ///< Only the counts that were ever changed.
  WorkerSizes sizes = {};
  std::optional<PoolStatus> status = {};
};

/// Throws if a key is damaged, since a guess could cost pods.
PoolRecord readPoolRecord(const Json& record);

/// Returns the merge patch that writes `changes` to the record.
Json patchForRecord(const PoolRecord& changes);

/// Returns the manifest's bounds, and also the scheduler's if a pool has ever managed the record.
ScaleBounds recordedBounds(const Json& record);
/// Adds to a merge patch what `recordedBounds` needs besides the manifest.
void recordBounds(Json& patch, const ScaleBounds& bounds);

}  // namespace gangline
