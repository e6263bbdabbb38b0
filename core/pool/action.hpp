#pragma once

// The requests that a PoolReconciler asks for, and their results.

#include <memory>
#include <optional>
#include <variant>

#include "pool/pod_state.hpp"
#include "pool/pool_record.hpp"

namespace gangline {
namespace action {

struct GetRecord {};

struct UpdateRecord {
  PoolRecord changes;
};

/// Creates, changes and deletes the objects that the steps add.
struct SyncGroup {
  std::shared_ptr<const PoolSpec> spec;
  bool isAfterPods = false;  ///< Pods exist, so the objects that come after the pods are created too.
};

struct GetPod {
  std::string name;
};

struct DeletePod {
  PodState pod;
  bool endsItsGroup = false;  ///< What the scheduler keeps for the pod's group is deleted too.
  bool isRepeat = false;      ///< An earlier delete of the pod is in doubt.
};

struct CreatePod {
  PodState pod;
  std::shared_ptr<const PoolSpec> spec;
};

}  // namespace action

using PoolAction = std::variant<action::GetRecord, action::UpdateRecord, action::SyncGroup, action::GetPod,
                                action::DeletePod, action::CreatePod>;

struct ActionResult {
  /// A write that is in doubt may have taken effect, or may still do so until its server-side timeout.
  enum class Status { succeeded, failed, inDoubt };

  Status status = Status::succeeded;
  PoolRecord record = {};            ///< The record after GetRecord or UpdateRecord.
  std::optional<PodState> pod = {};  ///< The pod after an action on it, unless the pod is gone.

  [[nodiscard]] bool hasSucceeded() const { return status == Status::succeeded; }
};

}  // namespace gangline
