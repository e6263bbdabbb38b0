#pragma once

// What a workload asks for through gangline's annotations.

#include <optional>
#include <string>

#include "kinds/workload.hpp"

namespace gangline {

/// A value that a manifest states, and where. Empty when it does not.
struct StatedValue {
  std::string value;
  Origin origin;

  explicit operator bool() const { return !value.empty(); }

  /// Takes `field`'s text if it has any. Throws if that differs from what is already wished.
  void add(const Field& field);
};

struct WorkloadAnnotations {
  StatedValue scheduler;
  StatedValue queue;
  StatedValue priorityClass;
  StatedValue minAvailable;
};

/// It says so itself, or is a tool's own: a Helm hook, or what kustomize will not print.
bool isToBeLeftAlone(const Field& object);

/// Why an object that is left alone is, if it has asked for a scheduler or queue all the same.
std::optional<std::string> whyAnnotationsAreIgnored(const Field& object);

/// From the workload's objects and from its pods.
WorkloadAnnotations readAnnotations(Workload& workload);

/// Sets the roles' minimums from `3` or `worker=3,ps=1`.
void applyMinAvailable(const StatedValue& given, Workload& workload);

/// The same for a workload on a cluster, whose roles may have been scaled or edited since it was annotated.
void applyStoredMinAvailable(Workload& workload);

}  // namespace gangline
