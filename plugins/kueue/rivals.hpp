#pragma once

// The other Workloads of a ClusterQueue: those that hold its quota, and those that wait ahead of a gang.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <gangline/sdk/status.hpp>

#include "mode.hpp"

namespace kueue {

inline constexpr const char* uidKey = "kueue.x-k8s.io/job-uid";
inline constexpr const char* priorityClassKey = "kueue.x-k8s.io/priority-class";

inline const Json& conditionOf(const Json& object, const std::string& type) {
  return valueAt(object, Path("/status/conditions/[type=" + type + "]"));
}
inline bool isTrue(const Json& condition) { return textAt(condition, Path("/status")) == "True"; }
inline std::string reasonOf(const Json& condition) { return textAt(condition, Path("/reason")); }
inline std::string messageOf(const Json& condition) { return textAt(condition, Path("/message")); }

inline std::int64_t priorityAt(const Json& object, const Path& path) {
  const Json& value = valueAt(object, path);
  return value.is_number_integer() ? value.get<std::int32_t>() : 0;
}

/// The priority that Kueue will give the gang's Workload. Empty if its class was not seen.
inline std::optional<std::int64_t> expectedPriorityOf(const Gang& gang, const ClusterView& cluster) {
  const auto valueOf = [&](const Reference& priorityClass) {
    const Json found = cluster.find(priorityClass).object;
    return found.is_null() ? std::nullopt : std::optional(priorityAt(found, Path("/value")));
  };
  std::string name = textAt(gang.workload, label(priorityClassKey));
  if (name.empty()) name = gang.priorityClass;
  if (!name.empty()) return valueOf({apiGroup, "WorkloadPriorityClass", name});
  for (const Role& role : gang.roles) {
    name = textAt(role.pod, spec("priorityClassName"));
    if (!name.empty()) return valueOf({"scheduling.k8s.io", "PriorityClass", name});
  }
  const Json classes = cluster.all("scheduling.k8s.io", "PriorityClass").object;
  if (classes.is_null()) return std::nullopt;
  for (const Json& one : classes) {
    if (valueAt(one, Path("/globalDefault")) == true) return priorityAt(one, Path("/value"));
  }
  return 0;
}

inline bool isWorkloadOf(const Json& workload, const Gang& gang) {
  const std::string uid = textAt(gang.workload, Path("/metadata/uid"));
  return textAt(workload, Path("/metadata/namespace")) == gang.namespaceName &&
         (textAt(workload, Path("/metadata/name")) == gang.group ||
          (!uid.empty() && textAt(workload, label(uidKey)) == uid));
}

/// Kueue takes the highest priority first, and then the oldest. Some evictions put a Workload last again.
inline std::pair<std::int64_t, std::string> queueingKeyOf(const Json& workload) {
  const Json& evicted = conditionOf(workload, "Evicted");
  const bool isRequeued =
      isTrue(evicted) && mentions(reasonOf(evicted), {"PodsReadyTimeout", "AdmissionCheck"});
  return {-priorityAt(workload, spec("priority")),
          isRequeued ? textAt(evicted, Path("/lastTransitionTime"))
                     : textAt(workload, Path("/metadata/creationTimestamp"))};
}

/// The names of the Workloads in `pending` that come before the gang's. Empty if the gang's is not there.
inline std::optional<std::vector<std::string>> namesAhead(std::vector<Json> pending, const Gang& gang) {
  std::ranges::stable_sort(pending, {}, queueingKeyOf);
  std::vector<std::string> names;
  for (const Json& workload : pending) {
    if (isWorkloadOf(workload, gang)) return names;
    names.push_back(workloadNameOf(workload));
  }
  return std::nullopt;
}

struct Rivals {
  std::vector<Json> admitted = {};  ///< In the order in which Kueue preempts.
  std::optional<std::vector<std::string>> ahead = {};
  /// The gang preempts Workloads below this priority. Empty if it preempts none, or if that is not known.
  std::optional<std::int64_t> priority = {};

  static Rivals of(const Gang& gang, const Json& queue, bool mayPreempt, const ClusterView& cluster) {
    Rivals rivals;
    const Json workloads = cluster.all(apiGroup, "Workload").object;
    const Json localQueues = cluster.all(apiGroup, "LocalQueue").object;
    if (workloads.is_null()) return rivals;
    const std::string name = textAt(queue, Path("/metadata/name"));
    std::set<std::pair<std::string, std::string>> feeders;
    for (const Json& local : localQueues) {
      if (textAt(local, spec("clusterQueue")) != name) continue;
      feeders.emplace(textAt(local, Path("/metadata/namespace")), textAt(local, Path("/metadata/name")));
    }

    std::vector<Json> pending;
    for (const Json& workload : workloads) {
      if (isTrue(conditionOf(workload, "Finished"))) continue;
      if (isTrue(conditionOf(workload, "QuotaReserved"))) {
        if (textAt(workload, Path("/status/admission/clusterQueue")) == name)
          rivals.admitted.push_back(workload);
      } else if (valueAt(workload, spec("active")) != false &&
                 feeders.contains(
                     {textAt(workload, Path("/metadata/namespace")), textAt(workload, spec("queueName"))})) {
        pending.push_back(workload);
      }
    }
    std::ranges::stable_sort(rivals.admitted, std::greater(), preemptionKeyOf);
    // Fair sharing orders by past usage, which the Workloads do not show.
    if (textAt(queue, Path("/spec/admissionScope/admissionMode")) != "UsageBasedAdmissionFairSharing") {
      rivals.ahead = namesAhead(std::move(pending), gang);
    }
    if (mayPreempt) rivals.priority = expectedPriorityOf(gang, cluster);
    return rivals;
  }

  /// A new Workload is the newest, so under either policy it preempts only lower priorities.
  [[nodiscard]] std::vector<Quota::User> usersOf(const std::string& flavor) const {
    std::vector<Quota::User> users;
    for (const Json& workload : admitted) {
      Quota::User user{.name = workloadNameOf(workload),
                       .isPreemptible = priority && priorityAt(workload, spec("priority")) < *priority};
      for (const Json& podSet : listAt(workload, Path("/status/admission/podSetAssignments"))) {
        Json share;
        for (const auto& resource : valueAt(podSet, Path("/resourceUsage")).items()) {
          if (textAt(podSet, Path("/flavors") / resource.key()) == flavor)
            share[resource.key()] = resource.value();
        }
        if (!share.is_null()) user.used.push_back(std::move(share));
      }
      if (!user.used.empty()) users.push_back(std::move(user));
    }
    return users;
  }

 private:
  /// Kueue first takes what is already being evicted, then the lowest priority, and then the latest admitted.
  static std::tuple<bool, std::int64_t, std::string> preemptionKeyOf(const Json& workload) {
    return {isTrue(conditionOf(workload, "Evicted")), -priorityAt(workload, spec("priority")),
            textAt(conditionOf(workload, "QuotaReserved"), Path("/lastTransitionTime"))};
  }
};

}  // namespace kueue
