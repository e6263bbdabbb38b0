// YuniKorn has no group object. It reads the gang from the first pod that it sees, and holds nodes for it
// with placeholder pods.

#include <optional>
#include <string>

#include <gangline/sdk.hpp>
#include <gangline/sdk/own_keys.hpp>
#include <gangline/sdk/pod_group.hpp>

#include "status.hpp"
#include "task_groups.hpp"

namespace {

using namespace yunikorn;
using Level = Guarantee::Level;

constexpr const char* queueKey = "yunikorn.apache.org/queue";
constexpr const char* parametersKey = "yunikorn.apache.org/schedulingPolicyParameters";
constexpr const char* styleOption = "gangSchedulingStyle";
constexpr const char* timeoutOption = "placeholderTimeoutInSeconds";

constexpr int usualTimeout = 900;
constexpr int tenYears = 10 * 365 * 24 * 60 * 60;

/// The annotation's text: `key=value`, with spaces between.
struct Parameters {
  std::string text;

  [[nodiscard]] std::string valueOf(const std::string& key) const {
    const auto start = (" " + text).find(" " + key + "=");
    if (start == std::string::npos) return "";
    const std::string rest = text.substr(start + key.size() + 1);
    return rest.substr(0, rest.find(' '));
  }
  void setDefault(const std::string& key, const std::string& value) {
    if (valueOf(key).empty()) text += (text.empty() ? "" : " ") + key + "=" + value;
  }
  [[nodiscard]] bool isHard() const { return valueOf(styleOption) == "Hard"; }
  [[nodiscard]] bool timesOut() const { return valueOf(timeoutOption) != std::to_string(tenYears); }
};

/// The default style is Hard, because with YuniKorn's own default a gang that has waited long enough is
/// placed pod by pod. A service does not time out: its controller would replace the failed pods at once, and
/// YuniKorn never schedules pods that join a failed application. A pool does not time out either, because the
/// failed pods would spend its failure budget.
///
/// Parameters that the manifest states are kept.
Parameters parametersOf(const Context& context) {
  const Gang& gang = context.gang;
  const bool isKept = gang.lifetime == Lifetime::service || (gang.elastic && gang.separatePods);
  const int timeout = context.options.value(timeoutOption, isKept ? tenYears : usualTimeout);
  Parameters parameters{valueOfPods(gang, annotation(parametersKey))};
  parameters.setDefault(timeoutOption, std::to_string(timeout));
  parameters.setDefault(styleOption, context.options.value(styleOption, "Hard"));
  return parameters;
}

bool hasTaskGroups(const Gang& gang) { return !gang.valuesOf(annotation(taskGroupsKey)).rbegin()->empty(); }

/// Why gangline writes no task groups for this gang, if it does not.
std::optional<std::string> whyNoTaskGroups(const Gang& gang) {
  if (gang.members() == 0) return "it needs no pods";
  if (!gang.userGroup) return std::nullopt;
  if (hasTaskGroups(gang)) return "the task groups are your own, so their sizes are unchecked";
  if (gang.userGroup->otherMembers > 0) {
    return "other workloads have the application id " + gang.group +
           ", and only the first pod's task groups count";
  }
  // The application id's first 28 characters go into the placeholders' names.
  if (!gangline::isLabelValue(gang.group) ||
      !gangline::isDnsSubdomain("tg-" + gang.group.substr(0, 28) + "-x")) {
    return "placeholders cannot be named after the application id " + gang.group +
           "; remove it, or use lower-case letters, digits and `-`";
  }
  return std::nullopt;
}

class YuniKorn : public Scheduler, public Observer {
 public:
  [[nodiscard]] Traits traits() const override {
    return {
        .schedulerName = "yunikorn",
        .queueFields = {label(queueKey), annotation(queueKey), label("queue")},
        .priorityClassFields = {spec("priorityClassName")},
        .groupFields = {label(idKey), annotation(idKey), label("applicationId"), label("spark-app-selector")},
        .usesPlaceholders = true};
  }

  [[nodiscard]] std::vector<Option> options() const override {
    return {{styleOption, Option::Type::string, {"Hard", "Soft"}}, {timeoutOption, Option::Type::integer}};
  }

  void checkOptions(const Json& options) const override {
    if (options.value(timeoutOption, 1) < 1) throw Refusal("must be 1 or more", timeoutOption);
  }

  void check(const Context& context) const override {
    const Gang& gang = context.gang;
    if (!gangline::isLabelValue(gang.queue)) {
      throw Refusal("\"" + gang.queue +
                    "\" is not a valid queue; it goes into a label, so use at most 63 letters, digits, `-`, "
                    "`_` and `.`");
    }
    if (gang.namespaceName.empty() && !gang.userGroup) {
      context.warn(
          "it has no namespace, and application ids are cluster-wide, so its copies in several namespaces "
          "would be one gang; pass -n NAMESPACE");
    }
    if (gang.schedulerName != "yunikorn") {
      context.warn("a released YuniKorn takes only pods whose schedulerName is yunikorn");
    }
    if (whyNoTaskGroups(gang)) return;
    // Beside an application id they are those that gangline wrote for the stored workload.
    if (hasTaskGroups(gang) && gang.valuesOf(label(idKey)).contains("")) {
      const std::string lost =
          std::string(taskGroupsKey) + " would be replaced; remove it, or add an application id to keep it";
      if (!gang.served) throw Refusal(lost);
      context.warn(lost);
    }
    const Parameters parameters = parametersOf(context);
    if (gang.lifetime == Lifetime::service && parameters.timesOut() && parameters.isHard()) {
      context.warn(
          "once the placeholders time out, the pods that replace the failed ones wait for ever; leave " +
          std::string(timeoutOption) + " unset for a " + gang.kind);
    }
  }

  void decorate(const Context& context, const Role& role, const Editor& pods) const override {
    const Gang& gang = context.gang;
    handOver(gang, pods);
    pods.set(gangline::isLabelValue(gang.group) ? label(idKey) : annotation(idKey), gang.group);
    // YuniKorn's admission controller would add this copy, which would then pass for the user's own id.
    if (gang.served) pods.set(label("applicationId"), gang.group);
    if (!gang.queue.empty()) pods.set(label(queueKey), gang.queue);
    if (whyNoTaskGroups(gang)) return;

    // Any pod may be the first that YuniKorn sees.
    pods.set(annotation(taskGroupsKey), taskGroupsOf(gang).dump());
    pods.set(annotation(parametersKey), parametersOf(context).text);
    pods.set(annotation(taskGroupKey), role.minAvailable > 0 ? Json(role.name) : Json());
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    const Gang& gang = context.gang;
    if (auto reason = whyNoTaskGroups(gang)) return {Level::none, std::move(*reason)};
    if (gang.lifetime == Lifetime::recurring) {
      return {Level::none,
              "all runs have one application id, so a run that starts before the last has been over for 30 "
              "seconds is placed pod by pod"};
    }
    if (gang.claimsDevices()) {
      return {Level::none,
              "YuniKorn's placeholders hold no devices, so some pods may get theirs and others none"};
    }
    if (!parametersOf(context).isHard()) {
      return {Level::none,
              "with the Soft style, YuniKorn places the pods one by one once the placeholders time out; use "
              "Hard"};
    }
    std::string reason =
        "YuniKorn starts no pod until placeholders hold nodes for " + std::to_string(gang.members());
    if (parametersOf(context).timesOut()) reason += ", and fails the pods if that times out";
    if (gang.lifetime == Lifetime::service) reason += "; a rollout's new pods are placed one by one";
    if (gang.lifetime == Lifetime::once && gang.minMember() < gang.members()) {
      reason += "; later pods must come by then too";
    }
    if (gang.mayRestart && !gang.served) reason += "; a restart within 30 seconds is placed pod by pod";
    return {Level::whole, reason};
  }

  [[nodiscard]] Resizing resizing(const Context& /*context*/) const override {
    return {.growth = Resizing::Growth::join,
            .guarantee = {Level::none, "YuniKorn reserves only once, so further pods are placed one by one"}};
  }

  /// An empty application lingers for 30 seconds, and pods that join it get no placeholders.
  [[nodiscard]] Suspension suspension(const Context& context) const override {
    return {.memorySeconds = context.gang.lifetime == Lifetime::recurring ? 0 : 40};
  }

  [[nodiscard]] Survey survey(const Context& /*context*/, const ClusterView& cluster) const override {
    return surveyOf(cluster);
  }

  [[nodiscard]] Diagnosis diagnose(const Context& context, const Evidence& evidence,
                                   const ClusterView& cluster) const override {
    return diagnosisOf(context.gang, evidence, cluster);
  }
};

}  // namespace

GANGLINE_PLUGIN(YuniKorn)
