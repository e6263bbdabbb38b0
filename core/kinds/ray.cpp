// KubeRay's kinds. Each has a cluster: a head and groups of workers.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

constexpr const char* submitterName = "ray-job-submitter";

Json submitterResources() {
  Json resources = resourcesOf("500m", "200Mi");
  resources["limits"] = {{"cpu", "1"}, {"memory", "1Gi"}};
  return resources;
}

/// What `options` states replaces the operator's own resources whole.
void addRaySidecar(PodRecipe& recipe, std::string name, const Field& options, const Json& usual) {
  const Field stated = options["resources"];
  checkResources(stated);
  addOperatorsContainer(recipe, "containers", std::move(name), stated ? stated.json() : usual);
}

PodRecipe recipeOfGroup(const Field& cluster, const Field& group, const char* type, const std::string& name) {
  PodRecipe recipe = recipeOfRequired(group["template"]);
  recipe.layers.push_back({{"metadata", "labels"}, group["labels"].path()});
  recipe.ownLabels = {{"ray.io/is-ray-node", "yes"}, {"ray.io/node-type", type}, {"ray.io/group", name}};
  if (const Field collector = cluster["historyServerOptions"]["collectorOptions"]) {
    addRaySidecar(recipe, "ray-history-collector", collector, resourcesOf("50m", "64Mi"));
  }
  return recipe;
}

Role countWorkerGroup(const Field& group, bool isAutoscaled) {
  const std::string name = group["groupName"].requiredText();
  if (group["suspend"].boolean().value_or(false)) return roleOf(name, 0, "it is suspended");
  const int least = group["minReplicas"].count(0, limits::replicas).value_or(0);
  const int most = group["maxReplicas"].count(least, INT32_MAX).value_or(INT32_MAX);
  const int stated = group["replicas"].count(0, INT32_MAX).value_or(0);
  const int replicas = std::clamp(stated, least, most);
  const int hosts = group["numOfHosts"].count(1, limits::replicas).value_or(1);

  const char* bound = stated < least ? "minReplicas" : "maxReplicas";
  Role role = roleOf(name, timesCount(replicas, hosts, group),
                     fmt::format("{} is {}", replicas == stated ? "replicas" : bound, replicas));
  if (hosts > 1) role.counting.push_back(fmt::format("numOfHosts is {}", hosts));
  if (isAutoscaled && least < replicas) {
    role.minAvailable = least * hosts;
    role.counting.push_back(fmt::format("the autoscaler keeps only minReplicas {}", least));
  }
  return role;
}

/// With `submitsFromHead`, the head has a container that submits the job.
void readRayClusterAt(Workload& workload, const Field& cluster, bool submitsFromHead = false) {
  if (!cluster) cluster.fail("is required; describe the cluster");
  Gang& gang = workload.gang;
  const Field autoscaling = cluster["enableInTreeAutoscaling"];
  gang.elastic = autoscaling.boolean().value_or(false);
  gang.suspended = cluster["suspend"].boolean().value_or(false) ||
                   workload.root()["spec"]["suspend"].boolean().value_or(false);

  const auto add = [&](Role role, PodRecipe recipe) {
    // A RayJob or a RayService generates its cluster's name, so only a RayCluster's is known here.
    if (gang.kind == "RayCluster") recipe.ownLabels["ray.io/cluster"] = gang.name;
    addRole(workload, std::move(role), std::move(recipe));
  };
  PodRecipe head = recipeOfGroup(cluster, cluster["headGroupSpec"], "head", "headgroup");
  if (submitsFromHead) addOperatorsContainer(head, "containers", submitterName, submitterResources());
  if (gang.elastic) {
    addRaySidecar(head, "autoscaler", cluster["autoscalerOptions"], resourcesOf("500m", "512Mi"));
  }
  add(roleOf("head", 1, "there is one head"), std::move(head));

  std::set<std::string> names;
  for (const auto& group : cluster["workerGroupSpecs"].elements()) {
    if (!names.insert(group["groupName"].requiredText()).second) {
      group["groupName"].fail(
          "is that of an earlier group, and KubeRay tells groups apart by name; rename one");
    }
    PodRecipe recipe = recipeOfGroup(cluster, group, "worker", group["groupName"].requiredText());
    addOperatorsContainer(recipe, "initContainers", "wait-gcs-ready", resourcesOf("200m", "256Mi"));
    add(countWorkerGroup(group, gang.elastic), std::move(recipe));
  }

  if (gang.elastic) {
    workload.warn(
        "the gang has each group's minReplicas; workers that the autoscaler adds are placed one by one",
        autoscaling.path());
  }
  const bool usesRedis = cluster["gcsFaultToleranceOptions"]["redisAddress"] ||
                         workload.root().at(FieldPath::annotation("ray.io/ft-enabled")).text() == "true";
  if (usesRedis && gang.minMember() > 1) {
    workload.groupCaveat =
        "on deletion, KubeRay's pod for cleaning Redis copies the head's group, and may wait there until "
        "KubeRay gives up; clear Redis yourself";
  }
  workload.own.priorityClass =
      StatedValue::of(workload.root().at(FieldPath::label("ray.io/priority-class-name")));
  for (const char* key : {"ray.io/gang-scheduling-enabled", "ray.io/scheduler-name"}) {
    noteOwnGang(workload, workload.root().at(FieldPath::label(key)));
  }
}

std::string_view imageOfHead(const Gang& gang, const std::string& container) {
  return textAt(gang.roles.front().pods.front(), {"spec", "containers", container, "image"});
}

/// KubeRay's default submitter has the head's image, which a template may have changed since it was read.
Step submitterImageStep(const Gang& given) {
  const std::string container =
      FieldPath::where("name", textAt(given.roles.front().pods.front(), {"spec", "containers", "0", "name"}));
  return {"submitter image", [container, old = std::string(imageOfHead(given, "0"))](const Gang& gang) {
            const FieldPath image = {"spec", "containers", FieldPath::where("name", submitterName), "image"};
            const std::string_view now = imageOfHead(gang, container);
            if (now == old || textAt(gang.roles.back().pods.front(), image) != old) return Contribution();
            return Contribution{{{gang.roles.size() - 1, image, now}}};
          }};
}

void addSubmitter(Workload& workload, const Field& spec) {
  if (!spec["submitterPodTemplate"]) workload.steps.push_back(submitterImageStep(workload.gang));
  const Json container = {{"name", submitterName},
                          {"image", imageOfHead(workload.gang, "0")},
                          {"resources", submitterResources()}};
  PodRecipe recipe = PodRecipe::ofTemplate(spec["submitterPodTemplate"].path());
  recipe.layers.front().fallback["spec"] = {{"containers", Json::array({container})},
                                            {"restartPolicy", "Never"}};
  Role role = roleOf("submitter", 1, "it comes once the cluster is ready");
  role.later = 1;
  addRole(workload, std::move(role), std::move(recipe));
  workload.laterBecause =
      "the submitter waits for the cluster; with `submissionMode: SidecarMode` it needs no pod";
}

}  // namespace

Workload readRayCluster(Parsed object) {
  Workload workload = beginOperated(std::move(object), Lifetime::service);
  readRayClusterAt(workload, workload.root()["spec"]);
  return workload;
}

Workload readRayJob(Parsed object) {
  Workload workload = beginOperated(std::move(object), Lifetime::once);
  const Field spec = workload.root()["spec"];
  const std::string mode =
      spec["submissionMode"].choice({"K8sJobMode", "HTTPMode", "InteractiveMode", "SidecarMode"});
  readRayClusterAt(workload, spec["rayClusterSpec"], mode == "SidecarMode");
  if (mode.empty() || mode == "K8sJobMode") addSubmitter(workload, spec);
  workload.gang.keepsPodsAfterEnd = !spec["shutdownAfterJobFinishes"].boolean().value_or(false);
  workload.gang.mayRestart = spec["backoffLimit"].count(0, INT32_MAX) > 0;
  return workload;
}

bool rayJobHasEnded(const Json& job) {
  const std::string_view state = textAt(job, {"status", "jobDeploymentStatus"});
  return state == "Complete" || state == "Failed" || state == "ValidationFailed";
}

std::string_view whyRayJobIsNoGang(const Json& job) {
  const Json* selector = find(job, {"spec", "clusterSelector"});
  return selector == nullptr || selector->empty()
             ? ""
             : "runs on an existing cluster, so it is left as it is; make that RayCluster the gang";
}

}  // namespace gangline
