#pragma once

// What a PoolReconciler wants of the cluster, and what it is told afterwards.

#include <memory>
#include <optional>
#include <variant>

#include "pool/pod_state.hpp"
#include "pool/pool_record.hpp"

namespace gangline {

/// All on which the plan of a pool's gang depends.
struct PoolSpec {
  Counts counts;
  WorkerSizes sizes;
  GroupShape group;

  friend bool operator==(const PoolSpec&, const PoolSpec&) = default;
};

namespace action {

struct ReadRecord {};

struct SaveRecord {
  PoolRecord changes;
};

/// Creates, changes and deletes the objects that the steps add.
struct SyncGroup {
  std::shared_ptr<const PoolSpec> spec;
  bool isAfterPods = false;
};

struct LookUp {
  std::string pod;
};

struct Remove {
  PodState pod;
  bool endsItsGroup = false;
  bool isRepeat = false;  ///< Of one that is in doubt.
};

struct Create {
  PodState pod;
  std::shared_ptr<const PoolSpec> spec;
};

}  // namespace action

using PoolAction = std::variant<action::ReadRecord, action::SaveRecord, action::SyncGroup, action::LookUp,
                                action::Remove, action::Create>;

struct Answer {
  enum class Verdict {
    done,
    failed,
    inDoubt,  ///< It may have happened, or yet happen within the patience that the server was given.
  };

  Verdict verdict = Verdict::done;
  PoolRecord stored = {};            ///< After a read or a save.
  std::optional<PodState> pod = {};  ///< After an errand about one, unless it is gone.
};

}  // namespace gangline
