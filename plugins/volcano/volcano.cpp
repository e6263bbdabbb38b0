// Volcano binds the pods that name a PodGroup once `minMember` of them fit.

#include <algorithm>
#include <string>

#include <gangline/sdk.hpp>
#include <gangline/sdk/pod_group.hpp>

#include "group_keys.hpp"
#include "status.hpp"
#include "topology.hpp"

namespace {

using namespace volcano;
using Level = Guarantee::Level;

constexpr const char* apiVersion = "scheduling.volcano.sh/v1beta1";
// Not scheduling.volcano.sh/group-name, which Volcano declares and never reads.
constexpr const char* groupKey = "scheduling.k8s.io/group-name";

/// One PodGroup for all of a CronJob's runs would count the finished pods of earlier ones, and hold
/// capacity between them. Volcano's controller can make one for each Job instead.
bool leavesGroupToController(const Gang& gang) {
  return gang.hasOwnGroup || (gang.lifetime == Lifetime::recurring && !gang.userGroup);
}

/// A PodGroup holds its `minResources` even while it has no pods. So it gets them only where the later pods
/// need that hold, or where `serve` or `run` is there to give it back. A gang that
/// waits in another plugin's queue must hold nothing, and the replicas of one group start one at a time.
bool reservesResources(const Gang& gang) {
  if (gang.queued || gang.replicaCount) return false;
  const bool isWatched = gang.served || (gang.elastic && gang.separatePods);
  return (isWatched || gang.minMember() < gang.members()) && !gang.suspended && !gang.minResources.empty();
}

/// Volcano stops a whole group while any role is short, as an earlier stage is once its pods are deleted.
bool countsRoles(const Gang& gang) {
  return gang.served || gang.minMember() == gang.members() || sparesCanStandIn(gang);
}

void setMinimums(Json& spec, const Context& context) {
  const Gang& gang = context.gang;
  const int gangs = hasTemplatesSubGroups(context) ? gang.replicaCount.value_or(1) : 1;
  spec["minMember"] = std::max(gang.minMember() * gangs, 1);  // With 0 the group reads as Completed.
  spec.erase("minResources");
  if (reservesResources(gang)) spec["minResources"] = gang.minResources;
  spec.erase("minTaskMember");
  if (spec.contains("subGroupPolicy")) return;  // Volcano takes one or the other.
  if (!countsRoles(gang)) return;
  for (const auto& role : gang.roles) {
    if (role.firstWave > 0) spec["minTaskMember"][role.name] = role.firstWave;
  }
}

/// Empty if the parts that gangline reads or writes have their shapes. Volcano checks the rest.
std::string faultOfTemplate(const Json& given) {
  const auto isMapping = [](const Json& value) { return value.is_object() || value.is_null(); };
  const auto isText = [](const Json& value) { return value.is_string() || value.is_null(); };
  for (const auto& entry : given.items()) {
    const std::string& key = entry.key();
    const bool isType = (key == "apiVersion" && entry.value() == apiVersion) ||
                        (key == "kind" && entry.value() == "PodGroup");
    if (isType || ((key == "metadata" || key == "spec" || key == "status") && isMapping(entry.value()))) {
      continue;
    }
    return "must be a " + std::string(apiVersion) + " PodGroup, or its `metadata` and `spec`; check `" + key +
           "`";
  }
  for (const char* map : {"labels", "annotations"}) {
    const Json& values = valueAt(given, Path("/metadata") / map);
    if (isMapping(values) && std::ranges::all_of(values, isText)) continue;
    return "metadata." + std::string(map) + " must map keys to strings; put the values in quotes";
  }
  for (const char* field : {"queue", "priorityClassName"}) {
    if (!isText(valueAt(given, spec(field)))) {
      return "spec." + std::string(field) + " must be a string; put it in quotes";
    }
  }
  return "";
}

Json podGroupWithoutQueue(const Context& context) {
  const Gang& gang = context.gang;
  const Json& given = valueAt(context.options, Path() / templateOption);
  Json group = {{"apiVersion", apiVersion}, {"kind", "PodGroup"}, {"metadata", {{"name", gang.group}}}};
  for (const Path& path : {Path("/metadata/labels"), Path("/metadata/annotations"), Path("/spec")}) {
    if (const Json& value = valueAt(given, path); !value.is_null()) group[path] = value;
  }
  addTopology(group["spec"], context, countsRoles(gang));
  setMinimums(group["spec"], context);
  addOwnKeys(group, gang);
  return group;
}

Json podGroupFor(const Context& context) {
  const Gang& gang = context.gang;
  Json group = podGroupWithoutQueue(context);
  for (const auto& [field, wanted] :
       {std::pair{"queue", gang.queue}, {"priorityClassName", gang.priorityClass}}) {
    const std::string fixed = textAt(group, spec(field));
    if (wanted.empty() || fixed == wanted) continue;
    if (fixed.empty()) {
      group[spec(field)] = wanted;
    } else {
      context.warn(("the PodGroup template's " + std::string(field) + " ")
                       .append(fixed)
                       .append(" beats ")
                       .append(wanted));
    }
  }
  context.reportQueue(textAt(group, spec("queue")));
  return group;
}

/// Null if Volcano's controller makes it, or if the user's was not seen.
Json expectedGroup(const Context& context) {
  if (context.gang.userGroup) return context.gang.userGroup->object;
  return leavesGroupToController(context.gang) ? Json() : podGroupWithoutQueue(context);
}

/// For later pods, `minResources` does the work, and gangline does not check the sum of a user's.
bool setsRoomAside(const Gang& gang, const UserGroup& group) {
  return gang.minMember() < gang.members() && gang.lifetime != Lifetime::recurring &&
         valueAt(group.object, spec("minMember")) == gang.minMember() &&
         !valueAt(group.object, spec("minResources")).empty();
}

Guarantee guaranteeOfControllersGroup(const Gang& gang) {
  // For other workloads than its own Job, Volcano makes a PodGroup for each owner of pods.
  if (!gang.hasOwnGroup && gang.kind != "CronJob") {
    return {Level::none,
            "its runs would share one PodGroup, so they get none; the webhook gives each run of an "
            "unrendered one its own"};
  }
  const std::string first = std::to_string(gang.minMember());
  if (gang.minMember() < gang.members()) {
    return {Level::none,
            "Volcano waits for the first " + first + " pods, and sets nothing aside for the later ones"};
  }
  return {Level::whole, "Volcano binds no pod until " + first + " fit; its controller makes " +
                            (gang.hasOwnGroup ? "the PodGroup" : "a PodGroup for each run")};
}

class Volcano : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {
        .schedulerName = "volcano",
        .queueFields = {annotation(queueKey), label("volcano.sh/queue-name")},  // The second is KubeRay's.
        .priorityClassFields = {spec("priorityClassName")},
        .groupFields = {annotation(groupKey)},
        .groupApiGroup = apiGroup,
        .groupKind = "PodGroup",
        .groupVersions = {"v1beta1"},
        .features = {"topology", "replicas", "queued"}};
  }

  [[nodiscard]] std::vector<Option> options() const override {
    return {{templateOption, Option::Type::file}, {configOption}};
  }

  void checkOptions(const Json& options) const override {
    const std::string config = options.value(configOption, "a/a");
    if (const auto slash = config.find('/'); slash == std::string::npos ||
                                             !gangline::isDnsLabel(config.substr(0, slash)) ||
                                             !gangline::isDnsSubdomain(config.substr(slash + 1))) {
      throw Refusal("must be the NAMESPACE/NAME of a ConfigMap", configOption);
    }
    if (!options.contains(templateOption)) return;
    if (const std::string fault = faultOfTemplate(options[templateOption]); !fault.empty()) {
      throw Refusal(fault, templateOption);
    }
  }

  void check(const Context& context) const override {
    const Gang& gang = context.gang;
    settleQueue(context, gang.userGroup ? "default" : "");
    const TopologyPlan topology(context, whyNotInVolcano);
    topology.warn(context);
    if (!std::ranges::all_of(topology.all(), &Constraint::isRequired)) {
      context.warn(
          "a preferred topology has no level in Volcano, which keeps the pods as close together as it can");
    }
    if ((gang.userGroup || leavesGroupToController(gang)) && context.options.contains(templateOption)) {
      context.warn(
          "the PodGroup template is not used, since gangline does not write this workload's PodGroup");
    }
  }

  /// Without an open queue, either the PodGroup is refused or its pods wait with no event.
  void inspect(const Context& context, const Cluster& cluster) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup && gang.userGroup->object.is_null()) return;
    inspectTopology(context, expectedGroup(context), cluster);
    const std::string name = queueOf(gang, cluster);
    const Lookup queue = gang.queue.empty() && name == "default"
                             ? cluster.find({apiGroup, "Queue", name})
                             : requireQueue(cluster, apiGroup, name, gang.howToSet("queue"));
    if (queue.isMissing()) {
      context.warn("there is no Queue default, which Volcano makes when it starts; check that it is running");
    }
    if (const std::string closure = closureOf(queue.object); !closure.empty()) {
      throw Refusal("the Queue " + name + " is " + closure + "; have it opened, or choose another with " +
                    gang.howToSet("queue"));
    }
  }

  void decorate(const Context& context, const Role& role, const Editor& pods) const override {
    const Gang& gang = context.gang;
    handOver(gang, pods);
    if (gang.hasOwnGroup) return;
    if (leavesGroupToController(gang)) {
      pods.set(annotation(groupKey), nullptr);
      if (!gang.queue.empty()) pods.set(annotation(queueKey), gang.queue);
      return;
    }
    pods.set(annotation(groupKey), gang.group);
    // The user's PodGroup may count tasks by other names.
    if (!gang.userGroup) pods.set(annotation(taskKey), role.name);
    labelSubGroups(context, role, pods);
  }

  void decorateWorkload(const Context& context, const Editor& workload) const override {
    if (context.gang.kind != "CronJob" || !leavesGroupToController(context.gang)) return;
    workload.set(annotation("scheduling.volcano.sh/group-min-member"),
                 std::to_string(std::max(context.gang.minMember(), 1)));
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    if (context.gang.userGroup || leavesGroupToController(context.gang)) return {};
    return std::vector<Json>(1, podGroupFor(context));
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    const Gang& gang = context.gang;
    if (leavesGroupToController(gang)) return guaranteeOfControllersGroup(gang);
    if (gang.userGroup && setsRoomAside(gang, *gang.userGroup)) {
      return {Level::quota, "your PodGroup " + gang.group +
                                " sets its minResources aside for the later pods; their sum is unchecked"};
    }
    if (gang.userGroup) return guaranteeOfUserGroup(gang, *gang.userGroup);
    if (gang.minMember() < gang.members()) {
      if (!reservesResources(gang)) {
        return {Level::none,
                std::string(gang.suspended ? "it is suspended" : "the pods request no resources") +
                    ", so Volcano sets nothing aside for the later pods"};
      }
      return {Level::quota,
              "Volcano admits the first pods only when the queue has room for all, but holds no nodes for "
              "the later ones"};
    }
    if (gang.replicaCount) {
      const std::string pods = std::to_string(gang.members());
      return {Level::whole, hasTemplatesSubGroups(context)
                                ? "Volcano binds no pod until all replicas fit"
                                : "Volcano binds no pod of a replica until its " + pods + " fit"};
    }
    std::string reason = "Volcano binds no pod until " + std::to_string(gang.minMember()) + " fit";
    if (gang.lifetime == Lifetime::service) {
      reason += "; while those run, a rollout's new pods are bound one by one";
    }
    return {Level::whole, reason};
  }

  [[nodiscard]] Survey survey(const Context& context, const ClusterView& cluster) const override {
    Survey survey = surveyOf(context.gang, cluster);
    // `fit` knows only the topology that it has told the plugin of.
    if (std::ssize(hardTopologiesOf(expectedGroup(context))) >
        std::ranges::count(context.gang.topology, true, &Constraint::isRequired)) {
      survey.skippedRules.emplace_back("the networkTopology of its PodGroup");
    }
    return survey;
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    return diagnosisOf(traits(), context.gang, evidence, cluster);
  }
};

}  // namespace

GANGLINE_PLUGIN(Volcano)
