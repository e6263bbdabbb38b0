#include "submit/garbage_collection.hpp"

#include <deque>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/reconcile.hpp"
#include "reconcile/release.hpp"
#include "submit/inventory.hpp"

namespace gangline {
namespace {

/// A gate that has outlived the grace period was left by a webhook that is gone. The pod's group will never
/// come, so the pod also loses the labels and annotations that name it.
GangSpec withGatedPods(GangSpec spec, const ObservedGang& observed, const PlannerConfig& config) {
  for (const Json* pod : observed.livePods()) {
    if (!isGated(*pod)) continue;
    // A pod that was to join a group keeps its queue, and goes on as surplus.
    spec.gated.push_back({*pod, membershipLabelOf(*pod).empty() ? withoutOwnKeys(*pod, config) : *pod,
                          "no webhook has sized it"});
  }
  return spec;
}

/// Finding a group's users takes a list of every workload, so it is done only for these: the gangs that
/// would be changed if there were no user.
std::deque<ObservedGang> suspectsIn(const Inventory& inventory, const GangSpec& spec,
                                    const PlannerConfig& config) {
  std::deque<ObservedGang> suspects;
  for (const GangKey& key : inventory.keys()) {
    ObservedGang gang = inventory.observe(key);
    const bool hasGatedPods =
        std::ranges::any_of(gang.livePods(), [](const Json* pod) { return isGated(*pod); });
    if (hasGatedPods || !desired(spec, gang, config).obsolete.empty()) suspects.push_back(std::move(gang));
  }
  return suspects;
}

/// As opposed to a stop, or a cluster that does not answer.
bool concernsOneGang(const Error& error) {
  const auto* answer = dynamic_cast<const ApiError*>(&error);
  return answer != nullptr ? answer->httpStatus() != 0 : error.cause() != Error::Cause::stopped;
}

/// `kubectl apply` writes nothing to a group that is there as it was rendered, so no precondition shows that
/// its workload is on its way. If that has come while the group was being deleted, the group is created
/// again.
void restoreIfNeeded(ObservedGang deleted, const ClusterContext& cluster) {
  GangSpec spec;
  for (auto& [id, object] : deleted.objects) {
    const Record record = recordOf(object);
    if (!deleted.users[record.group].mayNeed(record.scheduler) || cluster.client.get(id)) continue;
    object["metadata"] = onlyFields(object["metadata"],
                                    {{"name"}, {"namespace"}, {"labels"}, {"annotations"}, {"finalizers"}});
    object.erase("status");
    spec.objects.push_back({id, Stage::before, std::move(object)});
  }
  ObservedGang absent{deleted.key};
  Applier applier(cluster, {});
  try {
    reconcile(std::move(spec), absent, applier);
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::exists) throw;  // Otherwise kubectl has created it.
  }
}

/// Adds the rendered groups to `deleted` first, since a delete that fails or is interrupted may have taken
/// effect.
void collect(const GangSpec& spec, ObservedGang& gang, std::deque<ObservedGang>& deleted,
             const ClusterContext& cluster) {
  const DesiredGang wanted = desired(spec, gang, cluster.config);
  ObservedGang rendered{gang.key};
  for (const auto& [id, object] : gang.objects) {
    if (wanted.obsolete.contains(id) && isRenderedForGroup(object)) rendered.add(object);
  }
  if (!rendered.objects.empty() && !cluster.isDry()) deleted.push_back(std::move(rendered));
  Applier applier(cluster, {});
  reconcile(withGatedPods(spec, gang, cluster.config), gang, applier);
  for (const GatedPod& gated : applier.outcome().ungated) {
    cluster.reporter.change({Change::Verb::configured, gated.pod, gang.key.workload.display(),
                             "gate removed, since " + gated.whyUnsized});
  }
}

/// Goes on after a failure, since one group that cannot be released must not keep the others, run after run.
struct Sweep {
  MissingRights rights;
  std::size_t failures = 0;

  bool attempt(const std::string& subject, Reporter& reporter, const std::function<void()>& work) try {
    work();
    return true;
  } catch (const Error& error) {
    if (!concernsOneGang(error)) throw;
    const bool hasChanged = hasReason(error, ApiError::Reason::conflict);
    reporter.warn(hasChanged ? Diagnostic{subject + " changed meanwhile, so it is left for the next time"}
                             : error.diagnostic());
    failures += hasChanged ? 0 : 1;
    return false;
  }

  /// Observes the users of the gangs' groups, and then does `work` for each gang.
  void withUsers(std::deque<ObservedGang>& gangs, const ClusterContext& cluster,
                 const std::function<void(ObservedGang&)>& work) {
    std::map<std::string, std::vector<ObservedGang*>> byNamespace;
    for (ObservedGang& gang : gangs) byNamespace[gang.key.workload.namespaceName].push_back(&gang);
    for (const auto& entry : byNamespace) {
      const auto observeAll = [&] {
        observeUsers(ApiReader(cluster.client, &rights), entry.second, cluster.config);
      };
      if (!attempt(entry.first, cluster.reporter, observeAll)) continue;
      for (ObservedGang* gang : entry.second) {
        attempt(gang->key.workload.display(), cluster.reporter, [&] { work(*gang); });
      }
    }
  }
};

}  // namespace

void collectGarbageIn(const std::string& namespaceName, Duration grace, const ClusterContext& cluster) {
  // Groups are read before their users, so that a workload that comes meanwhile is seen.
  const Inventory inventory(cluster, namespaceName, std::string(keys::group));
  if (const auto& denial = inventory.podsDenied()) throw ApiError(*denial);
  const GangSpec spec{.idleSince = cluster.client.now() - std::chrono::ceil<std::chrono::seconds>(grace),
                      .sizingTimeout = grace};

  Sweep sweep;
  std::deque<ObservedGang> suspects = suspectsIn(inventory, spec, cluster.config);
  std::deque<ObservedGang> deleted;
  std::exception_ptr interruption;
  try {
    sweep.withUsers(suspects, cluster, [&](ObservedGang& gang) { collect(spec, gang, deleted, cluster); });
  } catch (const Error&) {
    interruption = std::current_exception();
  }

  // kubectl sends a workload within milliseconds of its group.
  if (!deleted.empty()) sleepFor(std::chrono::seconds(1), {});
  const ClusterContext unstoppable = cluster.unstoppable();
  sweep.withUsers(deleted, unstoppable,
                  [&](ObservedGang& gang) { restoreIfNeeded(std::move(gang), unstoppable); });

  if (interruption) std::rethrow_exception(interruption);
  if (const auto warning = sweep.rights.warning("the groups of some kinds are kept")) {
    cluster.reporter.warn(*warning);
  }
  if (sweep.failures > 0)
    throw ClusterError("not all was released, after " + counted(sweep.failures, "failure"));
}

}  // namespace gangline
