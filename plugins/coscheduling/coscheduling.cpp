// The Coscheduling plugin of kube-scheduler holds the pods that name a PodGroup until `minMember` of them
// have nodes.

#include <gangline/sdk.hpp>
#include <gangline/sdk/pod_group.hpp>
#include <gangline/sdk/status.hpp>

namespace {

using namespace gangline::sdk;

constexpr const char* groupKey = "scheduling.x-k8s.io/pod-group";
constexpr const char* timeoutOption = "scheduleTimeoutSeconds";

class Coscheduling : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.schedulerName = "scheduler-plugins-scheduler",  // As its chart installs it.
            .priorityClassFields = {spec("priorityClassName")},
            .groupFields = {label(groupKey)},
            .groupApiGroup = "scheduling.x-k8s.io",
            .groupKind = "PodGroup",
            .groupVersions = {"v1alpha1"},
            .hasQueues = false,
            .takesTimeout = true,
            .features = {"queued"}};
  }

  [[nodiscard]] std::vector<Option> options() const override {
    return {{timeoutOption, Option::Type::integer}};
  }

  void checkOptions(const Json& options) const override {
    if (options.value(timeoutOption, 1) < 1) throw Refusal("must be 1 or more", timeoutOption);
  }

  void check(const Context& context) const override {
    const Gang& gang = context.gang;
    if (!gangline::isLabelValue(gang.group)) {
      throw Refusal("\"" + gang.group +
                    "\" is not a valid group; use at most 63 letters, digits, `-`, `_` and `.`");
    }
    if (!gang.queue.empty()) context.warn("it has no queues, so " + gang.queue + " is not used");
  }

  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    handOver(context.gang, pods);
    pods.set(label(groupKey), context.gang.group);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup) return {};
    Json group = podGroupOf(gang);
    // minResources reserves nothing, but keeps a driver from starting on a cluster that is plainly too full.
    if (!gang.minResources.empty()) group[spec("minResources")] = gang.minResources;
    if (context.options.contains(timeoutOption)) group[spec(timeoutOption)] = context.options[timeoutOption];
    if (gang.timeoutSeconds) group[spec(timeoutOption)] = *gang.timeoutSeconds;
    return std::vector<Json>(1, group);
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    return guaranteeOfMinMember(context.gang, "Coscheduling");
  }

  /// A PodGroup's status is left aside: it mixes up namespaces, and may say Finished while pods run.
  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    Diagnosis diagnosis = sightPodGroup(traits(), context.gang, evidence, cluster).diagnosis;
    diagnosis.reserved.clear();  // Its minResources reserves nothing.
    return diagnosis;
  }
};

}  // namespace

GANGLINE_PLUGIN(Coscheduling)
