#pragma once

// Which gang a live pod is part of. All of this only reads.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "reconcile/owners.hpp"

namespace gangline::webhook {

struct GangMembership {
  /// Whatever the kind, its objects are the workload's head, and then one whole pod for each role.
  Workload workload;
  std::size_t role = 0;
  /// The same for all pods of this run, and for no others. Empty for a pod on its own.
  std::string run = {};
  /// The head of the object that is to own the gang's objects; null while nothing can.
  Json owner = {};
  /// The labels that all pods of the run have in common. With none, the pods are known by their owners.
  std::vector<std::string> sharedLabels = {};
  /// The pods are those of one controller, such as a Job, even if other pods have the same labels.
  bool isOneControllers = false;
  /// The labels that tell this pod's role.
  std::vector<std::string> roleLabels = {};
  /// The first role's pod makes the second role's pods, so their count and size are a forecast.
  bool hasForecast = false;
  /// The size of a forecast pod, where the user has stated it.
  std::optional<ResourceList> statedSize = {};
  /// The name of a ConfigMap that does not exist yet. Without it, no pods are forecast.
  std::string awaited = {};
  bool isAwaitedAfterPod = false;  ///< The engine creates that ConfigMap only once the pod is stored.
  bool hasEnded = false;           ///< The workload has finished, or is being deleted.
  bool hasOwnGang = false;  ///< The workload asks its operator for a gang, and the operator makes the group.

  /// Its pods have no owner, and only a label in common.
  [[nodiscard]] bool isByLabel() const { return owner.is_null() && !run.empty() && roleLabels.empty(); }
  /// The run lasts for as long as a workload does, which replaces its pods.
  [[nodiscard]] bool isRunByOwner() const;
  /// Makes `pod` stand for a role.
  void setPod(std::size_t index, Json pod);
};

/// A Deployment's ReplicaSet, which is part of its Deployment's gang.
bool isRevision(const Json& object);

/// Gives what a workload creates as a gang of its own, such as a CronJob's Job, that workload's annotations.
void inheritAnnotations(Workload& workload, const OwnerChain& above, const Kinds& kinds);

/// Turns a workload as its kind has read it into a membership, with the name and the metadata of `object`.
GangMembership membershipOf(Workload read, const Json& object, const Kinds& kinds);

/// Empty if the pod is of no workload that gangline knows. Throws Error.
std::optional<GangMembership> resolveMembership(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                                                const Reader& reader);

/// What the pod has in common with its siblings before anything is looked up; empty for a pod on its own.
std::string familyOf(const Json& pod);

}  // namespace gangline::webhook
