#include "submit/garbage_collection.hpp"

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"
#include "submit/teardown.hpp"

namespace gangline {

std::vector<Holding> suspectsAmong(std::vector<Holding> holdings, Timestamp oldEnough, const Kinds& kinds) {
  std::erase_if(holdings, [&](const Holding& holding) {
    return garbageIn(holding, {&kinds}, oldEnough).objects.empty();
  });
  return holdings;
}

std::set<std::string> groupsOf(const std::vector<Holding>& holdings) {
  std::set<std::string> groups;
  for (const Holding& holding : holdings) groups.insert(holding.group);
  return groups;
}

bool discard(Garbage garbage, const Holding& holding, const ClusterContext& cluster) {
  const std::string gang = holding.workload.display();
  const std::string note = gang + " in " + holding.workload.namespaceName + ": " + garbage.reason;
  // A submit may be taking it up again at this moment. That changes the record or the group, so those go
  // first, and only if they are as they were.
  const bool isRecorded = std::ranges::any_of(garbage.objects, isApplicationRecord);
  std::vector<Json> locks;
  std::vector<Json> rest;
  for (auto& object : garbage.objects) {
    const bool isLock = isRecorded ? isApplicationRecord(object) : !isPod(object);
    (isLock ? locks : rest).push_back(std::move(object));
  }
  try {
    Applier guarded(cluster, condemn(std::move(locks), cluster), gang, note);
    guarded.spareChanged();
    guarded.reach({});
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::conflict) throw;
    return false;
  }
  tearDown(std::move(rest), cluster, gang, note);
  return true;
}

void collectGarbageIn(const std::string& namespaceName, Duration grace, const ClusterContext& cluster) {
  // Groups are read before their workloads, so that a workload that comes meanwhile is seen.
  auto [holdings, podsDenied] = takeInventory(cluster, namespaceName, std::string(keys::group));
  if (podsDenied) throw ApiError(*podsDenied);
  const Timestamp oldEnough = cluster.client.now() - std::chrono::ceil<std::chrono::seconds>(grace);
  std::map<std::string, std::vector<Holding>> suspects;
  for (auto& holding : suspectsAmong(std::move(holdings), oldEnough, cluster.kinds())) {
    const std::string home = holding.workload.namespaceName;
    suspects[home].push_back(std::move(holding));
  }

  // One group that cannot be released must not keep the others, run after run.
  std::size_t failures = 0;
  const auto attempt = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const ApiError& error) {
      if (error.httpStatus() == 0) throw;
      cluster.reporter.warn(error.diagnostic());
      ++failures;
    }
  };
  MissingRights rights;
  const auto collect = [&](const std::string& home, const std::vector<Holding>& inNamespace) {
    const Usage usage = findUsage(cluster, home, groupsOf(inNamespace), rights);
    for (const auto& holding : inNamespace) {
      attempt([&] {
        if (discard(garbageIn(holding, usage, oldEnough), holding, cluster)) return;
        cluster.reporter.warn(
            {holding.workload.display() + " changed meanwhile, so it is left for the next time"});
      });
    }
  };
  for (const auto& entry : suspects) attempt([&] { collect(entry.first, entry.second); });
  if (const auto warning = rights.warning("the groups of some kinds are kept"))
    cluster.reporter.warn(*warning);
  if (failures > 0) {
    throw Error({"not all was released, after " + counted(failures, "failure")}, Error::Cause::cluster);
  }
}

}  // namespace gangline
