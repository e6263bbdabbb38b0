#pragma once

// Chooses how a gang is presented to Kueue for admission.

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
  prebuilt,     ///< A Workload has quota for the later pods too, and `serve` lets each pod join it.
  podByPod,     ///< Each pod is admitted alone. Group keys would make Kueue and the controller fight.
};

/// A kind that Kueue can admit as a gang by itself.
struct Integration {
  std::string_view apiVersion;  ///< Matched as a prefix.
  std::string_view kind;
  bool isOnAsShipped = true;
  /// True if gangline can give the same guarantee without this integration, using only Kueue's `pod`
  /// integration.
  bool canDoWithout = false;
};

// A CronJob's labels go on its Jobs. A Deployment is integrated too, but not as a gang.
inline constexpr std::array<Integration, 17> integrations = {{
    {"batch/", "Job"},
    {"batch/", "CronJob"},
    {"apps/", "StatefulSet"},
    {"jobset.x-k8s.io/", "JobSet"},
    {"leaderworkerset.x-k8s.io/", "LeaderWorkerSet"},
    {"ray.io/", "RayCluster"},
    {"ray.io/", "RayJob"},
    {"ray.io/", "RayService"},
    {"kubeflow.org/v2beta1", "MPIJob"},
    {"trainer.kubeflow.org/", "TrainJob"},
    {"workload.codeflare.dev/", "AppWrapper"},
    {"kubeflow.org/", "JAXJob", false},
    {"kubeflow.org/", "PaddleJob", false},
    {"kubeflow.org/", "XGBoostJob", false},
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

/// Reads a boolean, which may be a string because `--set` gives only text.
inline std::optional<bool> asSwitch(const Json& value) {
  if (value == true || value == "true") return true;
  if (value == false || value == "false") return false;
  return std::nullopt;
}

/// Whether the option `integrations` says that Kueue integrates the gang's kind; empty if it does not say.
inline std::optional<bool> statedIntegration(const Context& context) {
  const Gang& gang = context.gang;
  const Json& stated = valueAt(context.options, Path() / integrationsOption);
  if (const auto exact = asSwitch(valueAt(stated, Path() / (gang.kind + "." + gang.apiGroup()))))
    return exact;
  // A kind's name alone means the kind that Kueue has code for, and not Apache's SparkApplication.
  if (gang.apiGroup() == "spark.apache.org") return std::nullopt;
  return asSwitch(valueAt(stated, Path() / gang.kind));
}

/// True if the kind's integration is off as Kueue is shipped, and nobody has said whether it is on. The gang
/// then gets both the queue label and a pod group, since Kueue ignores the keys of pods whose owner it
/// manages.
inline bool mayBeIntegrated(const Context& context) {
  const Integration* integration = integrationOf(context.gang);
  return integration != nullptr && !integration->isOnAsShipped && !integration->canDoWithout &&
         !statedIntegration(context);
}

inline bool isIntegrated(const Context& context) {
  const Gang& gang = context.gang;
  if (gang.separatePods || mayBeIntegrated(context)) return false;
  if (const auto stated = statedIntegration(context)) return *stated;
  const Integration* integration = integrationOf(gang);
  // A queue label on the object means that the user relies on the integration, with which Kueue would also
  // ignore a pod group.
  return integration != nullptr && (!integration->canDoWithout || gang.workload.contains(label(queueKey)));
}

/// True if one pod, such as a Spark driver, creates and owns the others. It is stored before their number is
/// known.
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
  // Pods of one template have the same keys, so either all of them are members of the group or none is.
  const auto isOfOneWave = [](const Role& role) {
    return role.firstWave == 0 || role.firstWave == role.minAvailable;
  };
  return std::ranges::all_of(gang.roles, isOfOneWave) ? Mode::prebuilt : Mode::podByPod;
}

}  // namespace kueue
