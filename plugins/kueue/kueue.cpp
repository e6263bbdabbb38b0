// Kueue admits work against a queue's quota, and leaves binding to the pods' own scheduler.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <gangline/sdk.hpp>

namespace {

using namespace gangline::sdk;
using Level = Guarantee::Level;

constexpr const char* apiGroup = "kueue.x-k8s.io";
constexpr const char* queueKey = "kueue.x-k8s.io/queue-name";
constexpr const char* priorityKey = "kueue.x-k8s.io/priority-class";
constexpr const char* groupKey = "kueue.x-k8s.io/pod-group-name";
constexpr const char* countKey = "kueue.x-k8s.io/pod-group-total-count";
constexpr const char* minParallelismKey = "kueue.x-k8s.io/job-min-parallelism";

constexpr std::size_t mostRoles = 18;
constexpr std::size_t mostRolesInOldReleases = 8;

/// How Kueue is told about a gang.
enum class Mode {
  wholeObject,  ///< The object carries the queue, and is admitted as one.
  podGroup,     ///< The pods carry a group's name and its exact size.
  podByPod,     ///< Each pod is admitted alone. Group keys would make Kueue and the controller fight.
};

Mode modeOf(const Gang& gang) {
  // A CronJob's labels go on its Jobs. A Deployment is integrated too, but not as a gang.
  constexpr std::array<std::string_view, 3> integrated = {"batch/Job", "batch/CronJob", "apps/StatefulSet"};
  if (std::ranges::count(integrated, gang.apiGroup() + "/" + gang.kind) > 0) return Mode::wholeObject;
  return gang.separatePods && gang.minMember() == gang.members() ? Mode::podGroup : Mode::podByPod;
}

bool isJob(const Gang& gang) { return gang.apiGroup() == "batch"; }

/// The size that the user's own pod group states; 0 if it has none.
int statedCount(const Gang& gang) {
  if (!gang.userGroup) return 0;
  auto stated = gang.valuesOf(annotation(countKey));
  stated.erase("");
  if (stated.empty()) return 0;
  const Json count = Json::parse(*stated.begin(), nullptr, false);
  if (stated.size() > 1 || !count.is_number_integer() || count < 1 || count > INT32_MAX) {
    throw Refusal(std::string(countKey) +
                  " must be one whole number above 0, the same on all pods; correct it, or remove it");
  }
  return count.get<int>();
}

void enqueue(const Gang& gang, const Editor& editor) {
  editor.set(label(queueKey), gang.queue);
  if (!gang.priorityClass.empty()) editor.setDefault(label(priorityKey), gang.priorityClass);
}

void joinGroup(const Editor& pods, const std::string& name, int count, const Role& role) {
  pods.set(label(groupKey), name);
  pods.set(annotation(countKey), std::to_string(count));
  pods.set(annotation("kueue.x-k8s.io/role-hash"), role.name);
  // Without this, pods that end badly or are deleted while queued keep their quota for ever.
  pods.setDefault(annotation("kueue.x-k8s.io/retriable-in-group"), "false");
}

void formGroups(const Gang& gang, const Role& role, const Editor& pods) {
  if (const int count = statedCount(gang); count > 0) {
    pods.set(label(groupKey), gang.group);
    pods.setDefault(annotation(countKey), std::to_string(count));
    return;
  }
  joinGroup(pods.only(0, role.minAvailable), gang.group, gang.members(), role);
  // Kueue deletes pods beyond a group's count, so each spare gets a group to itself.
  for (int index = role.minAvailable; index < role.replicas; ++index) {
    const std::string pod = role.name + "-" + std::to_string(index);
    const std::string name = gangline::uniqueName(gang.name + "-" + pod, gang.group + "/" + pod);
    joinGroup(pods.only(index), name, 1, role);
    pods.only(index).set(label("gangline.dev/group"), name);
  }
}

void checkPodGroup(const Context& context) {
  const Gang& gang = context.gang;
  const auto roles = static_cast<std::size_t>(
      std::ranges::count_if(gang.roles, [](const Role& role) { return role.minAvailable > 0; }));
  const std::string has = "the group has " + std::to_string(roles) + " roles, and Kueue ";
  if (roles > mostRoles) {
    throw Refusal(has + "takes " + std::to_string(mostRoles) + "; give more of the pods the same shape");
  }
  if (roles > mostRolesInOldReleases) {
    context.warn(has + "before 0.19 may take only " + std::to_string(mostRolesInOldReleases));
  }
  if (const int count = statedCount(gang); count > 0 && count < gang.replicas()) {
    throw Refusal(std::string(countKey) + " is " + std::to_string(count) +
                  ", so Kueue would delete some of these " + std::to_string(gang.replicas()) +
                  " pods; correct it, or remove it");
  }
  if (gang.members() < gang.replicas() && statedCount(gang) == 0) {
    context.warn(
        "spare pods are admitted on their own, and can take quota that the gang is waiting for; give the "
        "queue quota for all " +
        std::to_string(gang.replicas()) + " pods, or drop the spares");
  }
  if (gang.userGroup && gang.userGroup->otherMembers > 0 && statedCount(gang) == 0) {
    throw Refusal("other workloads are in the group " + gang.group + " too; state its size in " + countKey);
  }
}

void inspectQueue(const Gang& gang, const Lookup& queue) {
  const std::string name = "LocalQueue " + gang.queue + " in the namespace " + gang.namespaceName;
  if (queue.isMissing()) {
    throw Refusal("there is no " + name +
                  "; create it, or choose one of `kubectl get localqueues` with --queue");
  }
  const std::string remedy = "; have it opened, or choose another with --queue";
  if (textAt(queue.object, spec("stopPolicy")).starts_with("Hold")) {
    throw Refusal("the " + name + " is on hold" + remedy);
  }
  const Json& active = valueAt(queue.object, Path("/status/conditions/[type=Active]"));
  if (textAt(active, Path("/status")) == "False") {
    throw Refusal("the " + name + " is not active (" + textAt(active, Path("/message")) + ")" + remedy);
  }
}

/// Kueue's webhook gates a pod and suspends a Job. Where it does not, the work starts at once, with no error.
bool isLetThrough(const Gang& gang, const Cluster& cluster) {
  if (!gang.separatePods && gang.kind != "Job") return false;
  const Json admitted = cluster.dryRun().object;
  return !admitted.is_null() && valueAt(admitted, spec("suspend")) != true &&
         valueAt(admitted, Path("/spec/schedulingGates/[name=kueue.x-k8s.io~1admission]")).is_null();
}

class Kueue : public Scheduler {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.queueFields = {label(queueKey)},
            .priorityClassFields = {label(priorityKey)},
            .groupFields = {annotation(groupKey), label(groupKey)},
            .groupApiGroup = apiGroup,
            .groupKind = "Workload",
            .groupVersions = {"v1beta2", "v1beta1"}};
  }

  void check(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.queue.empty()) {
      throw Refusal(
          "there is no queue, and without one the pods would run unqueued; name a LocalQueue with --queue");
    }
    for (const std::string& name : {gang.queue, gang.priorityClass, gang.group}) {
      if (name.empty() || (gangline::isLabelValue(name) && gangline::isDnsSubdomain(name))) continue;
      throw Refusal("\"" + name +
                    "\" is not a valid name; use at most 63 lower-case letters, digits, `-` and `.`");
    }
    if (gang.userGroup && gang.lifetime == Lifetime::service) {
      throw Refusal(std::string(groupKey) + " on a " + gang.kind +
                    "'s pods can hang it, or make Kueue delete pods as fast as they are made; remove the "
                    "pod-group keys");
    }
    if (modeOf(gang) == Mode::podGroup) checkPodGroup(context);
  }

  void inspect(const Context& context, const Cluster& cluster) const override {
    const Gang& gang = context.gang;
    inspectQueue(gang, cluster.find({apiGroup, "LocalQueue", gang.queue}));
    if (!gang.priorityClass.empty() &&
        cluster.find({apiGroup, "WorkloadPriorityClass", gang.priorityClass}).isMissing()) {
      throw Refusal("there is no WorkloadPriorityClass " + gang.priorityClass +
                    "; create it, or choose another with --priority-class");
    }
    if (isLetThrough(gang, cluster)) {
      cluster.voidGuarantee(
          "Kueue did not hold a dry run of it; check that Kueue is running, manages the "
          "namespace " +
          gang.namespaceName + ", and has the integration " + (gang.separatePods ? "pod" : "batch/job"));
    }
  }

  /// Kueue names a pod group's Workload after it, and keeps deleted pods until that is gone.
  [[nodiscard]] Release release(const EndingGroup& group) const override {
    return {.objects = {{apiGroup, "Workload", group.name}},
            .finalizers = {"kueue.x-k8s.io/managed", "kueue.x-k8s.io/resource-in-use"}};
  }

  void decorate(const Context& context, const Role& role, const Editor& pods) const override {
    const Gang& gang = context.gang;
    if (!gang.schedulerName.empty()) pods.setDefault(spec("schedulerName"), gang.schedulerName);
    if (modeOf(gang) == Mode::wholeObject) return;
    enqueue(gang, pods);
    if (modeOf(gang) == Mode::podGroup && (gang.replicas() > 1 || gang.userGroup)) {
      formGroups(gang, role, pods);
    }
  }

  void decorateWorkload(const Context& context, const Editor& workload) const override {
    const Gang& gang = context.gang;
    if (modeOf(gang) == Mode::wholeObject || gang.kind == "Deployment") enqueue(gang, workload);
    if (isJob(gang) && gang.members() > 0 && gang.members() < gang.replicas()) {
      workload.set(annotation(minParallelismKey), std::to_string(gang.members()));
    }
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    const Gang& gang = context.gang;
    if (modeOf(gang) == Mode::podByPod) {
      return {Level::none, "Kueue admits the pods of a " + gang.kind +
                               " one by one; use a StatefulSet or a Job, or another scheduler"};
    }
    if (const int count = statedCount(gang); modeOf(gang) == Mode::podGroup && count > gang.replicas()) {
      context.warn("the group " + gang.group + " waits for " + std::to_string(count) +
                   " pods, and this workload has " + std::to_string(gang.replicas()));
    }
    std::string reason =
        "Kueue admits the pods together once the queue has the quota, but does not check that nodes have "
        "room";
    if (isJob(gang) &&
        (gang.members() < gang.replicas() || gang.workload.contains(annotation(minParallelismKey)))) {
      reason += "; when quota is short, it lowers the Job's parallelism as far as the minimum";
    } else if (gang.members() < gang.replicas() && modeOf(gang) == Mode::wholeObject) {
      reason += "; it waits for quota for the spare pods too";
    }
    if (gang.lifetime == Lifetime::service) reason += "; it lets replicas change only to or from 0";
    return {Level::quota, reason};
  }
};

}  // namespace

GANGLINE_PLUGIN(Kueue)
