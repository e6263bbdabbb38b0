#include "admission/upkeep.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admission/provision.hpp"
#include "launch/live.hpp"
#include "manifest/differences.hpp"

namespace gangline::admission {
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
  Upkeep(const GroupKey& group, Office& office, const Site& site)
      : group_(group), office_(office), site_(site), presence_(office.muster.presenceOf(group)) {}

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
    auto pod = site_.client.get({"", "Pod", group_.namespaceName, name});
    if (!pod || podHasEnded(*pod) || isTerminating(*pod) || GroupKey::of(*pod) != group_) return std::nullopt;
    erase(*pod, FieldPath{"metadata", "managedFields"});
    return pod;
  }

  /// Never less than the truth, though the server's clock is known only to the second.
  [[nodiscard]] Duration timeLeft(Timestamp since, Duration span) const {
    return std::clamp<Duration>(since + 1s + span - site_.client.now(), 0s, span + 1s);
  }

  [[nodiscard]] int countPods() const {
    int pods = 0;
    for (const auto& [name, role] : presence_.roles) pods += role.pods;
    return pods;
  }

  NextTurn letGo() {
    office_.docket.forget(group_);
    if (presence_.objects.empty()) {
      if (const Duration left = probationLeft(presence_, office_.options); left > 0s) return {left};
      office_.muster.forget(group_);
      return {};
    }
    const Duration left = presence_.isUsed ? 0s : timeLeft(presence_.lastObjectCame, office_.options.grace);
    if (left > 0s) return {left};
    return {office_.options.listEvery,
            !release(group_, presence_.objects, presence_.lastObjectCame, false, site_)};
  }

  NextTurn keepTrue() {
    const auto pod = fetchPod(presence_.newestPod);
    if (!pod) return {.isWaiting = true};
    Examination examination(*pod, office_, site_);
    NextTurn next{office_.options.listEvery};
    try {
      const auto ruling = examination.rule();
      // Its pods are in this group, whatever their workload has come to say since.
      const bool holds = ruling && ruling->group() == group_ && ruling->plan.scheduler == presence_.scheduler;
      office_.docket.forget(group_, holds && !ruling->isOver ? ruling->digest() : "");
      if (!holds) return next;
      if (ruling->isOver) {
        next.isWaiting = !release(group_, presence_.objects, Timestamp::max(), true, site_);
        return next;
      }
      provide(*ruling, Occasion::upkeep, site_);
      if (ruling->hasForecast) compareWorkers(*ruling, next);
      // Its workload may be scaled down to the pods that it has, of which no pod would tell.
      if (ruling->isResizable && countPods() < ruling->plan.gang.minMember()) {
        const Duration waited = site_.client.now() - presence_.lastPodCame;
        next.within = std::min(std::clamp<Duration>(waited, 2s, 30s), office_.options.listEvery);
      }
      return next;
    } catch (const Orphaned&) {
      office_.docket.forget(group_);
      return next;  // Kubernetes is collecting its pods and its objects.
    } catch (const Error& error) {
      office_.docket.forget(group_);
      tellOfFailure(examination.subject(), error);
      throw;
    }
  }

  void tellOfFailure(const Json& subject, const Error& error) const {
    if (subject.is_null() || error.cause() == Error::Cause::stopped) return;
    office_.journal.warn(subject, "GangUpkeepFailed", inTenantsTerms(error.what()));
  }

  void compareWorkers(const Ruling& ruling, NextTurn& next) const {
    const Role& reserved = ruling.plan.gang.roles.back();
    const auto seen = presence_.roles.find(reserved.name);
    if (seen == presence_.roles.end() || reserved.replicas == 0) return;
    const Presence::RolePods& real = seen->second;
    const auto warn = [&](const std::string& difference) {
      office_.journal.warn(ruling.owner, "WorkersDiffer",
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
    if (ruling.plan.gang.elastic) return;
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
    Examination examination(pod, office_, site_);
    Json ruled = pod;
    std::string fault;
    try {
      const auto ruling = examination.rule();
      if (ruling && !ruling->awaited.empty()) {
        if (!isOverdue) return false;
        fault =
            fmt::format("the ConfigMap {} has not come within {}", ruling->awaited, formatDuration(patience));
      }
      if (ruling && ruling->group() == group_ && !ruling->isOver) {
        provide(*ruling, Occasion::upkeep, site_);
        examination.inspect(*ruling);
        ruled = ruling->pod;
      }
    } catch (const Error& error) {
      tellOfFailure(pod, error);
      if (!isOverdue || error.cause() == Error::Cause::stopped) throw;
      fault = inTenantsTerms(error.what());
    }

    static_cast<void>(
        site_.client.update(pod, [&](const Json& latest) { return ungatingPatch(latest, pod, ruled); }));
    office_.metrics.add(fault.empty() ? Metrics::Count::gatesSized : Metrics::Count::gatesUnsized);
    office_.log({LogEntry::Level::info, "gate removed", logFieldsOf(pod)});
    if (!fault.empty()) office_.journal.warn(pod, "ReleasedUnsized", "not a gang: " + fault);
    for (const auto& warning : examination.warnings()) office_.journal.warn(pod, "GangWarning", warning);
    return true;
  }

  const GroupKey& group_;
  Office& office_;
  const Site& site_;
  Presence presence_;
};

}  // namespace

NextTurn keepUp(const GroupKey& group, Office& office, const Site& site) {
  return Upkeep(group, office, site).run();
}

bool isOnProbation(const Presence& presence, const WebhookOptions& options) {
  return probationLeft(presence, options) > 0s;
}

}  // namespace gangline::admission
