// JobSet: one role for each entry of `replicatedJobs`.

#include <algorithm>
#include <set>
#include <span>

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
    workload.noteTail(
        {std::max(role.replicas, 1), fmt::format("{} runs after {} has completed", role.name, name)});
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

void noteProgress(Workload& workload, const Field& entry) {
  const Field job = entry["template"]["spec"];
  const Field status = workload.root()["status"];
  const std::int64_t each = job["completions"]
                                .count(0, INT32_MAX)
                                .value_or(job["parallelism"].count(0, limits::replicas).value_or(1));
  const auto podsOf = [&](const Field& jobs, int usual) {
    return static_cast<int>(
        std::min<std::int64_t>(each * jobs.count(0, INT32_MAX).value_or(usual), INT32_MAX));
  };
  const Field succeeded =
      status["replicatedJobsStatus"].at({FieldPath::where("name", entry["name"].text()), "succeeded"});
  workload.completions[workload.gang.roles.size()] = {podsOf(entry["replicas"], 1), podsOf(succeeded, 0)};
  workload.attempt = std::to_string(status["restarts"].count(0, INT32_MAX).value_or(0));
}

/// A job starts in the stage after those of the jobs that must first complete. It may run until the last
/// stage in which some job starts that does not wait for it.
void assignStages(Workload& workload) {
  const std::vector<Field> jobs = workload.root()["spec"]["replicatedJobs"].elements();
  std::vector<Role>& roles = workload.gang.roles;
  std::vector<std::set<std::size_t>> completedBefore(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const auto earlier = std::span(jobs).first(job);
    for (const Field& dependency : jobs[job]["dependsOn"].elements()) {
      const auto found = std::ranges::find(earlier, dependency["name"].text(),
                                           [](const Field& one) { return one["name"].text(); });
      if (found == earlier.end())
        dependency["name"].fail(
            "is no job before this one, so JobSet refuses it; correct the name or the order");
      const auto other = static_cast<std::size_t>(found - earlier.begin());
      const bool completes = dependency["status"].text() == "Complete";
      completedBefore[job].insert(completedBefore[other].begin(), completedBefore[other].end());
      if (completes) completedBefore[job].insert(other);
      roles[job].firstStage = std::max(roles[job].firstStage, roles[other].firstStage + (completes ? 1 : 0));
    }
  }
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    for (std::size_t other = 0; other < jobs.size(); ++other) {
      if (!completedBefore[other].contains(job))
        roles[job].lastStage = std::max(roles[job].lastStage, roles[other].firstStage);
    }
  }
}

void refineReplicatedJob(Workload& workload, const Field& entry, Role& role, PodRecipe& recipe) {
  const Field job = entry["template"]["spec"];
  const int parallelism = job["parallelism"].count(0, limits::replicas).value_or(1);
  if (const auto completions = job["completions"].count(0, INT32_MAX);
      completions && *completions < parallelism) {
    role.replicas = role.minAvailable = role.replicas / parallelism * *completions;
    role.counting.push_back(fmt::format("completions caps each Job at {}", *completions));
  }
  const int jobs = entry["replicas"].count(0, limits::replicas).value_or(1);
  if (jobs > 0) workload.slicing[role.name] = {role.replicas / jobs, "jobset.sigs.k8s.io/job-index"};
  if (role.replicas > jobs && followsFirstPod(workload.root(), entry["template"])) {
    role.later = role.replicas - jobs;
    role.counting.emplace_back("each Job's first pod comes before its others");
    workload.laterBecause = "with exclusive-topology, a Job's other pods wait until its first has a node";
  }
  orderJobs(workload, entry, role);
  noteJobsOwnGang(workload, job);
  noteJobsTail(workload, job);
  noteProgress(workload, entry);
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
                       .endConditions = {"Completed", "Failed"},
                       .refine = assignStages});
}

}  // namespace gangline
