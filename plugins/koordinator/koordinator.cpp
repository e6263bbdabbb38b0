// Koordinator holds the pods that name a PodGroup until `minMember` of them have nodes. It also takes a gang
// from annotations alone, but such a gang keeps the size that its first pod gave it.

#include <string>

#include <gangline/sdk.hpp>
#include <gangline/sdk/own_keys.hpp>
#include <gangline/sdk/pod_group.hpp>
#include <gangline/sdk/status.hpp>

namespace {

using namespace gangline::sdk;
using Level = Guarantee::Level;

// The old API of scheduler-plugins, which is the one that Koordinator reads.
constexpr const char* apiGroup = "scheduling.sigs.k8s.io";
constexpr const char* groupKey = "pod-group.scheduling.sigs.k8s.io";
constexpr const char* quotaKey = "quota.scheduling.koordinator.sh/name";
constexpr const char* timeoutOption = "scheduleTimeoutSeconds";
constexpr const char* modeOption = "mode";

std::string gangKey(const std::string& name) { return "gang.scheduling.koordinator.sh/" + name; }

/// The user has defined the gang in the pods' own keys, so it has no PodGroup.
bool isInPodsKeys(const Gang& gang) { return gang.userGroup && valueOfPods(gang, label(groupKey)).empty(); }

Guarantee guaranteeOfPodsKeys(const Gang& gang) {
  std::string stated = valueOfPods(gang, label(std::string(groupKey) + "/min-available"));
  if (stated.empty()) stated = valueOfPods(gang, annotation(gangKey("min-available")));
  const std::string needed =
      std::to_string(gang.members() + gang.userGroup.value_or(UserGroup()).otherMembers);
  if (stated == needed && gang.minMember() == gang.members() && gang.lifetime != Lifetime::recurring) {
    return {Level::whole, "your gang " + gang.group + " has min-available " + stated};
  }
  return {Level::none, "your gang " + gang.group + " has " +
                           (stated.empty() ? "no min-available" : "min-available " + stated) +
                           ", and its pods need " + needed +
                           " at once; remove its keys, and gangline makes the group"};
}

/// Once the pods name a PodGroup, Koordinator reads these only there.
void carryOwnKeys(Json& group, const Gang& gang) {
  for (const char* name : {"groups", "match-policy", "network-topology-spec", "total-number"}) {
    const Path key = annotation(gangKey(name));
    if (const std::string value = statedValue(gang, key); !value.empty()) group[key] = value;
  }
  for (const auto& [name, instead] : {std::pair{"min-available", "gangline.dev/min-available"},
                                      {"waiting-time", "the option scheduleTimeoutSeconds"}}) {
    if (statedValue(gang, annotation(gangKey(name))).empty()) continue;
    throw Refusal(gangKey(name) + " counts only beside " + gangKey("name") + "; use " + instead);
  }
}

class Koordinator : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {
        .schedulerName = "koord-scheduler",
        .queueFields = {label(quotaKey)},
        .priorityClassFields = {spec("priorityClassName")},
        .groupFields = {label(groupKey), label(std::string(groupKey) + "/name"), annotation(gangKey("name"))},
        .groupApiGroup = apiGroup,
        .groupKind = "PodGroup",
        .groupVersions = {"v1alpha1"},
        .takesTimeout = true};
  }

  [[nodiscard]] std::vector<Option> options() const override {
    return {{timeoutOption, Option::Type::integer},
            {modeOption, Option::Type::string, {"Strict", "NonStrict"}, gangKey("mode")}};
  }

  void checkOptions(const Json& options) const override {
    if (options.value(timeoutOption, 1) < 1) throw Refusal("must be 1 or more", timeoutOption);
  }

  void check(const Context& context) const override {
    const std::string& queue = context.gang.queue;
    if (gangline::isLabelValue(queue)) return;
    throw Refusal("\"" + queue +
                  "\" is not a valid ElasticQuota; use at most 63 letters, digits, `-` and `.`");
  }

  /// Koordinator charges pods whose quota does not exist to its default one, and says nothing.
  void inspect(const Context& context, const Cluster& cluster) const override {
    const Gang& gang = context.gang;
    if (gang.queue.empty()) return;
    const Lookup quotas = cluster.all(apiGroup, "ElasticQuota");
    const auto isIt = [&](const Json& quota) { return textAt(quota, Path("/metadata/name")) == gang.queue; };
    if (!quotas.object.is_array() || std::ranges::any_of(quotas.object, isIt)) return;
    throw Refusal("there is no ElasticQuota " + gang.queue + "; create it, or choose another with " +
                  gang.howToSet("queue"));
  }

  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    const Gang& gang = context.gang;
    handOver(gang, pods);
    if (!gang.queue.empty()) pods.set(label(quotaKey), gang.queue);
    if (!isInPodsKeys(gang)) pods.set(label(groupKey), gang.group);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup) return {};
    Json group = podGroupOf(gang);
    // By default a gang that has once been placed lets all later pods through, also after a restart.
    group[annotation(gangKey("match-policy"))] = "waiting-and-running";
    if (context.options.contains(modeOption))
      group[annotation(gangKey("mode"))] = context.options[modeOption];
    if (context.options.contains(timeoutOption)) group[spec(timeoutOption)] = context.options[timeoutOption];
    if (gang.timeoutSeconds) group[spec(timeoutOption)] = *gang.timeoutSeconds;
    carryOwnKeys(group, gang);
    return std::vector<Json>(1, group);
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    const Gang& gang = context.gang;
    return isInPodsKeys(gang) ? guaranteeOfPodsKeys(gang) : guaranteeOfMinMember(gang, "Koordinator");
  }

  [[nodiscard]] Survey survey(const Context& context, const ClusterView& /*cluster*/) const override {
    Survey survey;
    // What a quota may use is worked out in the scheduler, from what all others ask for.
    (context.gang.queue.empty() ? survey.unevaluated : survey.skippedRules)
        .emplace_back("Koordinator's ElasticQuotas");
    if (!statedValue(context.gang, annotation(gangKey("network-topology-spec"))).empty()) {
      survey.skippedRules.push_back(gangKey("network-topology-spec"));
    }
    return survey;
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    if (isInPodsKeys(context.gang)) return {};
    return sightPodGroup(traits(), context.gang, evidence, cluster).diagnosis;
  }
};

}  // namespace

GANGLINE_PLUGIN(Koordinator)
