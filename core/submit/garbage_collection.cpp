#include "submit/garbage_collection.hpp"

#include <deque>

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "reconcile/reconcile.hpp"
#include "submit/inventory.hpp"

namespace gangline {

void collectGarbageIn(const std::string& namespaceName, Duration grace, const ClusterContext& cluster) {
  // Groups are read before their users, so that a workload that comes meanwhile is seen.
  const Inventory inventory(cluster, namespaceName, std::string(keys::group));
  if (const auto& denial = inventory.podsDenied()) throw ApiError(*denial);
  const GangSpec spec{.idleSince = cluster.client.now() - std::chrono::ceil<std::chrono::seconds>(grace)};

  // Finding the users takes a list of every workload, so it is done only for gangs that would be released
  // without any.
  std::deque<ObservedGang> suspects;
  std::map<std::string, std::vector<ObservedGang*>> byNamespace;
  for (const GangKey& key : inventory.keys()) {
    ObservedGang gang = inventory.observe(key);
    if (desired(spec, gang, cluster.config).obsolete.empty()) continue;
    byNamespace[key.workload.namespaceName].push_back(&suspects.emplace_back(std::move(gang)));
  }

  // One group that cannot be released must not keep the others, run after run.
  std::size_t failures = 0;
  const auto attempt = [&](const std::string& subject, const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const ApiError& error) {
      if (error.httpStatus() == 0) throw;
      const bool hasChanged = error.reason() == ApiError::Reason::conflict;
      cluster.reporter.warn(hasChanged
                                ? Diagnostic{subject + " changed meanwhile, so it is left for the next time"}
                                : error.diagnostic());
      failures += hasChanged ? 0 : 1;
      return false;
    }
  };
  MissingRights rights;
  for (const auto& entry : byNamespace) {
    if (!attempt(entry.first,
                 [&] { observeUsers(ApiReader(cluster.client, &rights), entry.second, cluster.config); })) {
      continue;
    }
    for (ObservedGang* gang : entry.second) {
      Applier applier(cluster, {});
      attempt(gang->key.workload.display(), [&] { reconcile(spec, *gang, applier); });
    }
  }
  if (const auto warning = rights.warning("the groups of some kinds are kept")) {
    cluster.reporter.warn(*warning);
  }
  if (failures > 0) {
    throw Error({"not all was released, after " + counted(failures, "failure")}, Error::Cause::cluster);
  }
}

}  // namespace gangline
