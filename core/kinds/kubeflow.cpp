// Kubeflow's training jobs: a mapping of roles, each with `replicas` and `template`.

#include <algorithm>

#include <fmt/core.h>

#include "kinds/layout.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

using Refinement = void (*)(Workload&, const Field& entry, Role&, PodRecipe&);

void refinePyTorch(Workload& workload, const Field& /*entry*/, Role& role, PodRecipe& recipe) {
  if (role.name != "worker") return;
  const Field spec = workload.root()["spec"];
  const auto isMaster = [](const Field& other) { return lowerCase(other.key()) == "master"; };
  const bool hasMaster = std::ranges::any_of(spec["pytorchReplicaSpecs"].members(), isMaster);
  if (hasMaster) {
    addOperatorsContainer(recipe, "initContainers", "init-pytorch", resourcesOf("50m", "10Mi"));
  }
  const Field policy = spec["elasticPolicy"];
  const int masters = hasMaster ? 1 : 0;  // It is one of the nodes that torchrun waits for.
  if (const auto least = policy["minReplicas"].count(0, limits::replicas);
      least && *least - masters < role.replicas) {
    role.minAvailable = std::max(*least - masters, 0);
    role.counting.push_back(
        fmt::format("elasticPolicy.minReplicas is {}{}", *least, hasMaster ? ", with the master" : ""));
  }
  if (!policy["metrics"].elements().empty()) {
    workload.gang.elastic = true;
    workload.warn(fmt::format("an autoscaler changes the number of workers, and the gang holds only {}",
                              role.minAvailable),
                  policy["metrics"].path());
  }
}

void refineMpi(Workload& workload, const Field& entry, Role& role, PodRecipe& recipe) {
  if (role.name == "worker" && !entry["replicas"]) role = roleOf(role.name, 0, "replicas defaults to 0");
  if (role.name != "launcher") return;
  if (workload.gang.apiVersion == "kubeflow.org/v1") {  // training-operator's, not mpi-operator's.
    Json resources = resourcesOf("100m", "512Mi");
    resources["requests"]["ephemeral-storage"] = resources["limits"]["ephemeral-storage"] = "5Gi";
    addOperatorsContainer(recipe, "initContainers", "kubectl-delivery", std::move(resources));
  }
  const Field policy = workload.root()["spec"]["launcherCreationPolicy"];
  if (policy.choice({"AtStartup", "WaitForWorkersReady"}) == "WaitForWorkersReady") {
    role.later = role.replicas;
    role.counting.emplace_back("it comes once the workers are ready");
    workload.laterBecause = "the launcher waits for the workers; set `launcherCreationPolicy: AtStartup`";
  }
}

void readSchedulingPolicy(Workload& workload) {
  const Field policy = workload.root()["spec"]["runPolicy"]["schedulingPolicy"];
  OwnSettings& own = workload.own;
  own.queue = StatedValue::of(policy["queue"]);
  own.priorityClass = StatedValue::of(policy["priorityClass"]);
  // To the operators, 0 is no timeout.
  if (const int seconds = policy["scheduleTimeoutSeconds"].count(0, INT32_MAX).value_or(0); seconds > 0) {
    own.timeout = {std::to_string(seconds), policy["scheduleTimeoutSeconds"].origin()};
  }
  if (!isBlank(policy["minResources"].json())) own.resources = policy["minResources"].origin();
  if (const auto least = policy["minAvailable"].count(0, INT32_MAX)) {
    own.minimum = {std::to_string(*least), policy["minAvailable"].origin()};
    workload.setTotalMinimum(*least, fmt::format("schedulingPolicy.minAvailable is {} in all", *least));
  }
}

Kind trainingJob(std::string name, std::string rolesField, Refinement refine) {
  const auto refineRole = [refine](Workload& workload, const Field& entry, Role& role, PodRecipe& recipe) {
    recipe.ownLabels["training.kubeflow.org/replica-type"] = role.name;
    if (refine != nullptr) refine(workload, entry, role, recipe);
    const Field succeeded = workload.root()["status"]["replicaStatuses"][entry.key()]["succeeded"];
    workload.completions[workload.gang.roles.size()] = {role.replicas,
                                                        succeeded.count(0, INT32_MAX).value_or(0)};
  };
  return kindByLayout("kubeflow.org", std::move(name),
                      {.roles = {{.each = FieldPath{"spec", std::move(rolesField)},
                                  .replicas = {{"replicas"}},
                                  .refine = refineRole}},
                       .suspend = FieldPath{"spec", "runPolicy", "suspend"},

                       .endConditions = {"Succeeded", "Failed"},
                       .refine = readSchedulingPolicy});
}

}  // namespace

Kind mpiJobKind() { return trainingJob("MPIJob", "mpiReplicaSpecs", refineMpi); }
Kind pyTorchJobKind() { return trainingJob("PyTorchJob", "pytorchReplicaSpecs", refinePyTorch); }
Kind tfJobKind() { return trainingJob("TFJob", "tfReplicaSpecs", nullptr); }

}  // namespace gangline
