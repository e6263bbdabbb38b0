#pragma once

// Which of Kueue's ways in suits a gang.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <gangline/sdk.hpp>

namespace kueue {

using namespace gangline::sdk;

inline constexpr const char* apiGroup = "kueue.x-k8s.io";
inline constexpr const char* queueKey = "kueue.x-k8s.io/queue-name";
inline constexpr const char* integrationsOption = "integrations";

enum class Mode {
  wholeObject,  ///< The object carries the queue, and is admitted as one.
  podGroup,     ///< The pods carry a group's name and its exact size.
  prebuilt,     ///< The first pods are a group, whose Workload has quota for the later ones too.
  podByPod,     ///< Each pod is admitted alone. Group keys would make Kueue and the controller fight.
};

/// A kind that Kueue can admit as a gang by itself.
struct Integration {
  std::string_view apiVersion;  ///< Or just its start.
  std::string_view kind;
  bool isOnAsShipped = true;
  /// Where it is off, gangline has a way that needs only Kueue's `pod` integration, and is no worse.
  bool canDoWithout = false;
};

// A CronJob's labels go on its Jobs. A Deployment is integrated too, but not as a gang.
inline constexpr std::array<Integration, 12> integrations = {{
    {"batch/", "Job"},
    {"batch/", "CronJob"},
    {"apps/", "StatefulSet"},
    {"jobset.x-k8s.io/", "JobSet"},
    {"leaderworkerset.x-k8s.io/", "LeaderWorkerSet"},
    {"ray.io/", "RayCluster"},
    {"ray.io/", "RayJob"},
    {"ray.io/", "RayService"},
    {"kubeflow.org/v2beta1", "MPIJob"},
    {"kubeflow.org/", "PyTorchJob", false},
    {"kubeflow.org/", "TFJob", false},
    {"sparkoperator.k8s.io/", "SparkApplication", false, true},
}};

inline const Integration* integrationOf(const Gang& gang) {
  const auto* found = std::ranges::find_if(integrations, [&](const Integration& one) {
    return gang.kind == one.kind && gang.apiVersion.starts_with(one.apiVersion);
  });
  return found == integrations.end() ? nullptr : found;
}

/// `--set` gives text.
inline std::optional<bool> asSwitch(const Json& value) {
  if (value == true || value == "true") return true;
  if (value == false || value == "false") return false;
  return std::nullopt;
}

/// What the options say of this cluster's Kueue.
inline std::optional<bool> statedIntegration(const Context& context) {
  return asSwitch(valueAt(context.options, Path() / integrationsOption / context.gang.kind));
}

inline bool isIntegrated(const Context& context) {
  const Gang& gang = context.gang;
  if (gang.separatePods) return false;
  if (const auto stated = statedIntegration(context)) return *stated;
  const Integration* integration = integrationOf(gang);
  // Whoever labels the object itself counts on the integration, which would also pass over a pod group.
  return integration != nullptr && (!integration->canDoWithout || gang.workload.contains(label(queueKey)));
}

/// A pod that creates and owns the others. It joins its group before their number is known, and cannot leave.
inline bool isLedByPod(const Gang& gang) {
  return gang.kind == "Pod" && !gang.separatePods && gang.roles.size() > 1;
}

inline Mode modeOf(const Context& context) {
  const Gang& gang = context.gang;
  if (isIntegrated(context)) return Mode::wholeObject;
  if (gang.separatePods || gang.userGroup) return Mode::podGroup;
  if (gang.lifetime == Lifetime::recurring || gang.minMember() == 0) return Mode::podByPod;
  if (isLedByPod(gang)) return Mode::prebuilt;
  if (gang.minMember() == gang.members()) {
    return gang.lifetime == Lifetime::once && !gang.elastic ? Mode::podGroup : Mode::podByPod;
  }
  // The pods of one template are members all, or none.
  const auto isOfOneWave = [](const Role& role) {
    return role.firstWave == 0 || role.firstWave == role.minAvailable;
  };
  return std::ranges::all_of(gang.roles, isOfOneWave) ? Mode::prebuilt : Mode::podByPod;
}

}  // namespace kueue
