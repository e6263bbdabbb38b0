// Kubeflow's TrainJob. It has no pod template: its controller makes a JobSet from the runtime that it names.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

using Merge = PodLayer::Merge;

constexpr const char* patchManager = "gangline.dev/gang";

Parsed findRuntime(const Workload& trainJob, const Kinds& kinds) {
  const Field reference = trainJob.root()["spec"]["runtimeRef"];
  const bool isNamespaced =
      reference["kind"].choice({"ClusterTrainingRuntime", "TrainingRuntime"}) == "TrainingRuntime";
  const ObjectId id{std::string(apiGroupOf(trainJob.gang.apiVersion)),
                    isNamespaced ? "TrainingRuntime" : "ClusterTrainingRuntime",
                    isNamespaced ? trainJob.gang.namespaceName : "", reference["name"].requiredText()};
  Json runtime = isDnsSubdomain(id.name) ? kinds.lookUp(id) : Json();
  if (runtime.is_null()) {
    reference["name"].fail(fmt::format(
        "its pods come from {}, which gangline cannot find or may not read; create it, or add it to "
        "the input with `kubectl get {} {} -o yaml`",
        id.display(), lowerCase(id.kind), id.name));
  }
  return {std::move(runtime), Origin::named(id.display())};
}

/// How many pods the controller gives a job of the runtime.
int podsOfJob(const Field& job, bool isTrainer, const Field& policy, std::optional<int> nodes) {
  if (policy["mpi"] && nodes && job["name"].text() == "node") {
    return policy["mpi"]["runLauncherAsNode"].boolean() == true ? std::max(*nodes - 1, 1) : *nodes;
  }
  if (isTrainer && nodes && !policy["mpi"]) return *nodes;
  return (isTrainer && policy ? policy["numNodes"] : job["template"]["spec"]["parallelism"])
      .count(0, limits::replicas)
      .value_or(1);
}

Json jobOfTrainJob(const Field& job, const Field& policy, const Field& trainer) {
  checkMetadata(job["template"]);
  Json result = job.json();
  const std::string step =
      job["template"].at(FieldPath::label("trainer.kubeflow.org/trainjob-ancestor-step")).text();
  const bool isTrainer = step == "trainer";
  const int pods = podsOfJob(job, isTrainer, policy, trainer["numNodes"].count(0, limits::replicas));
  for (const char* field : {"parallelism", "completions"}) assign(result, {"template", "spec", field}, pods);
  if (!step.empty()) assign(result, {"replicas"}, 1);

  const bool isNode = (isTrainer && policy) ||
                      (job["name"].text() == "node" && policy["mpi"]["runLauncherAsNode"].boolean() == true);
  const FieldPath container = {"template", "spec",       "template",
                               "spec",     "containers", FieldPath::where("name", "node")};
  if (!job.at(container)) return result;
  if (isTrainer && trainer["image"]) assign(result, container / "image", trainer["image"].json());
  checkResources(job.at(container)["resources"]);
  for (const char* side : {"requests", "limits"}) {
    for (const Field& amount : isNode ? trainer["resourcesPerNode"][side].members() : std::vector<Field>()) {
      assign(result, container / "resources" / side / amount.key(), amount.json());
    }
  }
  return result;
}

/// Annotations of the JobSet and its Jobs may decide which pods come first.
void addPatchedAnnotations(Json& jobSet, const Field& patches) {
  const auto add = [](Json& object, const Field& patch) {
    checkMetadata(patch);
    for (const Field& entry : patch["metadata"]["annotations"].members()) {
      assign(object, FieldPath::annotation(entry.key()), entry.json());
    }
  };
  for (const Field& entry : patches.elements()) {
    const Field patch = entry["trainingRuntimeSpec"]["template"];
    add(jobSet, patch);
    for (const Field& job : patch["spec"]["replicatedJobs"].elements()) {
      Json* own =
          find(jobSet, {"spec", "replicatedJobs", FieldPath::where("name", job["name"].text()), "template"});
      if (own == nullptr)
        job["name"].fail("is no job of the runtime, so Trainer refuses it; correct the name");
      add(*own, job["template"]);
    }
  }
}

/// The JobSet that the controller would make, before the patches of its pods.
Parsed plannedJobSet(Workload& trainJob, const Kinds& kinds) {
  const Parsed runtime = findRuntime(trainJob, kinds);
  const Field spec = runtime.root()["spec"];
  const Field trainer = trainJob.root()["spec"]["trainer"];
  checkResources(trainer["resourcesPerNode"]);
  if (!spec["podGroupPolicy"].members().empty()) {
    trainJob.ownGang.elsewhere = fmt::format(
        "its {} has a podGroupPolicy, whose group would replace gangline's; use a runtime without one",
        runtime.origin.object);
  }
  checkMetadata(spec["template"]);
  Parsed jobSet{spec["template"].json(), spec["template"].origin()};
  Json jobs = Json::array();
  for (const Field& job : spec["template"]["spec"]["replicatedJobs"].elements()) {
    jobs.push_back(jobOfTrainJob(job, spec["mlPolicy"], trainer));
  }
  assign(jobSet.value, {"spec", "replicatedJobs"}, std::move(jobs));
  addPatchedAnnotations(jobSet.value, trainJob.root()["spec"]["runtimePatches"]);
  assign(jobSet.value, {"metadata", "name"}, trainJob.gang.name);
  return jobSet;
}

/// A runtime may change after a TrainJob has started, so its own JobSet counts once there is one.
Parsed jobSetOf(Workload& trainJob, const Kinds& kinds) {
  const ObjectId id{"jobset.x-k8s.io", "JobSet", trainJob.gang.namespaceName, trainJob.gang.name};
  const std::string_view uid = uidOf(trainJob.objects.front().value);
  Json stored = uid.empty() ? Json() : kinds.lookUp(id);
  const Json* controller = controllerOf(stored);
  if (controller == nullptr || textAt(*controller, {"uid"}) != uid) return plannedJobSet(trainJob, kinds);
  return {std::move(stored), Origin::named(id.display())};
}

/// The runtime's pod, and over it each manager's patch. Changes go to gangline's own patch, which a merge
/// puts first.
PodRecipe recipeOfJob(const Field& spec, const std::string& job, Json pod) {
  constexpr std::array<std::pair<const char*, Merge>, 8> patchable = {
      {{"affinity", Merge::listsByPosition},
       {"imagePullSecrets", Merge::listsByName},
       {"nodeSelector", Merge::listsByName},
       {"schedulingGates", Merge::listsByName},
       {"securityContext", Merge::listsByPosition},
       {"serviceAccountName", Merge::replace},
       {"tolerations", Merge::replace},
       {"volumes", Merge::listsByName}}};
  std::vector<std::string> managers;
  for (const Field& patch : spec["runtimePatches"].elements())
    managers.push_back(patch["manager"].requiredText());
  if (std::ranges::count(managers, patchManager) == 0) managers.insert(managers.begin(), patchManager);

  // The manifest has no such field, so the pod is always the fallback.
  PodRecipe recipe{
      {{.inPod = {}, .inManifest = spec.path() / "runtimeRef" / "pods" / job, .fallback = std::move(pod)}}};
  recipe.remedy = "state it in the runtime, or create the unrendered TrainJob where the webhook watches";
  for (const std::string& manager : managers) {
    const FieldPath patch = {"spec",
                             "runtimePatches",
                             FieldPath::where("manager", manager),
                             "trainingRuntimeSpec",
                             "template",
                             "spec",
                             "replicatedJobs",
                             FieldPath::where("name", job),
                             "template",
                             "spec",
                             "template"};
    const auto add = [&](const FieldPath& field, Merge merge) {
      recipe.layers.push_back({field, patch / field, merge, manager == patchManager});
    };
    for (const char* map : {"labels", "annotations"}) add({"metadata", map}, Merge::listsByName);
    for (const auto& [field, merge] : patchable) add({"spec", field}, merge);
  }
  return recipe;
}

Workload readTrainJob(Parsed object, const Kinds& kinds) {
  Workload workload = beginOperated(std::move(object), Lifetime::once);
  const Field spec = workload.root()["spec"];
  Workload jobSet = jobSetKind().read(jobSetOf(workload, kinds), kinds);
  for (std::size_t index = 0; index < jobSet.operated.size(); ++index) {
    Role& role = jobSet.gang.roles[index];
    Json& labels = jobSet.operated[index].ownLabels;
    PodRecipe recipe = recipeOfJob(spec, plainText(labels.front()), std::move(role.pods.front()));
    recipe.ownLabels = std::move(labels);
    role.pods.clear();
    addRole(workload, std::move(role), std::move(recipe));
  }
  workload.gang.suspended = spec["suspend"].boolean().value_or(false);
  workload.laterBecause = std::move(jobSet.laterBecause);
  workload.slicing = std::move(jobSet.slicing);
  workload.attempt = std::move(jobSet.attempt);
  workload.completions = std::move(jobSet.completions);
  workload.tail = std::move(jobSet.tail);
  return workload;
}

}  // namespace

Kind trainJobKind() {
  return {.apiGroup = "trainer.kubeflow.org",
          .name = "TrainJob",
          .read = readTrainJob,
          .madeByControllers = true,
          .hasEnded = [](const Json& job) { return hasCondition(job, {"Complete", "Failed"}); },
          .needsOthers = true};
}

}  // namespace gangline
