#pragma once

// What a Keeper wants of the cluster, and what it is told afterwards.

#include <memory>
#include <optional>
#include <variant>

#include "pool/account.hpp"
#include "pool/pod_state.hpp"

namespace gangline {

/// All on which the plan of a pool's gang depends.
struct Formation {
  Counts counts;
  WorkerSizes sizes;
  GroupShape group;

  friend bool operator==(const Formation&, const Formation&) = default;
};

namespace errand {

struct ReadRecord {};

struct SaveRecord {
  Account changes;
};

/// Creates, changes and deletes the objects that the steps add.
struct SyncGroup {
  std::shared_ptr<const Formation> formation;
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
  std::shared_ptr<const Formation> formation;
};

}  // namespace errand

using Errand = std::variant<errand::ReadRecord, errand::SaveRecord, errand::SyncGroup, errand::LookUp,
                            errand::Remove, errand::Create>;

struct Answer {
  enum class Verdict {
    done,
    failed,
    inDoubt,  ///< It may have happened, or yet happen within the patience that the server was given.
  };

  Verdict verdict = Verdict::done;
  Account account = {};              ///< After a read or a save.
  std::optional<PodState> pod = {};  ///< After an errand about one, unless it is gone.
};

}  // namespace gangline
