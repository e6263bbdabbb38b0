#pragma once

// For a scheduler that answers `gangline fit` and `status`: derive from Observer as well.
// sdk.hpp leaves this out, so that its names cannot clash with those of a plugin that does not want them.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gangline/sdk/steps.hpp"

namespace gangline::sdk {

/// A Cluster that can also list events.
class ClusterView : public Cluster {
 public:
  using Cluster::Cluster;

  /// The object's events, in the form of `Evidence::events`.
  [[nodiscard]] Lookup eventsOf(const Reference& object) const {
    return ask("events", "needsEvents", object.toJson());
  }
};

/// A limit on what a queue's pods may ask for together. Amounts are Kubernetes resource maps.
struct Quota {
  /// A workload that is charged to the quota.
  struct User {
    std::string name;             ///< `NAMESPACE/NAME`, with the name of the workload or of its group.
    std::vector<Json> used = {};  ///< Resource maps whose sum it is charged, if that is known.
    bool isPreemptible = false;   ///< The scheduler would evict it to admit the gang.
  };

  std::string name;  ///< Such as `Queue team`.
  Json limit = {};   ///< A resource that is not named here is unlimited.
  Json used = {};
  /// What each admitted gang may come to use. If the sum exceeds `used`, the sum counts instead.
  std::vector<Json> promised = {};
  bool withinNodes = false;      ///< What all nodes have together is a limit too.
  std::string whyNotFinal = {};  ///< Why a gang may start although it is over the limit.

  /// Quotas with the same `oneOf` are alternatives: each role is charged to the first quota that suits it.
  std::string oneOf = {};
  // A role that is charged to this quota gets its node selector and tolerations, and must tolerate its
  // taints.
  Json nodeSelector = {};
  Json tolerations = {};
  Json taints = {};

  std::vector<User> users = {};  ///< In the order in which the scheduler would preempt them.
};

/// The scheduler's limits that a gang must pass before its pods are placed on nodes.
struct Survey {
  std::vector<Quota> quotas = {};
  /// What else could keep the gang out. Each is printed after "not evaluated:".
  std::vector<std::string> unevaluated = {};
  bool chargesSpares = false;  ///< Nothing starts without quota for all `replicas`.
  /// Rules that the gang asks for and that were not evaluated. With any, the answer is never "fits".
  std::vector<std::string> skippedRules = {};
  /// Why the scheduler may take other pods off the nodes for the gang, apart from preemptible users.
  std::string whyMayEvict = {};
  /// What suggests that the scheduler is not installed. It is ignored if the scheduler has placed a pod.
  std::string whyNoSign = {};
  /// For a gang that waits in a queue whose order is known: the workloads before it, as `NAMESPACE/NAME`.
  std::optional<std::vector<std::string>> ahead = {};
};

/// The pods and events of a gang on a cluster, which gangline has already read for the plugin.
struct Evidence {
  /// The gang's oldest pod, and then for each role one waiting pod, one bound pod and one failed pod.
  std::vector<Json> pods;
  /// The events of all the gang's pods, newest last. Each has `type`, `reason`, `action` and `message`.
  std::vector<Json> events;
  int count = 0;  ///< How many pods it has that have neither failed nor been deleted.

  [[nodiscard]] static bool waits(const Json& pod) {
    return textAt(pod, spec("nodeName")).empty() && textAt(pod, Path("/status/phase")) != "Failed";
  }

  /// The pod to diagnose: a waiting pod if there is one, or else the last of `pods`. Null if there are no
  /// pods.
  [[nodiscard]] const Json& telling() const {
    static const Json none;
    if (const auto found = std::ranges::find_if(pods, waits); found != pods.end()) return *found;
    return pods.empty() ? none : pods.back();
  }
};

/// Why a gang is not whole, in the words that `status` uses for all schedulers.
struct Wait {
  enum class Cause {
    queueMissing,
    queueClosed,
    overQuota,
    noRoom,
    tooFewPods,
    groupMissing,
    gated,
    timedOut,
    unseen,  ///< No scheduler has looked at it.
    suspended,
    other,
    unknown,  ///< The objects that would give the cause could not be read.
    priorityClassMissing,
  };

  Cause cause;
  std::string message;
  std::string remedy = {};  ///< If empty, gangline gives its usual advice for the cause.
};

/// What the scheduler's own objects say of a gang. gangline counts the pods, and reads their conditions.
struct Diagnosis {
  struct Seats {
    std::optional<int> minimum = {};
    Json requests = {};  ///< What is reserved for each pod.
    int held = 0;        ///< How many pods already have a node held for them.
  };

  /// Why the gang waits. Used only while the gang is not whole, and then overrides gangline's own diagnosis.
  std::optional<Wait> wait = {};
  std::string queue = {};
  std::optional<int> minimum = {};  ///< How many pods the scheduler holds together.
  std::map<std::string, Seats> roles = {};
  std::vector<Json> reserved = {};  ///< Resource maps whose sum is reserved for the minimum.
  std::string unqueued = {};        ///< Why the pods bypass the scheduler's group or queue.
  std::string notHeld = {};         ///< Why the scheduler no longer holds the pods together.
  std::string preemption = {};      ///< That the gang was preempted, and by whom if that is known.
  /// For a scheduler that blames the nodes when its queue is full: the queue's `name`, `limit` and `used`.
  std::optional<Quota> quota = {};
};

/// Derive from this class to answer `fit` and `status`. As with `Decorator::inspect`, gangline calls a method
/// again whenever the method has asked the cluster for something new.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Returns the limits that apply to a planned or existing gang. Throws Refusal if no amount of room would
  /// let it start.
  [[nodiscard]] virtual Survey survey(const Context& context, const ClusterView& /*cluster*/) const {
    if (context.gang.queue.empty()) return {};
    return {.unevaluated = {"the queue " + context.gang.queue}};
  }

  [[nodiscard]] virtual Diagnosis diagnose(const Context& /*context*/, const Evidence& /*evidence*/,
                                           const ClusterView& /*cluster*/) const {
    return {};
  }

  /// For dispatch.hpp, which finds it by this name.
  void answerAsObserver(std::string_view operation, const Context& context, Json& request,
                        Json& answer) const {
    const ClusterView cluster(std::move(request.at("cluster")), answer);
    const Json result =
        operation == "survey"
            ? toJson(survey(context, cluster))
            : toJson(diagnose(context, {request.at("pods"), request.at("events"), request.at("podCount")},
                              cluster));
    answer.update(result);
  }

 private:
  static Json toJson(const Survey& given) {
    Json result = {{"unevaluated", given.unevaluated},
                   {"chargesSpares", given.chargesSpares},
                   {"skippedRules", given.skippedRules},
                   {"whyMayEvict", given.whyMayEvict},
                   {"whyNoSign", given.whyNoSign}};
    if (given.ahead) result["ahead"] = *given.ahead;
    for (const Quota& quota : given.quotas) {
      Json users = Json::array();
      for (const auto& [name, used, isPreemptible] : quota.users) {
        users.push_back({{"name", name}, {"used", used}, {"isPreemptible", isPreemptible}});
      }
      result["quotas"].push_back({{"name", quota.name},
                                  {"limit", quota.limit},
                                  {"used", quota.used},
                                  {"promised", quota.promised},
                                  {"withinNodes", quota.withinNodes},
                                  {"whyNotFinal", quota.whyNotFinal},
                                  {"oneOf", quota.oneOf},
                                  {"nodeSelector", quota.nodeSelector},
                                  {"tolerations", quota.tolerations},
                                  {"taints", quota.taints},
                                  {"users", users}});
    }
    return result;
  }

  static Json toJson(const Diagnosis& given) {
    constexpr std::array causeNames = {"queue-missing",
                                       "queue-closed",
                                       "over-quota",
                                       "no-room",
                                       "too-few-pods",
                                       "group-missing",
                                       "gated",
                                       "timed-out",
                                       "unseen",
                                       "suspended",
                                       "other",
                                       "unknown",
                                       "priority-class-missing"};
    const auto orNull = [](const std::optional<int>& count) { return count ? Json(*count) : Json(); };
    Json result = {{"queue", given.queue},       {"minimum", orNull(given.minimum)},
                   {"reserved", given.reserved}, {"unqueued", given.unqueued},
                   {"notHeld", given.notHeld},   {"preemption", given.preemption}};
    if (given.quota) {
      result["quota"] = {
          {"name", given.quota->name}, {"limit", given.quota->limit}, {"used", given.quota->used}};
    }
    if (given.wait) {
      result["wait"] = {{"cause", causeNames.at(static_cast<std::size_t>(given.wait->cause))},
                        {"message", given.wait->message},
                        {"remedy", given.wait->remedy}};
    }
    for (const auto& [role, seats] : given.roles) {
      result["roles"][role] = {
          {"minimum", orNull(seats.minimum)}, {"requests", seats.requests}, {"held", seats.held}};
    }
    return result;
  }
};

/// The whole number from 0 to 100,000 at `path`, if there is one.
inline std::optional<int> countAt(const Json& object, const Path& path) {
  const Json& value = valueAt(object, path);
  return value.is_number_integer() && value >= 0 && value <= 100'000 ? std::optional(value.get<int>())
                                                                     : std::nullopt;
}

/// The elements at `path`; none if there is anything but a list.
inline const Json& listAt(const Json& object, const Path& path) {
  static const Json none = Json::array();
  const Json& value = valueAt(object, path);
  return value.is_array() ? value : none;
}
const Json& listAt(Json&& object, const Path& path) = delete;

inline bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases,
                             [&](std::string_view one) { return text.find(one) != std::string_view::npos; });
}

/// `NAMESPACE/NAME` of the workload that a scheduler's object stands for, or else of the object itself.
inline std::string workloadNameOf(const Json& group) {
  std::string name = textAt(group, label("gangline.dev/gang"));
  const Json& owner = valueAt(group, Path("/metadata/ownerReferences/[controller=true]"));
  if (name.empty()) name = textAt(owner, Path("/name"));
  if (name.empty()) name = textAt(group, Path("/metadata/name"));
  return textAt(group, Path("/metadata/namespace")) + "/" + name;
}

/// The message of the newest event with that reason; empty if there is none.
inline std::string latestMessageIn(const Json& events, std::string_view reason) {
  std::string message;
  for (const Json& event : events) {
    if (textAt(event, Path("/reason")) == reason) message = textAt(event, Path("/message"));
  }
  return message;
}

/// The PodGroup that a gang's pods name, and a diagnosis from the fields that all schedulers' PodGroups
/// share.
struct PodGroupSighting {
  std::string name;
  Json object;  ///< Null unless found.
  Diagnosis diagnosis;
};

inline PodGroupSighting sightPodGroup(const Traits& traits, const Gang& gang, const Evidence& evidence,
                                      const Cluster& cluster) {
  PodGroupSighting group{gang.group, {}, {}};
  for (const Json& pod : evidence.pods) {
    const std::string named = textAt(pod, traits.groupFields.front());
    if (&pod == &evidence.telling() && !named.empty()) group.name = named;
    if (!named.empty()) continue;
    group.diagnosis.unqueued = "the pod " + textAt(pod, Path("/metadata/name")) +
                               " does not name its PodGroup in " + traits.groupFields.front().back();
  }
  Lookup found = cluster.find({traits.groupApiGroup, traits.groupKind, group.name});
  if (found.isMissing()) {
    group.diagnosis.wait = {Wait::Cause::groupMissing, "there is no PodGroup " + group.name};
  }
  group.object = std::move(found.object);
  group.diagnosis.minimum = countAt(group.object, spec("minMember"));
  group.diagnosis.queue = textAt(group.object, spec("queue"));
  if (const Json& total = valueAt(group.object, spec("minResources")); total.is_object()) {
    group.diagnosis.reserved.push_back(total);
  }
  return group;
}

/// For a scheduler whose queues are objects of the kind Queue. If the gang's Queue is missing, that replaces
/// any other cause in `diagnosis`.
inline void noteMissingQueue(Diagnosis& diagnosis, const Cluster& cluster, const std::string& apiGroup) {
  if (diagnosis.queue.empty() || !cluster.find({apiGroup, "Queue", diagnosis.queue}).isMissing()) return;
  diagnosis.wait = {Wait::Cause::queueMissing, "there is no Queue " + diagnosis.queue};
}

}  // namespace gangline::sdk
