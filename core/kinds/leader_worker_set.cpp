// LeaderWorkerSet: `replicas` groups, each of a leader and its workers.

#include <fmt/core.h>

#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr const char* replicaKey = "leaderworkerset.sigs.k8s.io/group-index";
constexpr const char* revisionKey = "leaderworkerset.sigs.k8s.io/template-revision-hash";

Workload readLeaderWorkerSet(Parsed object) {
  Workload workload = beginOperated(std::move(object), Lifetime::service);
  const Field spec = workload.root()["spec"];
  const Field templates = spec["leaderWorkerTemplate"];
  const int groups = spec["replicas"].count(0, limits::replicas).value_or(1);
  const int size = templates["size"].count(1, limits::replicas).value_or(1);
  const int workers = timesCount(groups, size, templates["size"]) - groups;

  const auto add = [&](Role role, const Field& podTemplate) {
    PodRecipe recipe = recipeOfRequired(podTemplate);
    recipe.ownLabels["leaderworkerset.sigs.k8s.io/name"] = workload.gang.name;
    addRole(workload, std::move(role), std::move(recipe));
  };
  Role worker = roleOf("worker", groups + workers,
                       fmt::format("replicas {} x size {}, leaders included", groups, size));
  if (const Field leader = templates["leaderTemplate"]) {
    add(roleOf("leader", groups, fmt::format("replicas is {}", groups)), leader);
    worker = roleOf("worker", workers, fmt::format("replicas {} x (size {} - 1)", groups, size));
  }
  const bool isExclusive = !workload.root()
                                .at(FieldPath::annotation("leaderworkerset.sigs.k8s.io/exclusive-topology"))
                                .text()
                                .empty();
  if (spec["startupPolicy"].choice({"LeaderCreated", "LeaderReady"}) == "LeaderReady" || isExclusive) {
    worker.later = workers;
    worker.counting.emplace_back("workers come after their leader");
    workload.laterBecause = isExclusive
                                ? "with exclusive-topology, the workers wait until their leader has a node"
                                : "the workers wait for their leader; set `startupPolicy: LeaderCreated`";
  }
  add(std::move(worker), templates["workerTemplate"]);

  if (workload.laterBecause.empty()) {
    workload.replicas = {{groups, {replicaKey, revisionKey}},
                         templates["leaderTemplate"] ? std::vector{1, size - 1} : std::vector{size}};
  }
  if (groups > 1) {
    workload.groupCaveat = fmt::format(
        "its {} replicas share their templates, and so one group: all {} pods start together, or none; the "
        "webhook gives each replica of an unrendered one its own",
        groups, groups * size);
  }
  return workload;
}

/// The operator's webhook may run after gangline's. Until then, a leader has no label for its replica, and a
/// worker has none for its index.
Workload readLeaderAndWorkers(Parsed object, const Json& pod) {
  const std::string indexKey = "leaderworkerset.sigs.k8s.io/worker-index";
  const auto label = [&](const std::string& key) { return textAt(pod, FieldPath::label(key)); };
  assign(object.value, {"spec", "replicas"}, 1);
  Workload workload = readLeaderWorkerSet(std::move(object));
  workload.replicas.reset();

  const bool isLeader = label(indexKey) == "0";
  std::string_view replica = label(replicaKey);
  if (replica.empty() && isLeader) {
    const std::string_view name = textAt(pod, {"metadata", "name"});
    replica = name.substr(name.rfind('-') + 1);
    workload.replicaLabels.emplace_back("statefulset.kubernetes.io/pod-name");
  }
  for (const auto& [key, value] : {std::pair{replicaKey, replica}, {revisionKey, label(revisionKey)}}) {
    if (value.empty()) continue;
    workload.replica.append("/").append(value);
    workload.gang.selectorKeys.emplace_back(key);
  }
  if (workload.operated.size() > 1) {
    workload.operated.front().ownLabels[indexKey] = "0";
    if (!isLeader) workload.operated.back().ownLabels[replicaKey] = replica;
  }
  return workload;
}

}  // namespace

Kind leaderWorkerSetKind() {
  return {.apiGroup = "leaderworkerset.x-k8s.io",
          .name = "LeaderWorkerSet",
          .read = alone(readLeaderWorkerSet),
          .madeByControllers = true,
          .readReplicaOf = readLeaderAndWorkers};
}

}  // namespace gangline
