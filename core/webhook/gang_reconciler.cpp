#include "webhook/gang_reconciler.hpp"

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"
#include "webhook/stored_gangs.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;

/// Makes the GangSpec of a served gang, by planning it again from a stored pod.
class GangReconciler {
 public:
  GangReconciler(ServeContext& context, const GangKey& key, const Lookups& lookups)
      : context_(context), key_(key), lookups_(lookups), history_(context.cache.historyOf(key)) {}

  Result run() {
    if (history_.pods == 0) context_.patches.forget(key_);
    if (history_.pods + history_.objects == 0) {
      if (const Duration left = context_.probationLeft(history_); left > 0s) return {left};
      context_.cache.forget(key_);
      return {};
    }
    if (isStoredKey(key_))
      return history_.objects > 0 ? reconcileStoredGang(key_, context_, lookups_) : Result();
    GangSource source{lookups_.served, {context_.cache.addedKinds()}, [this](const ObservedGang& observed) {
                        return specOf(observed);
                      }};
    source.options.kinds.insert(podKind());
    // One ended pod shows that the work has ended, and a Job may have thousands.
    const auto withOneEndedPod = [ended = 0](const Json& object) mutable {
      return !isPod(object) || !podHasEnded(object) || isTerminating(object) || ++ended == 1;
    };
    source.confirmation = {.labels = fmt::format("{}={}", keys::group, asLabelValue(key_.group)),
                           .filter = withOneEndedPod};
    try {
      apply(source);
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::stopped) throw;
      const auto* answer = dynamic_cast<const ApiError*>(&error);
      // Another replica was faster, or the cache is behind.
      const bool isConflict = answer != nullptr && answer->reason() == ApiError::Reason::conflict;
      if (isConflict && gated_.empty()) return {.requeue = true};
      context_.patches.forget(key_);
      if (!subject_.is_null()) context_.recorder.warn(subject_, "GangUpkeepFailed", error.what());
      // No pod stays gated for ever, even if its gang's objects cannot be made.
      for (GatedPod& gated : gated_) gated = {gated.pod, gated.pod, error.what()};
      source.plan = [&](const ObservedGang& /*observed*/) {
        return GangSpec{.gated = gated_, .sizingTimeout = context_.options.sizingTimeout};
      };
      if (!gated_.empty()) apply(source);
      throw;
    }
    return result_;
  }

 private:
  void apply(const GangSource& source) {
    // All gangs share the workers, so none may wait for an object to go.
    Applier applier = context_.applierFor(lookups_.stop, {.patience = 0s});
    const Result asked = reconcile(key_, source, applier);
    result_.requeueWithin(asked.requeueAfter.value_or(context_.options.listEvery));
    result_.isUrgent = asked.isUrgent;
    for (const GatedPod& gated : applier.outcome().ungated) tellOfLiftedGate(gated);
  }

  GangSpec specOf(const ObservedGang& observed) {
    // The first observation is the cache's. What the API server has beyond it is newer, and is not released.
    if (!idleSince_) {
      idleSince_ = history_.hadPods
                       ? observed.newestCreation()
                       : observed.time - 1s - std::chrono::ceil<std::chrono::seconds>(context_.options.grace);
    }
    for (const Json* pod : observed.pods()) {
      if (podHasEnded(*pod)) idleSince_ = std::max(*idleSince_, creationOf(*pod));  // The cache drops those.
    }
    std::vector<const Json*> pods = observed.livePods();
    std::erase_if(pods, [](const Json* pod) { return !isServed(*pod); });
    GangSpec spec;
    gated_.clear();
    for (const Json* pod : pods) {
      if (isGated(*pod)) planGatedPod(*pod, spec);
    }
    if (gated_.empty() && !pods.empty()) planFromPod(*pods.back(), observed, spec);
    spec.idleSince = idleSince_;
    spec.gated = gated_;
    spec.sizingTimeout = context_.options.sizingTimeout;
    return spec;
  }

  /// The cache has only part of a pod. Null if the pod has gone since, of which an event will tell.
  [[nodiscard]] Json readWhole(const Json& cached) const {
    Json pod = lookups_.api.get(ObjectId::of(cached)).object;
    return uidOf(pod) == uidOf(cached) && isLivePod(pod) ? pod : Json();
  }

  void planGatedPod(const Json& cached, GangSpec& spec) {
    const Json pod = readWhole(cached);
    if (!isGated(pod)) return;
    subject_ = pod;
    GatedPod& gated = gated_.emplace_back(GatedPod{pod, pod});
    try {
      auto podPlan = PodPlanner(pod, lookups_).run();
      if (!podPlan || podPlan->key() != key_ || podPlan->hasEnded) return;
      if (!podPlan->awaited.empty()) {
        gated.whyUnsized = fmt::format("the ConfigMap {} has not come within {}", podPlan->awaited,
                                       formatDuration(context_.options.sizingTimeout));
      }
      gated.planned = podPlan->pod;
      spec = podPlan->spec();
      plans_.insert_or_assign(std::string(uidOf(pod)), std::move(*podPlan));
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::stopped) throw;
      // One pod that cannot be planned must not keep the others at their gates.
      gated.whyUnsized = error.what();
      context_.recorder.warn(pod, "GangUpkeepFailed", error.what());
      context_.onError(error, &key_);
      result_.requeue = true;
    }
  }

  void planFromPod(const Json& cached, const ObservedGang& observed, GangSpec& spec) {
    const Json pod = readWhole(cached);
    if (pod.is_null()) return;
    PodPlanner planner(pod, lookups_);
    std::optional<PodPlan> podPlan;
    try {
      podPlan = planner.run();
    } catch (const Orphaned&) {
      podPlan.reset();  // Kubernetes is collecting the gang's pods and objects.
    } catch (const Error&) {
      subject_ = planner.subject();
      throw;
    }
    subject_ = planner.subject();
    // The pods stay in this group, whatever their workload has come to say since.
    if (podPlan && (podPlan->key() != key_ || podPlan->plan.scheduler != schedulerOf(observed))) {
      podPlan.reset();
    }
    context_.patches.forget(key_, podPlan && !podPlan->hasEnded ? podPlan->digest() : "");
    if (!podPlan) return;
    spec = podPlan->spec();
    if (podPlan->hasEnded) return;
    if (podPlan->hasForecast) compareWorkers(*podPlan, observed);
    if (podPlan->isResizable)
      result_.requeueWithin(history_.nextLook(podPlan->plan.gang, context_.options.listEvery));
  }

  /// Warns if an engine's workers are not what the gang has reserved room for.
  void compareWorkers(const PodPlan& podPlan, const ObservedGang& observed) {
    const Role& reserved = podPlan.plan.gang.roles.back();
    const Json* worker = observed.newestPodOf(reserved.name);
    if (worker == nullptr || reserved.replicas == 0) return;
    const auto warn = [&](const std::string& difference) {
      context_.recorder.warn(podPlan.owner, "WorkersDiffer",
                             difference +
                                 "; state the truth in the engine's configuration, or in the annotations "
                                 "gangline.dev/workers and gangline.dev/worker-size");
    };
    const ResourceList requests = requestsOf(*worker);
    const ResourceList excess = requests - reserved.size.requests;
    if (std::ranges::any_of(excess.amounts(),
                            [](const auto& amount) { return amount.second != Quantity(); })) {
      warn(fmt::format("each {} asks for {}, and the gang has reserved {}", reserved.name,
                       requests.toString(), reserved.size.requests.toString()));
    }
    const int most = history_.roles[reserved.name].most;
    if (podPlan.plan.gang.elastic || most == reserved.replicas) return;
    if (most > reserved.replicas) {
      warn(fmt::format("there are more {} pods than the {} that the gang has reserved room for",
                       reserved.name, reserved.replicas));
    } else if (const Duration left =
                   timeLeft(observed.newestCreation(), context_.options.grace, observed.time);
               left > 0s) {
      result_.requeueWithin(left);
    } else {
      warn(fmt::format("only {} of the {} {} pods that the gang has reserved room for have come", most,
                       reserved.replicas, reserved.name));
    }
  }

  void tellOfLiftedGate(const GatedPod& gated) const {
    context_.metrics.add(gated.whyUnsized.empty() ? Metrics::Count::gatesSized
                                                  : Metrics::Count::gatesUnsized);
    context_.log({LogEntry::Level::info, "gate removed", logFieldsOf(gated.pod)});
    if (!gated.whyUnsized.empty()) {
      context_.recorder.warn(gated.pod, "ReleasedUnsized", "not a gang: " + gated.whyUnsized);
    }
    const auto found = plans_.find(std::string(uidOf(gated.pod)));
    if (found == plans_.end()) return;
    const PodPlan& podPlan = found->second;
    for (const auto& warnings : {podPlan.warnings, lookups_.objectionsTo(podPlan.plan, podPlan.scheduler)}) {
      for (const auto& warning : warnings) context_.recorder.warn(gated.pod, "GangWarning", warning);
    }
  }

  ServeContext& context_;
  const GangKey& key_;
  const Lookups& lookups_;
  GangHistory history_;
  std::optional<Timestamp> idleSince_;
  std::vector<GatedPod> gated_;
  std::map<std::string, PodPlan> plans_;  ///< Of the gated pods, by uid.
  Json subject_;
  Result result_;
};

}  // namespace

Result reconcileServedGang(const GangKey& key, ServeContext& context, const std::stop_token& stop) {
  const ApiReader api(context.cluster.client.until(stop));
  return GangReconciler(context, key, context.lookups(api, stop)).run();
}

}  // namespace gangline::webhook
