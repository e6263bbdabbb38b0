// kube-batch, from which Volcano grew, binds the pods that name a PodGroup once `minMember` of them fit.

#include <gangline/sdk.hpp>
#include <gangline/sdk/pod_group.hpp>
#include <gangline/sdk/status.hpp>

namespace {

using namespace gangline::sdk;

constexpr const char* apiGroup = "scheduling.incubator.k8s.io";
constexpr const char* groupKey = "scheduling.k8s.io/group-name";

class KubeBatch : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.schedulerName = "kube-batch",
            .priorityClassFields = {spec("priorityClassName")},
            .groupFields = {annotation(groupKey)},
            .groupApiGroup = apiGroup,
            .groupKind = "PodGroup",
            .groupVersions = {"v1alpha1"}};
  }

  void check(const Context& context) const override { settleQueue(context, "default"); }

  void inspect(const Context& context, const Cluster& cluster) const override {
    const Gang& gang = context.gang;
    if (!gang.userGroup) requireQueue(cluster, apiGroup, gang.queue, gang.howToSet("queue"));
  }

  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    handOver(context.gang, pods);
    pods.set(annotation(groupKey), context.gang.group);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup) return {};
    Json group = podGroupOf(gang);
    if (!gang.queue.empty()) group[spec("queue")] = gang.queue;
    if (!gang.priorityClass.empty()) group[spec("priorityClassName")] = gang.priorityClass;
    return std::vector<Json>(1, group);
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    if (context.gang.claimsDevices()) return {Guarantee::Level::none, "kube-batch knows no resource claims"};
    return guaranteeOfMinMember(context.gang, "kube-batch");
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    Diagnosis diagnosis = sightPodGroup(traits(), context.gang, evidence, cluster).diagnosis;
    noteMissingQueue(diagnosis, cluster, apiGroup);
    return diagnosis;
  }
};

}  // namespace

GANGLINE_PLUGIN(KubeBatch)
