#include "admission/provision.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "launch/collection.hpp"
#include "launch/converge.hpp"
#include "launch/live.hpp"
#include "launch/order.hpp"
#include "pipeline/identity.hpp"

namespace gangline::admission {

void provide(const Ruling& ruling, Occasion occasion, const Site& site) {
  const Stage last = occasion == Occasion::review ? Stage::before : Stage::after;
  Wanted wanted = plannedParts(ruling.plan, {.run = ruling.run, .manifest = "", .settings = ""});
  std::erase_if(wanted, [&](const Part& part) { return part.stage == Stage::workload || part.stage > last; });
  if (wanted.empty()) return;
  dropNeedlessNamespaces(wanted, site.client);

  Observed observed;
  for (Part& part : wanted) {
    markAsServed(part.object, ruling.run);
    if (ruling.isResizable) part.first.emplace();
    auto found = site.client.getLike(part.object);
    if (!found) continue;
    if (servedRunOf(*found) != ruling.run) {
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
  if (!ruling.owner.is_null()) {
    const Part& owner = wanted.emplace_back(Part{ObjectId::of(ruling.owner), Stage::workload, ruling.owner});
    observed.objects.emplace(owner.id, Sighting{owner.stage, owner.object});
  }
  Convergence(site, std::move(observed), workloadOf(ruling.plan.gang).display()).reach(wanted);
}

bool release(const GroupKey& group, const std::vector<ObjectId>& objects, Timestamp oldEnough, bool isOver,
             const Site& site) {
  // Groups are read before their pods, so that a pod that comes meanwhile is seen.
  MissingRights rights;
  std::vector<Holding> holdings =
      suspectsAmong(holdingsAmong(gather(objects, site.client, rights).objects), oldEnough, site.kinds());
  if (holdings.empty()) return true;

  const std::set<std::string> groups = groupsOf(holdings);
  Usage usage{&site.kinds()};
  const auto note = [&](Json pod) {
    usage.note(pod, groups, site.toolbox);
    if (isTerminating(pod) && !servedRunOf(pod).empty()) holdings.front().objects.push_back(std::move(pod));
  };
  site.client.list({.resource = site.client.resourceOf({{"apiVersion", "v1"}, {"kind", "Pod"}}),
                    .namespaceName = group.namespaceName,
                    .labels = fmt::format("{}={}", keys::group, group.group),
                    .pageSize = 50},
                   note);
  if (isOver) usage.needed.clear();
  // The pods may well be younger than their group.
  return std::ranges::all_of(holdings, [&](const Holding& holding) {
    return discard(garbageIn(holding, usage, Timestamp::max()), holding, site);
  });
}

}  // namespace gangline::admission
