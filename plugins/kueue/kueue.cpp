// Kueue admits work against a queue's quota, and leaves binding to the pods' own scheduler.

#include <algorithm>
#include <cctype>
#include <string>

#include <gangline/sdk.hpp>

#include "mode.hpp"
#include "pod_group.hpp"
#include "prebuilt.hpp"
#include "status.hpp"
#include "suspension.hpp"
#include "topology.hpp"

namespace {

using namespace kueue;
using Level = Guarantee::Level;

constexpr const char* priorityKey = "kueue.x-k8s.io/priority-class";
constexpr const char* minParallelismKey = "kueue.x-k8s.io/job-min-parallelism";

bool isJob(const Gang& gang) { return gang.apiGroup() == "batch"; }

void enqueue(const Gang& gang, const Editor& editor) {
  editor.set(label(queueKey), gang.queue);
  if (!gang.priorityClass.empty()) editor.setDefault(label(priorityKey), gang.priorityClass);
}

/// Kueue's webhook gates a pod and suspends a job. Where it does not, the work starts at once, with no error.
/// Of other workloads it holds the pods, which a dry run does not show.
bool isLetThrough(const Context& context, const Cluster& cluster) {
  const Gang& gang = context.gang;
  const bool isSuspendedByKueue = modeOf(context) == Mode::wholeObject && integrationOf(gang) != nullptr &&
                                  (gang.lifetime == Lifetime::once || gang.kind == "RayCluster");
  if (!gang.separatePods && !isSuspendedByKueue) return false;
  const Json admitted = cluster.dryRun().object;
  return !admitted.is_null() && valueAt(admitted, spec("suspend")) != true &&
         valueAt(admitted, spec("runPolicy") / "suspend") != true && !isGated(admitted);
}

void warnOfIdleIntegration(const Context& context) {
  const Integration* integration = integrationOf(context.gang);
  if (integration == nullptr || integration->isOnAsShipped || statedIntegration(context)) return;
  const std::string& kind = context.gang.kind;
  context.warn("Kueue as shipped ignores a " + kind +
               ", which then runs unqueued; say whether yours has that " +
               "integration with --set plugins.kueue.integrations." + kind + "=true or =false");
}

/// Kueue's webhook refuses these.
void checkRay(const Gang& gang) {
  if (gang.keepsPodsAfterEnd) {
    throw Refusal("Kueue refuses a RayJob whose cluster outlives it; set shutdownAfterJobFinishes: true");
  }
  if (gang.valuesOf(label("ray.io/group")).contains("head")) {
    throw Refusal("Kueue refuses a worker group that is called head; rename it");
  }
}

/// Kueue charges each pod for a count of devices, and never admits what has none.
void checkClaims(const Gang& gang) {
  for (const Role& role : gang.roles) {
    for (const Json& claim : role.claims) {
      const std::string name = textAt(claim, Path("/name"));
      if (valueAt(claim, Path("/shared")) == true) {
        throw Refusal("Kueue does not admit pods that name the ResourceClaim " + name +
                      "; use a ResourceClaimTemplate");
      }
      const auto hasNoCount = [](const Json& request) {
        return request.contains("firstAvailable") ||
               (textAt(request, Path("/exactly/allocationMode")) == "All" &&
                valueAt(request, Path("/exactly/adminAccess")) != true);
      };
      if (std::ranges::any_of(listAt(claim, Path("/spec/devices/requests")), hasNoCount)) {
        throw Refusal("Kueue does not admit firstAvailable or All, which the ResourceClaimTemplate " + name +
                      " has; ask for a count");
      }
    }
  }
}

/// What Kueue's admission of the gang leaves unsaid.
std::string provisosOf(const Gang& gang, Mode mode) {
  const bool hasSpares = gang.members() < gang.replicas();
  std::string text;
  if (mode == Mode::prebuilt) {
    text = "; pods beyond the gang are admitted one by one";
  } else if (isJob(gang) && hasSpares) {
    text = "; when quota is short, it lowers the Job's parallelism as far as the minimum";
  } else if (hasSpares && !gang.separatePods) {
    text = "; it waits for quota for the spare pods too";
  }
  if (gang.kind == "StatefulSet") text += "; it lets replicas change only to or from 0";
  if (gang.kind == "LeaderWorkerSet") text += "; each replica is a gang of its own";
  return text;
}

class Kueue : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.queueFields = {label(queueKey)},
            .priorityClassFields = {label(priorityKey)},
            .groupFields = {annotation(groupKey), label(groupKey)},
            .groupApiGroup = apiGroup,
            .groupKind = "Workload",
            .groupVersions = {"v1beta2", "v1beta1"},
            .surplusLabels = {{managedKey, "true"}},
            .priorityClassKind = "WorkloadPriorityClass.kueue.x-k8s.io",
            .features = {"topology", "replicas", "queueing"}};
  }

  [[nodiscard]] std::optional<Joining> joining(const Context& context) const override {
    if (modeOf(context) != Mode::prebuilt) return std::nullopt;
    return joiningOf(context.gang);
  }

  [[nodiscard]] std::vector<Option> options() const override {
    return {{integrationsOption, Option::Type::mapping}, {priorityOption, Option::Type::integer}};
  }

  void checkOptions(const Json& options) const override {
    for (const auto& entry : valueAt(options, Path() / integrationsOption).items()) {
      if (!asSwitch(entry.value())) {
        throw Refusal("must map kinds, such as PyTorchJob, to true or false; check " + entry.key(),
                      integrationsOption);
      }
      for (const Integration& known : integrations) {
        const auto isSameLetter = [](unsigned char a, unsigned char b) {
          return std::tolower(a) == std::tolower(b);
        };
        if (entry.key() == known.kind || !std::ranges::equal(entry.key(), known.kind, isSameLetter)) continue;
        throw Refusal("write " + entry.key() + " as " + std::string(known.kind), integrationsOption);
      }
    }
  }

  void check(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.queue.empty()) {
      throw Refusal(
          "there is no queue, and without one the pods would run unqueued; name a LocalQueue with " +
          gang.howToSet("queue"));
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
    const Mode mode = modeOf(context);
    if (mode != Mode::podByPod) checkRoleCount(context);
    if (mode == Mode::wholeObject) warnOfIdleIntegration(context);
    if (mode == Mode::wholeObject && gang.apiGroup() == "ray.io") checkRay(gang);
    if (mode == Mode::podGroup) checkPodGroup(context);
    checkTopology(context);
    checkClaims(gang);
  }

  void inspect(const Context& context, const Cluster& cluster) const override {
    const Gang& gang = context.gang;
    if (const auto wait = waitForQueue(gang, gang.queue, cluster)) {
      throw Refusal(wait->message + "; " + wait->remedy);
    }
    if (!gang.priorityClass.empty() &&
        cluster.find({apiGroup, "WorkloadPriorityClass", gang.priorityClass}).isMissing()) {
      throw Refusal("there is no WorkloadPriorityClass " + gang.priorityClass +
                    "; create it, or choose another with " + gang.howToSet("priority-class"));
    }
    inspectTopology(gang, cluster);
    checkClaims(gang);
    if (modeOf(context) == Mode::prebuilt) inspectPrebuilt(context, cluster);
    if (isLetThrough(context, cluster)) {
      const std::string integration = isJob(gang) ? "batch/job" : "for " + gang.kind;
      cluster.voidGuarantee(
          "Kueue did not hold a dry run of it; check that Kueue is running, manages the namespace " +
          gang.namespaceName + ", and has the integration " + (gang.separatePods ? "pod" : integration));
    }
  }

  /// Kueue names a pod group's Workload after it, and keeps deleted pods until that is gone.
  [[nodiscard]] Release release(const EndingGroup& group) const override {
    return {.objects = {{apiGroup, "Workload", group.name}}, .finalizers = {managedKey, workloadFinalizer}};
  }

  [[nodiscard]] Resizing resizing(const Context& context) const override {
    if (context.gang.userGroup) {
      throw Refusal(
          "your pod group " + context.gang.group +
          " can neither grow nor start again; remove the pod-group keys, and gangline makes the groups");
    }
    // Here Kueue keeps nothing under the group's name, so the scheduler's group may follow the workload.
    const Mode mode = modeOf(context);
    if (context.gang.queued && (mode == Mode::wholeObject || mode == Mode::podByPod)) {
      return {.whyFixed = whyCountIsFixed(context.gang)};
    }
    return {.growth = Resizing::Growth::apart,
            .guarantee = {Level::none,
                          "Kueue admits each further pod on its own, once the first group has started"},
            .whyNoShrink =
                "Kueue keeps the quota for a group's missing pods, and may evict the rest for want of them",
            .whyFixed = whyCountIsFixed(context.gang)};
  }

  [[nodiscard]] Suspension suspension(const Context& context) const override {
    return suspensionOf(context.gang);
  }

  void decorate(const Context& context, const Role& role, const Editor& pods) const override {
    const Gang& gang = context.gang;
    if (!gang.schedulerName.empty()) pods.setDefault(spec("schedulerName"), gang.schedulerName);
    addTopology(context, role, pods);
    const Mode mode = modeOf(context);
    if (mode == Mode::wholeObject) return;

    enqueue(gang, pods);
    if (mode == Mode::prebuilt) holdPods(role, pods);
    if (mode == Mode::podGroup && (gang.replicas() > 1 || gang.userGroup)) formGroups(gang, role, pods);
  }

  void decorateWorkload(const Context& context, const Editor& workload) const override {
    const Gang& gang = context.gang;
    const bool isWhole = modeOf(context) == Mode::wholeObject;
    if (isWhole || mayBeIntegrated(context) || gang.kind == "Deployment") enqueue(gang, workload);
    if (isWhole && isJob(gang) && gang.members() > 0 && gang.members() < gang.replicas()) {
      workload.set(annotation(minParallelismKey), std::to_string(gang.members()));
    } else if (isWhole && isJob(gang) && gang.members() > 0 &&
               gang.workload.contains(annotation(minParallelismKey))) {
      workload.set(annotation(minParallelismKey), nullptr);  // A stronger setting needs all pods.
    }
    // Kueue refuses Ray's autoscaler otherwise.
    if (isWhole && gang.elastic && gang.apiGroup() == "ray.io") {
      workload.setDefault(annotation("kueue.x-k8s.io/elastic-job"), "true");
    }
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    if (modeOf(context) != Mode::prebuilt || !context.gang.served) return {};
    return std::vector<Json>(1, prebuiltWorkload(context));
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    const Gang& gang = context.gang;
    const Mode mode = modeOf(context);
    if (mode == Mode::podByPod) {
      return {Level::none,
              "Kueue admits the pods of " +
                  (gang.apiGroup() == "apps" ? "a " + gang.kind : "this " + gang.kind) + " one by one; use " +
                  (gang.apiGroup() == "apps" ? "a StatefulSet or a Job, or " : "") + "another scheduler"};
    }
    if (mode == Mode::prebuilt && !gang.served) {
      return {Level::none, "Kueue admits its pods one by one, unless `gangline serve` watches it"};
    }
    if (mode == Mode::podGroup && gang.minMember() < gang.members()) {
      return {Level::none, "your pod group " + gang.group +
                               " may wait for pods that come only once others run; remove its keys, and "
                               "`gangline serve` makes a Workload"};
    }
    return {Level::quota,
            "Kueue admits the pods together once the queue has the quota" +
                std::string(gang.topology.empty() ? ", but does not check that nodes have room"
                                                  : " and the nodes have room, but holds no nodes") +
                provisosOf(gang, mode)};
  }

  [[nodiscard]] Survey survey(const Context& context, const ClusterView& cluster) const override {
    return surveyOf(context, cluster);
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    return diagnosisOf(context.gang, evidence, cluster);
  }
};

}  // namespace

GANGLINE_PLUGIN(Kueue)
