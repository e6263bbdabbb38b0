#pragma once

// Which gang a live pod is part of. All of this is pure.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "webhook/owners.hpp"

namespace gangline::webhook {

struct GangMembership {
  /// Whatever its kind, its objects are the workload's head, and then one whole pod for each role.
  Workload workload;
  std::size_t role = 0;
  /// The same for all pods of this run, and for no others. Empty for a pod on its own.
  std::string run = {};
  /// The head of what is to own the gang's objects; null while nothing can.
  Json owner = {};
  /// The labels that all pods of the run have in common. With none, they are known by their owners.
  std::vector<std::string> kinLabels = {};
  /// Its pods are those of one Job or the like, whatever others have those labels.
  bool isOneControllers = false;
  /// The labels by which this pod is known to be of its role.
  std::vector<std::string> roleLabels = {};

  /// The second role's pods are made by the first's, so their count and size are a forecast.
  bool hasForecast = false;
  /// The forecast's size, where the user has stated it.
  std::optional<ResourceList> statedSize = {};
  /// A ConfigMap that is not there yet. Without it, the forecast is of no pods.
  std::string awaited = {};
  bool isAwaitedAfterPod = false;  ///< Nothing makes it until the pod is stored.
  bool isOver = false;
  /// It asks its operator for a gang, which then makes the group.
  bool hasOwnGang = false;

  /// Its pods have no owner, and only a label in common.
  [[nodiscard]] bool isByLabel() const { return owner.is_null() && !run.empty() && roleLabels.empty(); }
  /// Makes `pod` stand for a role.
  void setPod(std::size_t index, Json pod);
};

/// Puts a workload as its kind has read it in that form, under the name and the metadata of `object`.
GangMembership membershipOf(Workload read, const Json& object, const Kinds& kinds);

/// Empty if the pod is of no workload that gangline knows. Throws Error.
std::optional<GangMembership> resolveMembership(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                                                const Fetch& fetch);

/// What the pod has in common with its siblings before anything is looked up; empty for a pod on its own.
std::string familyOf(const Json& pod);

}  // namespace gangline::webhook
