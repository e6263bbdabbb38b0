// JobSet: one role for each entry of `replicatedJobs`.

#include <fmt/core.h>

#include "kinds/layout.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/limits.hpp"

namespace gangline {
namespace {

void orderJobs(Workload& workload, const Field& entry, Role& role) {
  const Field order = workload.root()["spec"]["startupPolicy"]["startupPolicyOrder"];
  if (order.choice({"AnyOrder", "InOrder"}) == "InOrder" && workload.gang.replicas() > 0) {
    role.later = role.replicas;
    role.counting.emplace_back("it comes once those before it are ready");
    workload.laterBecause = "startupPolicyOrder is InOrder";
  }
  for (const auto& dependency : entry["dependsOn"].elements()) {
    const std::string name = dependency["name"].requiredText();
    role.later = role.replicas;
    role.counting.push_back("it depends on " + name);
    workload.laterBecause = "the others have `dependsOn`";
    if (dependency["status"].choice({"Ready", "Complete"}) != "Complete") continue;
    workload.warn(
        fmt::format("{} and {} never run together, so the gang asks for more than it uses at any time", name,
                    role.name),
        dependency.path());
  }
}

/// True with exclusive topology, where JobSet's webhook refuses a Job's other pods until its first pod has a
/// node.
bool followsFirstPod(const Field& jobSet, const Field& job) {
  const auto asksForIt = [](const Field& object) {
    const Field annotations = object["metadata"]["annotations"];
    return annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"] &&
           !annotations["alpha.jobset.sigs.k8s.io/node-selector"];
  };
  return asksForIt(jobSet) || asksForIt(job);
}

void refineReplicatedJob(Workload& workload, const Field& entry, Role& role, PodRecipe& recipe) {
  const Field job = entry["template"]["spec"];
  const int parallelism = job["parallelism"].count(0, limits::replicas).value_or(1);
  if (const auto completions = job["completions"].count(0, INT32_MAX);
      completions && *completions < parallelism) {
    role.replicas = role.minAvailable = role.replicas / parallelism * *completions;
    role.counting.push_back(fmt::format("completions caps each Job at {}", *completions));
  }
  if (const int jobs = entry["replicas"].count(0, limits::replicas).value_or(1);
      role.replicas > jobs && followsFirstPod(workload.root(), entry["template"])) {
    role.later = role.replicas - jobs;
    role.counting.emplace_back("each Job's first pod comes before its others");
    workload.laterBecause = "with exclusive-topology, a Job's other pods wait until its first has a node";
  }
  orderJobs(workload, entry, role);
  noteJobsOwnGang(workload, job);
  recipe.ownLabels["jobset.sigs.k8s.io/replicatedjob-name"] = entry["name"].json();
}

}  // namespace

Kind jobSetKind() {
  return kindByLayout("jobset.x-k8s.io", "JobSet",
                      {.roles = {{.each = FieldPath{"spec", "replicatedJobs"},
                                  .podTemplate = {"template", "spec", "template"},
                                  .replicas = {{"replicas"}, {"template", "spec", "parallelism"}},
                                  .refine = refineReplicatedJob}},
                       .suspend = FieldPath{"spec", "suspend"},
                       .endConditions = {"Completed", "Failed"}});
}

}  // namespace gangline
