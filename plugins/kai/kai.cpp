// KAI Scheduler binds the pods that name a PodGroup once `minMember` of them fit.

#include <gangline/sdk.hpp>
#include <gangline/sdk/pod_group.hpp>

#include "group_keys.hpp"
#include "status.hpp"
#include "topology.hpp"

namespace {

using namespace kai;

constexpr const char* groupKey = "pod-group-name";
constexpr const char* queueKey = "kai.scheduler/queue";

class Kai : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.schedulerName = "kai-scheduler",
            .queueFields = {label(queueKey)},
            .priorityClassFields = {label("priorityClassName"), spec("priorityClassName")},
            .groupFields = {annotation(groupKey)},
            .groupApiGroup = apiGroup,
            .groupKind = "PodGroup",
            .groupVersions = {"v2alpha2"},
            .features = {"topology", "queued"}};
  }

  void check(const Context& context) const override {
    if (!gangline::isLabelValue(context.gang.queue)) {
      throw Refusal("\"" + context.gang.queue +
                    "\" is not a valid queue; use at most 63 lower-case letters, digits, `-` and `.`");
    }
    settleQueue(context, context.gang.userGroup ? "default-queue" : queueOf(context.gang));
    TopologyPlan(context, whyNotInKai).warn(context);
  }

  void inspect(const Context& context, const Cluster& cluster) const override {
    const Gang& gang = context.gang;
    if (!gang.userGroup) requireQueue(cluster, apiGroup, queueOf(gang), gang.howToSet("queue"));
    inspectTopology(gang, cluster);
  }

  void decorate(const Context& context, const Role& role, const Editor& pods) const override {
    const Gang& gang = context.gang;
    handOver(gang, pods);
    pods.set(annotation(groupKey), gang.group);
    // Otherwise KAI's pod-grouper moves every pod that has an owner into a group of its own making.
    pods.set(annotation("kai.scheduler/skip-podgrouper"), "true");
    if (!gang.queue.empty()) pods.set(label(queueKey), gang.queue);
    labelSubGroups(context, role, pods);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup) return {};
    Json group = podGroupOf(gang);
    group[spec("queue")] = queueOf(gang);
    group[spec("priorityClassName")] = priorityClassOf(gang);
    addOwnKeys(group, gang);
    addTopology(group["spec"], context);
    return std::vector<Json>(1, group);
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    Guarantee given = guaranteeOfMinMember(context.gang, "KAI", /*countsRoles=*/true);
    if (given.level == Guarantee::Level::whole) {
      given.reason += "; it evicts a gang that stays below that for a minute";
    }
    return given;
  }

  /// KAI would evict the running pods if the minimum were raised to include pods that find no room.
  [[nodiscard]] Resizing resizing(const Context& /*context*/) const override {
    return {.raisesOnceBound = true};
  }

  [[nodiscard]] Survey survey(const Context& context, const ClusterView& cluster) const override {
    Gang gang = context.gang;
    gang.queue = queueOf(gang);
    return surveyOf(gang, cluster);
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    return diagnosisOf(traits(), context.gang, evidence, cluster);
  }
};

}  // namespace

GANGLINE_PLUGIN(Kai)
