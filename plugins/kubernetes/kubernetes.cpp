// With the feature gate GenericWorkload, kube-scheduler binds the pods of a PodGroup once `minCount` of them
// fit.

#include <algorithm>
#include <string>

#include <gangline/sdk.hpp>
#include <gangline/sdk/pod_group.hpp>
#include <gangline/sdk/status.hpp>
#include <gangline/sdk/topology.hpp>

namespace {

using namespace gangline::sdk;
using Constraint = TopologyPlan::Constraint;

constexpr const char* disruptionOption = "disruptionMode";
constexpr const char* fixedMinimum = "Kubernetes 1.36 cannot change a PodGroup's minCount";

Path groupField() { return spec("schedulingGroup") / "podGroupName"; }
Path minCountField() { return spec("schedulingPolicy") / "gang" / "minCount"; }

bool isOf136(const Gang& gang) { return gang.groupApiVersion.ends_with("/v1alpha2"); }

std::string whyNotInKubernetes(const Context& context, const Constraint& one, const TopologyPlan& /*soFar*/) {
  if (context.gang.userGroup) return "gangline does not change your PodGroup";
  if (!one.role.empty()) return "a PodGroup has one level for all its pods";
  return one.isRequired ? "" : "a PodGroup can only require a level";
}

class Kubernetes : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.schedulerName = "default-scheduler",
            .priorityClassFields = {spec("priorityClassName")},
            .groupFields = {groupField()},
            .groupApiGroup = "scheduling.k8s.io",
            .groupKind = "PodGroup",
            .groupVersions = {"v1beta1", "v1alpha3", "v1alpha2"},
            .hasQueues = false,
            .hasFeatureGates = true,
            .features = {"topology", "queued"}};
  }

  [[nodiscard]] std::vector<Option> options() const override {
    return {{disruptionOption, Option::Type::string, {"single", "all"}}};
  }

  void check(const Context& context) const override {
    const Gang& gang = context.gang;
    if (!gangline::isDnsSubdomain(gang.group)) {
      throw Refusal("\"" + gang.group +
                    "\" is not a valid group; use lower-case letters, digits, `-` and `.`");
    }
    for (const std::string& own : gang.valuesOf(spec("priorityClassName"))) {
      if (own.empty() || own == gang.priorityClass) continue;
      throw Refusal(
          ("Kubernetes binds no pod unless all have their group's priority, and some have the class " + own)
              .append(", not ")
              .append(gang.priorityClass)
              .append("; make them agree"));
    }
    if (isOf136(gang) && !gang.userGroup && (gang.lifetime == Lifetime::service || gang.elastic)) {
      throw Refusal(std::string(fixedMinimum) +
                    ", so its pods would wait for ever once it is scaled down; use 1.37");
    }
    if (!gang.queue.empty()) context.warn("it has no queues, so " + gang.queue + " is not used");
    TopologyPlan(context, whyNotInKubernetes).warn(context);
  }

  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    handOver(context.gang, pods);
    pods.set(groupField(), context.gang.group);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup) return {};
    Json group = {
        {"apiVersion", gang.groupApiVersion}, {"kind", "PodGroup"}, {"metadata", {{"name", gang.group}}}};
    group[minCountField()] = std::max(gang.minMember(), 1);
    if (!gang.priorityClass.empty()) group[spec("priorityClassName")] = gang.priorityClass;
    if (context.options.value(disruptionOption, "single") == "all") {
      group[spec(disruptionOption)] = isOf136(gang) ? Json("PodGroup") : Json{{"all", Json::object()}};
    }
    for (const Constraint& one : TopologyPlan(context, whyNotInKubernetes).of("")) {
      group[spec("schedulingConstraints") / "topology"].push_back({{"key", one.nodeLabel}});
    }
    return std::vector<Json>(1, group);
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    Gang gang = context.gang;
    if (gang.userGroup && gang.userGroup->object.is_object()) {
      Json& group = gang.userGroup->object;
      group = {{"spec", {{"minMember", valueAt(group, minCountField())}}}};
    }
    return guaranteeOfMinMember(gang, "kube-scheduler");
  }

  [[nodiscard]] Resizing resizing(const Context& context) const override {
    if (!isOf136(context.gang)) return {};
    return {.whyNoShrink = fixedMinimum, .whyFixed = fixedMinimum};
  }

  [[nodiscard]] Survey survey(const Context& context, const ClusterView& /*cluster*/) const override {
    const auto& own = context.gang.userGroup;
    if (!own || valueAt(own->object, spec("schedulingConstraints")).empty()) return {};
    return {.skippedRules = {"the schedulingConstraints of your PodGroup"}};
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    auto [name, group, diagnosis] = sightPodGroup(traits(), context.gang, evidence, cluster);
    diagnosis.minimum = countAt(group, minCountField());
    for (const Json& condition : listAt(group, Path("/status/conditions"))) {
      const std::string reason = textAt(condition, Path("/reason"));
      const std::string said = "kube-scheduler says: " + textAt(condition, Path("/message"));
      if (reason == "Unschedulable") diagnosis.wait = {Wait::Cause::noRoom, said};
      if (reason == "SchedulerError") diagnosis.wait = {Wait::Cause::other, said};
      if (reason == "PreemptionByScheduler" && textAt(condition, Path("/status")) == "True")
        diagnosis.preemption = said;
    }
    return diagnosis;
  }
};

}  // namespace

GANGLINE_PLUGIN(Kubernetes)
