#include "webhook/gang_reconciler.hpp"

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"
#include "webhook/stored_gangs.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;

/// Any pod can claim to be of a rendered or submitted gang, whose objects are not for this reconciler to
/// change.
bool mayBeServed(const Json& member) { return isPod(member) || isServed(member); }

/// The pods to plan a gang from, in turn. The oldest comes first, so that no later pod changes the gang. More
/// than one is needed only if somebody has forged the labels of some, so a few from each end will do.
std::vector<const Json*> candidatesAmong(std::vector<const Json*> pods) {
  constexpr std::ptrdiff_t few = 3;
  if (std::ssize(pods) > 2 * few) pods.erase(pods.begin() + few, pods.end() - few);
  return pods;
}

/// Makes the GangSpec of a served gang, by planning it again from a stored pod.
class GangReconciler {
 public:
  GangReconciler(ServeContext& context, const GangKey& key, const Lookups& lookups)
      : context_(context), key_(key), lookups_(lookups), history_(context.cache.historyOf(key)) {}

  Result run() {
    if (history_.pods == 0) context_.patches.forget(key_);
    if (history_.pods + history_.objects == 0) {
      context_.cache.forget(key_);
      return {};
    }
    if (isStoredKey(key_))
      return history_.objects > 0 ? reconcileStoredGang(key_, context_, lookups_) : Result();
    GangSource source{lookups_.served, {context_.cache.addedKinds()}, [this](const ObservedGang& observed) {
                        return specOf(observed);
                      }};
    source.options.kinds.insert(podKind());
    source.options.filter = mayBeServed;
    source.confirmation = {
        .labels = fmt::format("{}={}", keys::group, asLabelValue(key_.group)),
        .filter = mayBeServed,
        .transform = [](Json object) { return isPod(object) ? trimmedPod(object) : std::move(object); }};
    try {
      const std::uint64_t patchesBefore = context_.patches.serial();
      apply(source);
      context_.patches.setReady(key_, patchesBefore, hasRoomForPod());
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::stopped) throw;
      // Another replica was faster, or the cache is behind.
      if (hasReason(error, ApiError::Reason::conflict) && gated_.empty()) return {.requeue = true};
      context_.patches.forget(key_);
      if (subject_.is_null() && !gated_.empty()) subject_ = gated_.front().pod;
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

  /// A pod beyond the planned count shows a scale-up, and waits at the gate until the group has grown.
  [[nodiscard]] bool hasRoomForPod() const {
    return podPlan_ && podPlan_->awaited.empty() &&
           (!podPlan_->isResizable || history_.pods < podPlan_->plan.gang.replicas());
  }

  GangSpec specOf(const ObservedGang& observed) {
    std::vector<const Json*> pods = observed.livePods();
    std::erase_if(pods, [](const Json* pod) { return !isServed(*pod); });
    gated_.clear();
    for (const Json* cached : pods) {
      if (!isGated(*cached)) continue;
      if (const Json pod = readWhole(*cached); isGated(pod)) gated_.push_back({pod, pod});
    }

    GangSpec spec;
    podPlan_ = planFromAny(candidatesAmong(std::move(pods)), observed);
    context_.patches.forget(key_, podPlan_ && !podPlan_->hasEnded ? podPlan_->digest() : "");
    if (podPlan_) spec = podPlan_->spec();
    if (podPlan_ && !podPlan_->hasEnded) followPlan(*podPlan_, observed);
    // Its objects were made for a stored pod, so they need no grace once it has none.
    spec.idleSince = observed.newestCreation();
    spec.gated = gated_;
    spec.sizingTimeout = context_.options.sizingTimeout;
    return spec;
  }

  /// The cache has only part of a pod. Null if the pod has gone since, of which an event will tell.
  [[nodiscard]] Json readWhole(const Json& cached) const {
    Json pod = lookups_.api.get(ObjectId::of(cached)).object;
    return uidOf(pod) == uidOf(cached) && isLivePod(pod) ? pod : Json();
  }

  /// Empty if no pod leads to this gang. Throws if none does, and one cannot be planned.
  std::optional<PodPlan> planFromAny(const std::vector<const Json*>& pods, const ObservedGang& observed) {
    std::exception_ptr failure;
    for (const Json* cached : pods) {
      const Json pod = readWhole(*cached);
      if (pod.is_null()) continue;
      std::optional<PodPlanner> planner;
      try {
        auto podPlan = planner.emplace(pod, lookups_).run();
        // The pods stay in this group, whatever their workload has come to say since.
        if (!podPlan || podPlan->key() != key_ || podPlan->plan.scheduler != schedulerOf(observed)) continue;
        subject_ = planner->subject();
        return podPlan;
      } catch (const Orphaned&) {
        continue;  // Kubernetes is collecting the gang's pods and objects.
      } catch (const Error& error) {
        if (planner && !failure) subject_ = planner->subject();
        if (error.cause() != Error::Cause::input) throw;
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    return std::nullopt;
  }

  void followPlan(const PodPlan& podPlan, const ObservedGang& observed) {
    if (podPlan.isResizable)
      result_.requeueWithin(history_.nextLook(podPlan.plan.gang, context_.options.listEvery));
    if (!podPlan.hasForecast) return;
    compareWorkers(podPlan, observed);

    // A driver was stored before its gang's size was known.
    const auto driver =
        std::ranges::find(gated_, uidOf(podPlan.pod), [](const GatedPod& one) { return uidOf(one.pod); });
    if (driver == gated_.end()) return;
    if (podPlan.isRecordTrue && !podPlan.mustJoin()) driver->planned = podPlan.pod;
    if (podPlan.awaited.empty()) return;
    driver->whyUnsized = fmt::format("the ConfigMap {} has not come within {}", podPlan.awaited,
                                     formatDuration(context_.options.sizingTimeout));
  }

  /// Warns if an engine's workers are not what the gang has reserved room for.
  void compareWorkers(const PodPlan& podPlan, const ObservedGang& observed) {
    const Role& reserved = podPlan.plan.gang.roles.back();
    const Json* worker = observed.oldestPodOf(reserved.name);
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
    // The warnings about any pod but a driver were given when it was admitted.
    if (!podPlan_ || uidOf(podPlan_->owner) != uidOf(gated.pod) || !podPlan_->hasForecast) return;
    const PodPlan& podPlan = *podPlan_;
    for (const auto& warnings : {podPlan.warnings, lookups_.objectionsTo(podPlan.plan, podPlan.scheduler)}) {
      for (const auto& warning : warnings) context_.recorder.warn(gated.pod, "GangWarning", warning);
    }
  }

  ServeContext& context_;
  const GangKey& key_;
  const Lookups& lookups_;
  GangHistory history_;

  std::vector<GatedPod> gated_;
  std::optional<PodPlan> podPlan_;
  Json subject_;
  Result result_;
};

}  // namespace

Result reconcileServedGang(const GangKey& key, ServeContext& context, const std::stop_token& stop) {
  const ApiReader api(context.cluster.client.until(stop));
  return GangReconciler(context, key, context.lookups(api, stop)).run();
}

}  // namespace gangline::webhook
