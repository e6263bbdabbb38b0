#include "webhook/provision.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/applier.hpp"
#include "reconcile/marks.hpp"
#include "submit/garbage_collection.hpp"
#include "submit/input.hpp"

namespace gangline::webhook {

void provide(const PodPlan& podPlan, Occasion occasion, const ClusterContext& cluster) {
  const Stage last = occasion == Occasion::review ? Stage::before : Stage::after;
  Wanted wanted = plannedParts(podPlan.plan, {.run = podPlan.run, .manifest = "", .settings = ""});
  std::erase_if(
      wanted, [&](const DesiredObject& part) { return part.stage == Stage::workload || part.stage > last; });
  if (wanted.empty()) return;
  dropNeedlessNamespaces(wanted, cluster.client);

  Observed observed;
  for (DesiredObject& part : wanted) {
    markAsServed(part.object, podPlan.run);
    if (podPlan.isResizable) part.first.emplace();
    auto found = cluster.client.getLike(part.object);
    if (!found) continue;
    if (servedRunOf(*found) != podPlan.run) {
      throw Error({part.id.display() + " exists, and is not this gang's; delete it"}, Error::Cause::cluster);
    }
    // A review waits on a thread of its own, but all groups share those of the upkeep.
    if (isTerminating(*found) && occasion == Occasion::upkeep) {
      throw Error(
          {part.id.display() + " is being deleted; it is created again once its finalizers let it go"},
          Error::Cause::cluster);
    }
    const auto standing = isTerminating(*found) ? Sighting::Standing::departing : Sighting::Standing::current;
    observed.objects.emplace(part.id, Sighting{part.stage, std::move(*found), standing});
  }
  if (!podPlan.owner.is_null()) {
    const DesiredObject& owner =
        wanted.emplace_back(DesiredObject{ObjectId::of(podPlan.owner), Stage::workload, podPlan.owner});
    observed.objects.emplace(owner.id, Sighting{owner.stage, owner.object});
  }
  Applier(cluster, std::move(observed), workloadOf(podPlan.plan.gang).display()).reach(wanted);
}

bool release(const GroupKey& group, const std::vector<ObjectId>& objects, Timestamp oldEnough, bool isOver,
             const ClusterContext& cluster) {
  // Groups are read before their pods, so that a pod that comes meanwhile is seen.
  MissingRights rights;
  std::vector<Holding> holdings = suspectsAmong(
      holdingsAmong(gather(objects, cluster.client, rights).objects), oldEnough, cluster.kinds());
  if (holdings.empty()) return true;

  const std::set<std::string> groups = groupsOf(holdings);
  Usage usage{&cluster.kinds()};
  const auto note = [&](Json pod) {
    usage.note(pod, groups, cluster.config);
    if (isTerminating(pod) && !servedRunOf(pod).empty()) holdings.front().objects.push_back(std::move(pod));
  };
  cluster.client.list({.resource = cluster.client.resourceOf({{"apiVersion", "v1"}, {"kind", "Pod"}}),
                       .namespaceName = group.namespaceName,
                       .labels = fmt::format("{}={}", keys::group, group.group),
                       .pageSize = 50},
                      note);
  if (isOver) usage.needed.clear();
  // The pods may well be younger than their group.
  return std::ranges::all_of(holdings, [&](const Holding& holding) {
    return discard(garbageIn(holding, usage, Timestamp::max()), holding, cluster);
  });
}

}  // namespace gangline::webhook
