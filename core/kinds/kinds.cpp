#include "kinds/kinds.hpp"

#include <algorithm>
#include <array>

#include "kinds/readers.hpp"
#include "manifest/object_id.hpp"
#include "manifest/objects.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Spark and Flink take their pod templates in this form.
std::string_view whyPodIsNoWorkload(const Json& pod) {
  const bool isFragment = find(pod, {"metadata", "name"}) == nullptr &&
                          find(pod, {"metadata", "generateName"}) == nullptr &&
                          find(pod, {"spec", "containers"}) == nullptr;
  return isFragment ? "has neither a name nor containers, so it is left as it is" : "";
}

/// Kinds that run pods without holding a pod's spec. Vendors offer Spark's kinds under API groups of their
/// own.
bool isKnownToRunPods(const Json& object) {
  constexpr std::array<std::string_view, 14> known = {"CronWorkflow.argoproj.io",
                                                      "Workflow.argoproj.io",
                                                      "DaskCluster.kubernetes.dask.org",
                                                      "Experiment.kubeflow.org",
                                                      "FlinkBlueGreenDeployment.flink.apache.org",
                                                      "FlinkCluster.flinkoperator.k8s.io",
                                                      "InferenceService.serving.kserve.io",
                                                      "LLMInferenceService.serving.kserve.io",
                                                      "PipelineRun.tekton.dev",
                                                      "TaskRun.tekton.dev",
                                                      "SparkCluster.spark.apache.org",
                                                      "SparkConnect.sparkoperator.k8s.io",
                                                      "TrainJob.trainer.kubeflow.org",
                                                      "AppWrapper.workload.codeflare.dev"};
  const ObjectId id = ObjectId::of(object);
  return id.kind.ends_with("SparkApplication") || std::ranges::count(known, id.kind + "." + id.apiGroup) > 0;
}

bool describesPods(const Json& object) {
  const Json* spec = child(object, "spec");
  return spec != nullptr && (holdsPods(*spec) || isKnownToRunPods(object));
}

Kind suspendedBy(SuspendField field, Kind kind) {
  kind.suspend = std::move(field);
  return kind;
}

SuspendField specSuspend() { return {.path = {"spec", "suspend"}}; }
SuspendField noReplicas() { return {.path = {"spec", "replicas"}, .suspended = 0, .running = nullptr}; }
SuspendField flinkJobState() {
  return {.path = {"spec", "job", "state"},
          .suspended = "suspended",
          .running = "running",
          .onlyWith = {"spec", "job"}};
}

}  // namespace

Kinds::Kinds()
    : kinds_{
          {"", "Pod", readPod, true, podHasEnded, whyPodIsNoWorkload, true},
          suspendedBy(noReplicas(), {"apps", "Deployment", readDeployment}),
          suspendedBy(noReplicas(), {"apps", "ReplicaSet", readDeployment, true}),
          suspendedBy(noReplicas(), {"apps", "StatefulSet", readStatefulSet}),
          suspendedBy(specSuspend(), {"batch", "CronJob", readCronJob}),
          suspendedBy(specSuspend(), {"batch", "Job", readJob, false, jobHasEnded}),
          {"gangline.dev", "Application", readApplication},
          suspendedBy(flinkJobState(), {"flink.apache.org", "FlinkDeployment", readFlinkDeployment, true}),
          suspendedBy(noReplicas(), leaderWorkerSetKind()),
          suspendedBy(specSuspend(), {"ray.io", "RayCluster", readRayCluster, true}),
          suspendedBy(specSuspend(),
                      {"ray.io", "RayJob", readRayJob, true, rayJobHasEnded, whyRayJobIsNoGang}),
          suspendedBy(specSuspend(), {"ray.io", "RayService", readRayService, true}),
          suspendedBy(specSuspend(), {"sparkoperator.k8s.io", "SparkApplication", readSparkApplication, true,
                                      sparkApplicationHasEnded}),
          jobSetKind(),
          mpiJobKind(),
          pyTorchJobKind(),
          tfJobKind(),
      } {}

void Kinds::declare(Kind kind) {
  std::erase_if(kinds_,
                [&](const Kind& old) { return old.apiGroup == kind.apiGroup && old.name == kind.name; });
  kinds_.push_back(std::move(kind));
}

const Kind* Kinds::named(std::string_view apiGroup, std::string_view name) const {
  const auto found = std::ranges::find_if(
      kinds_, [&](const Kind& kind) { return kind.name == name && kind.apiGroup == apiGroup; });
  return found == kinds_.end() ? nullptr : &*found;
}

const Kind* Kinds::kindOf(const Json& object) const {
  return named(apiGroupOf(textAt(object, {"apiVersion"})), textAt(object, {"kind"}));
}

const Kind* Kinds::readerOf(const Json& object) const {
  const Kind* kind = kindOf(object);
  if (kind == nullptr || (kind->madeByControllers && hasController(object))) return nullptr;
  return kind->objectionTo(object).empty() ? kind : nullptr;
}

std::optional<std::string> Kinds::whyLeftAlone(const Json& object) const {
  if (const Kind* kind = kindOf(object)) {
    const std::string_view reason = kind->objectionTo(object);
    return reason.empty() ? std::nullopt : std::optional<std::string>(reason);
  }
  // A DaemonSet's pods each have their own node, so they are never a gang.
  if (textAt(object, {"kind"}) == "DaemonSet" || !describesPods(object)) return std::nullopt;
  return "holds pods, but gangline does not know this kind of " +
         std::string(textAt(object, {"apiVersion"})) + ", so they are not a gang" +
         (holdsPods(object) ? "; the config's `kinds` can describe it" : "");
}

bool Kinds::hasEnded(const Json& object) const {
  const Kind* kind = kindOf(object);
  return kind != nullptr && kind->hasEnded && kind->hasEnded(object);
}

bool hasCondition(const Json& object, const std::vector<std::string>& types) {
  return std::ranges::any_of(listAt(object, {"status", "conditions"}), [&](const Json& condition) {
    return std::ranges::count(types, textAt(condition, {"type"})) > 0 &&
           textAt(condition, {"status"}) == "True";
  });
}

Workload Kinds::readStored(const Json& object) const {
  const Kind* kind = kindOf(object);
  return kind != nullptr ? kind->read({object, Origin::named(ObjectId::of(object).display())}) : Workload();
}

}  // namespace gangline
