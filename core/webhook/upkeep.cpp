#include "webhook/upkeep.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/differences.hpp"
#include "reconcile/marks.hpp"
#include "webhook/provision.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;

Duration probationLeft(const Presence& presence, const WebhookOptions& options) {
  constexpr int graces = 10;
  return presence.expiredAt ? timeUntil(*presence.expiredAt + graces * options.grace) : Duration();
}

/// Labels, annotations and gates are all that can change in a stored pod.
Json ungatingPatch(const Json& latest, const Json& read, const Json& ruled) {
  if (!isGated(latest)) return nullptr;
  Json patch;
  for (const auto& change : differences(read, ruled)) {
    if (!change.path.isLabel() && !change.path.isAnnotation()) continue;
    assign(patch, change.path, change.after != nullptr ? *change.after : Json());
  }
  Json ungated = latest;
  setGate(ungated, false);
  assign(patch, {"spec", "schedulingGates"}, listAt(ungated, {"spec", "schedulingGates"}));
  return patch;
}

class Upkeep {
 public:
  Upkeep(const GroupKey& group, Office& office, const ClusterContext& cluster)
      : group_(group), office_(office), cluster_(cluster), presence_(office.muster.presenceOf(group)) {}

  NextTurn run() {
    if (presence_.newestPod.empty()) return letGo();
    if (presence_.gatedPods.empty()) return keepTrue();
    NextTurn next{office_.options.listEvery};
    for (const auto& name : presence_.gatedPods) {
      const auto pod = fetchPod(name);
      if (pod && isGated(*pod) && !openGate(*pod)) next.isWaiting = true;
    }
    return next;
  }

 private:
  [[nodiscard]] std::optional<Json> fetchPod(const std::string& name) const {
    auto pod = cluster_.client.get({"", "Pod", group_.namespaceName, name});
    if (!pod || podHasEnded(*pod) || isTerminating(*pod) || GroupKey::of(*pod) != group_) return std::nullopt;
    erase(*pod, FieldPath{"metadata", "managedFields"});
    return pod;
  }

  /// Never less than the truth, though the server's clock is known only to the second.
  [[nodiscard]] Duration timeLeft(Timestamp since, Duration span) const {
    return std::clamp<Duration>(since + 1s + span - cluster_.client.now(), 0s, span + 1s);
  }

  [[nodiscard]] int countPods() const {
    int pods = 0;
    for (const auto& [name, role] : presence_.roles) pods += role.pods;
    return pods;
  }

  NextTurn letGo() {
    office_.patches.forget(group_);
    if (presence_.objects.empty()) {
      if (const Duration left = probationLeft(presence_, office_.options); left > 0s) return {left};
      office_.muster.forget(group_);
      return {};
    }
    const Duration left = presence_.isUsed ? 0s : timeLeft(presence_.lastObjectCame, office_.options.grace);
    if (left > 0s) return {left};
    return {office_.options.listEvery,
            !release(group_, presence_.objects, presence_.lastObjectCame, false, cluster_)};
  }

  NextTurn keepTrue() {
    const auto pod = fetchPod(presence_.newestPod);
    if (!pod) return {.isWaiting = true};
    PodPlanner planner(*pod, office_, cluster_);
    NextTurn next{office_.options.listEvery};
    try {
      const auto podPlan = planner.rule();
      // Its pods are in this group, whatever their workload has come to say since.
      const bool holds =
          podPlan && podPlan->group() == group_ && podPlan->plan.scheduler == presence_.scheduler;
      office_.patches.forget(group_, holds && !podPlan->isOver ? podPlan->digest() : "");
      if (!holds) return next;
      if (podPlan->isOver) {
        next.isWaiting = !release(group_, presence_.objects, Timestamp::max(), true, cluster_);
        return next;
      }
      provide(*podPlan, Occasion::upkeep, cluster_);
      if (podPlan->hasForecast) compareWorkers(*podPlan, next);
      // Its workload may be scaled down to the pods that it has, of which no pod would tell.
      if (podPlan->isResizable && countPods() < podPlan->plan.gang.minMember()) {
        const Duration waited = cluster_.client.now() - presence_.lastPodCame;
        next.within = std::min(std::clamp<Duration>(waited, 2s, 30s), office_.options.listEvery);
      }
      return next;
    } catch (const Orphaned&) {
      office_.patches.forget(group_);
      return next;  // Kubernetes is collecting its pods and its objects.
    } catch (const Error& error) {
      office_.patches.forget(group_);
      tellOfFailure(planner.subject(), error);
      throw;
    }
  }

  void tellOfFailure(const Json& subject, const Error& error) const {
    if (subject.is_null() || error.cause() == Error::Cause::stopped) return;
    office_.recorder.warn(subject, "GangUpkeepFailed", inTenantsTerms(error.what()));
  }

  void compareWorkers(const PodPlan& podPlan, NextTurn& next) const {
    const Role& reserved = podPlan.plan.gang.roles.back();
    const auto seen = presence_.roles.find(reserved.name);
    if (seen == presence_.roles.end() || reserved.replicas == 0) return;
    const Presence::RolePods& real = seen->second;
    const auto warn = [&](const std::string& difference) {
      office_.recorder.warn(podPlan.owner, "WorkersDiffer",
                            difference +
                                "; state the truth in the engine's configuration, or in the annotations "
                                "gangline.dev/workers and gangline.dev/worker-size");
    };

    const ResourceList excess = real.requests - reserved.size.requests;
    if (std::ranges::any_of(excess.amounts(),
                            [](const auto& amount) { return amount.second != Quantity(); })) {
      warn(fmt::format("each {} asks for {}, and the gang has reserved {}", reserved.name,
                       real.requests.toString(), reserved.size.requests.toString()));
    }
    if (podPlan.plan.gang.elastic) return;
    if (real.mostPods > reserved.replicas) {
      warn(fmt::format("there are more {} pods than the {} that the gang has reserved room for",
                       reserved.name, reserved.replicas));
    } else if (real.mostPods < reserved.replicas) {
      const Duration left = timeLeft(presence_.lastPodCame, office_.options.grace);
      if (left > 0s) next.within = std::min(left, office_.options.listEvery);
      if (left > 0s) return;
      warn(fmt::format("only {} of the {} {} pods that the gang has reserved room for have come",
                       real.mostPods, reserved.replicas, reserved.name));
    }
  }

  /// False if it is to wait yet. The group comes first, so a crash in between leaves the gate for the next
  /// try.
  bool openGate(const Json& pod) {
    const Duration patience = office_.options.sizingTimeout;
    const Timestamp created = creationOf(pod).value_or(Timestamp());
    const bool isOverdue = timeLeft(created, patience) == 0s;
    PodPlanner planner(pod, office_, cluster_);
    Json ruled = pod;
    std::string fault;
    try {
      const auto podPlan = planner.rule();
      if (podPlan && !podPlan->awaited.empty()) {
        if (!isOverdue) return false;
        fault = fmt::format("the ConfigMap {} has not come within {}", podPlan->awaited,
                            formatDuration(patience));
      }
      if (podPlan && podPlan->group() == group_ && !podPlan->isOver) {
        provide(*podPlan, Occasion::upkeep, cluster_);
        planner.inspect(*podPlan);
        ruled = podPlan->pod;
      }
    } catch (const Error& error) {
      tellOfFailure(pod, error);
      if (!isOverdue || error.cause() == Error::Cause::stopped) throw;
      fault = inTenantsTerms(error.what());
    }

    static_cast<void>(
        cluster_.client.update(pod, [&](const Json& latest) { return ungatingPatch(latest, pod, ruled); }));
    office_.metrics.add(fault.empty() ? Metrics::Count::gatesSized : Metrics::Count::gatesUnsized);
    office_.log({LogEntry::Level::info, "gate removed", logFieldsOf(pod)});
    if (!fault.empty()) office_.recorder.warn(pod, "ReleasedUnsized", "not a gang: " + fault);
    for (const auto& warning : planner.warnings()) office_.recorder.warn(pod, "GangWarning", warning);
    return true;
  }

  const GroupKey& group_;
  Office& office_;
  const ClusterContext& cluster_;
  Presence presence_;
};

}  // namespace

NextTurn keepUp(const GroupKey& group, Office& office, const ClusterContext& cluster) {
  return Upkeep(group, office, cluster).run();
}

bool isOnProbation(const Presence& presence, const WebhookOptions& options) {
  return probationLeft(presence, options) > 0s;
}

}  // namespace gangline::webhook
