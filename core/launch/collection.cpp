#include "launch/collection.hpp"

#include "gang/keys.hpp"
#include "launch/garbage.hpp"
#include "launch/teardown.hpp"

namespace gangline {
namespace {

void discard(Garbage garbage, const Holding& holding, const Site& site) {
  if (garbage.objects.empty()) return;
  const std::string gang = holding.workload.display();
  Convergence convergence(site, condemn(std::move(garbage.objects), site), gang,
                          gang + " in " + holding.workload.namespaceName + ": " + garbage.reason);
  convergence.spareChanged();  // A submit may be taking it up again at this moment.
  try {
    convergence.reach({});
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::conflict) throw;
    site.reporter.warn({gang + " changed meanwhile, so it is left for the next time"});
  }
}

}  // namespace

void collectGarbageIn(const std::string& namespaceName, Duration grace, const Site& site) {
  // Groups are read before their workloads, so that a workload that comes meanwhile is seen.
  std::vector<Holding> holdings = holdingsIn(takeInventory(site, namespaceName, std::string(keys::group)));
  const Timestamp oldEnough = site.client.now() - std::chrono::ceil<std::chrono::seconds>(grace);
  std::map<std::string, std::vector<Holding>> suspects;
  for (auto& holding : holdings) {
    if (garbageIn(holding, {}, oldEnough).objects.empty()) continue;
    const std::string home = holding.workload.namespaceName;
    suspects[home].push_back(std::move(holding));
  }

  MissingRights rights;
  for (const auto& [home, inNamespace] : suspects) {
    std::set<std::string> groups;
    for (const auto& holding : inNamespace) groups.insert(holding.group);
    const Usage usage = findUsage(site.client, home, groups, rights);
    for (const auto& holding : inNamespace) discard(garbageIn(holding, usage, oldEnough), holding, site);
  }
  if (const auto warning = rights.warning("the groups of some kinds are kept")) site.reporter.warn(*warning);
}

}  // namespace gangline
