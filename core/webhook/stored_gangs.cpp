#include "webhook/stored_gangs.hpp"

#include <ranges>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "pipeline/intake.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/stored_gang.hpp"
#include "webhook/attempts.hpp"
#include "webhook/exemption.hpp"

namespace gangline::webhook {
namespace {

bool isWatched(const Json& workload, const Lookups& lookups) {
  const auto record = legibleRecordOf(workload);
  return record && lookups.tenancy.offers(record->scheduler, lookups.config) && !isTerminating(workload) &&
         !optsOut(workload, lookups.tenancy) &&
         (hasOptedIn(workload) || hasOptedIn(lookups.namespaceOf(workload)));
}

std::optional<StoredGang> storedGangOf(const Json& workload, const ObservedGang& observed,
                                       const Lookups& lookups) {
  return StoredGang::of(workload, observed, lookups.config, [&](const Json& pod) {
    return isPodOf(pod, uidOf(workload), lookups.kinds(), lookups.api);
  });
}

void resizeGroups(const StoredGang& gang, ObservedGang& observed, ServeContext& context,
                  const Lookups& lookups) {
  Applier applier = context.applierFor(lookups.stop, {});
  reconcile(gang.spec(observed), observed, applier);
}

/// The scheduler's group that the gang's oldest live pod is in, or else a new one.
std::string schedulersGroupFor(const AdmissionRequest& review, const StoredGang& gang,
                               const OwnerChain& owners, const Json& workload, const Reader& api) {
  const GangKey key = storedKeyOf(workload);
  const auto isItsOwn = [&](const Json& pod) {
    const Json* controller = controllerOf(pod);
    // The pods of a deleted workload of the same name may still be running.
    return controller != nullptr && key.includes(pod) &&
           (creationOf(pod) > creationOf(workload) ||
            std::ranges::count(owners, textAt(*controller, {"uid"}), uidOf) > 0);
  };
  const ListOptions inGroup{"", "Pod", key.workload.namespaceName,
                            fmt::format("{}={}", keys::group, asLabelValue(key.group))};
  if (const Json oldest = oldestLivePod(api, inGroup, isItsOwn); !oldest.is_null()) {
    return std::string(statedValue(oldest, gang.scheduler().traits.groupFields));
  }
  const std::string request = gang.startsWithOnePod() ? review.uid : "";
  return uniqueName(gang.gang().name, key.group + attemptOf(workload, gang.attempt(), request));
}

Json amendedPod(const AdmissionRequest& review, ServeContext& context, const Lookups& lookups) {
  Json pod = review.object;
  const OwnerChain owners = ownerChainOf(pod, lookups.kinds(), lookups.api);
  // The highest, since an operator may copy its workload's record to all that it makes.
  const auto downwards = std::views::reverse(owners);
  const auto workload = std::ranges::find_if(downwards, [&](const Json& owner) {
    return lookups.kinds().readerOf(owner) != nullptr && hasRecord(owner);
  });
  if (workload == downwards.end() || !isWatched(*workload, lookups)) return pod;
  const GangKey key = storedKeyOf(*workload);
  if (!key.includes(pod)) return pod;

  ObservedGang observed = observe(lookups.served, key);
  const auto gang = storedGangOf(*workload, observed, lookups);
  if (!gang) return pod;
  if (gang->growth() == Resizing::Growth::join) {
    gang->amendPod(pod, schedulersGroupFor(review, *gang, owners, *workload, lookups.api));
  } else if (const SchedulerTraits& traits = gang->scheduler().traits;
             gang->growth() == Resizing::Growth::follow) {
    // The group may have been created a moment ago, so the cache will not do.
    const ObjectId group{traits.groupApiGroup, traits.groupKind, key.workload.namespaceName, key.group};
    if (!group.kind.empty())
      observed.objects.merge(observe(lookups.api, key, {.kinds = {}, .owners = {group}}).objects);
    resizeGroups(*gang, observed, context, lookups);
  }
  return pod;
}

}  // namespace

bool isFromRenderedTemplate(const Json& pod, const Kinds& kinds) {
  return !labelOf(pod, keys::group).empty() && !hasOwnRecord(pod) && !isRenderedToJoin(pod) &&
         knownOwnerOf(pod, kinds) != nullptr;
}

Result reconcileStoredGang(const GangKey& key, ServeContext& context, const Lookups& lookups) {
  ObserveOptions options{context.cache.addedKinds()};
  options.kinds.insert(podKind());
  ObservedGang observed = observe(lookups.served, key, options);
  const auto objects = observed.objects | std::views::values;
  const auto group = std::ranges::find_if_not(objects, isPod);
  if (group == objects.end()) return {};

  const Json workload = lookups.api.get(GangKey::of(*group).workload).object;
  if (!isWatched(workload, lookups) || storedKeyOf(workload).group != key.group) return {};
  const auto gang = storedGangOf(workload, observed, lookups);
  if (!gang || gang->growth() != Resizing::Growth::follow) return {};
  resizeGroups(*gang, observed, context, lookups);
  return {context.cache.historyOf(key).nextLook(gang->gang(), context.options.listEvery)};
}

AdmissionResponse admitRenderedPod(const AdmissionRequest& review, ServeContext& context,
                                   const Lookups& lookups) {
  try {
    const Json pod = amendedPod(review, context, lookups);
    const GangKey key = controllerKeyOf(pod);
    context.patches.add(patchKeyOf(review.object, lookups.config), PodPatch(review.object, pod), key,
                        "rendered");
    context.controller.enqueue(key, 2 * settlingTime);
    return AdmissionResponse::changing(review.object, pod);
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::stopped) throw;
    context.onError(error, nullptr);
    return {.warnings = {"its group is left as it is: " + printable(error.what())}};
  }
}

}  // namespace gangline::webhook
