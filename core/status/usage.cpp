#include "status/usage.hpp"

#include <fmt/core.h>

#include "capacity/shortage.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

bool competes(const GangStatus& status) {
  return status.waitsFor(Wait::Cause::noRoom) || status.waitsFor(Wait::Cause::overQuota);
}

/// The first few, and how many more there are.
std::string someOf(std::vector<std::string> names) {
  constexpr std::size_t most = 4;
  if (names.size() <= most) return join(names);
  const std::size_t more = names.size() - most;
  names.resize(most);
  return fmt::format("{} and {} more", join(names), more);
}

void addBlockers(GangStatus& status, const std::string& what, const std::vector<Blocker>& blockers) {
  std::vector<std::string> texts;
  for (const auto& [name, amount] : blockers) {
    texts.push_back(amount.empty() ? name : fmt::format("{} ({})", name, amount));
    status.behind.insert(name);
  }
  if (!texts.empty())
    status.remarks.push_back(fmt::format("{} is held by {}", what, someOf(std::move(texts))));
}

/// Says what the nodes lack. If they lack nothing, it names the constraints that may keep the pods out.
void explainPlacement(GangStatus& status, const Candidate& lacking, const Placement& placement,
                      const NodeCapacity& capacity) {
  for (const auto& shortage : placement.shortages) {
    status.remarks.push_back("of the pods that lack a node, " + shortage);
  }
  if (!placement.fits() || !capacity.hasAllPods || !status.waitsFor(Wait::Cause::noRoom)) return;
  std::set<std::string> constraints(lacking.skippedRules.begin(), lacking.skippedRules.end());
  if (status.members.bound > 0 &&
      std::ranges::any_of(lacking.gang.topology.constraints, &TopologyConstraint::isRequired)) {
    constraints.insert("the domains that its bound pods are in");
  }
  for (const Role& role : lacking.gang.roles) {
    const auto names = skippedRulesOf(role.pods.front(), capacity);
    constraints.insert(names.begin(), names.end());
  }
  status.remarks.push_back(
      "the nodes have room for its pods now" +
      (constraints.empty() ? "" : "; not evaluated: " + join({constraints.begin(), constraints.end()})));
}

}  // namespace

Gang remainderOf(const LiveGang& live, const GangStatus& status, const Diagnosis& diagnosis) {
  Gang gang = live.gang;
  gang.queue = status.queue;
  for (std::size_t index = 0; index < gang.roles.size(); ++index) {
    Role& role = gang.roles[index];
    const RoleSummary& now = status.roles[index];
    role.minAvailable =
        std::max(now.needed - now.members.bound - diagnosis.reservationFor(role.name).held, 0);
    role.size.requests = now.size;
    assign(role.pods.front(), {"metadata", "namespace"}, gang.namespaceName);
    const auto waits = [&](const Json& pod) {
      return roleOfPod(pod) == role.name && stageOfPod(pod) == PodStage::waiting;
    };
    if (const auto pod = std::ranges::find_if(live.pods, waits); pod != live.pods.end()) {
      role.pods.front() = *pod;
    } else if (!uidOf(role.pods.front()).empty()) {
      erase(role.pods.front(), FieldPath{"spec", "nodeName"});  // The scheduler chose that node.
    }
  }
  return gang;
}

void addQueueBlockers(GangStatus& status, const Candidate& candidate, const ResourceList& charges) {
  if (!competes(status) && !status.waitsFor(Wait::Cause::unseen)) return;
  for (const Quota& queue : candidate.queues) {
    const auto shortfall = shortfallOf(queue, charges);
    if (!status.waitsFor(Wait::Cause::overQuota) || !shortfall || shortfall->isPermanent) continue;
    std::vector<Blocker> blockers;
    blockers.reserve(queue.users.size());
    for (const Quota::User& user : queue.users) {
      blockers.push_back({user.name, user.used.empty() ? "" : user.used.toString()});
    }
    addBlockers(status, "the quota of the " + queue.name, blockers);
  }
  if (!candidate.ahead) return;
  status.position = static_cast<int>(candidate.ahead->size()) + 1;
  status.remarks.push_back(candidate.ahead->empty()
                               ? "it is first in its queue"
                               : fmt::format("it is number {} in its queue, after {}", *status.position,
                                             someOf(*candidate.ahead)));
}

void addNodeUsage(GangStatus& status, const Candidate& lacking, const NodeCapacity& capacity) {
  const Gang& remainder = lacking.gang;
  std::vector<Demand> demands;
  demands.reserve(remainder.roles.size());
  for (const Role& role : remainder.roles) demands.push_back(lacking.demandFor(role, role.minAvailable));
  status.gauges = gaugesOf(demands, capacity);
  if (!capacity.hasAllPods) status.unseen.insert("other namespaces' pods");
  if (!status.wait) return;
  if (remainder.members() > 0) {
    const Placement placement = place(demands, capacity);
    explainPlacement(status, lacking, placement, capacity);
    if (!placement.fits() && !isTooLargeFor(demands, capacity) && competes(status)) {
      const std::string own = remainder.namespaceName + "/" + asLabelValue(remainder.name);
      addBlockers(status, "the nodes' room", largestUsersOf(demands, capacity, own));
    }
  }

  // Waiting does not help if the whole minimum is too large for empty nodes.
  for (std::size_t index = 0; index < demands.size(); ++index) {
    demands[index] = lacking.demandFor(remainder.roles[index], status.roles[index].needed);
  }
  if (!isTooLargeFor(demands, capacity)) return;
  status.remarks.emplace_back(tooLargeForNodes);
  if (status.wait->cause == Wait::Cause::noRoom) status.wait->remedy = "add nodes, or ask for less";
}

void addQuotaUsage(GangStatus& status, const std::vector<Quota>& quotas, const ResourceList& charges) {
  std::ranges::move(gaugesOf(quotas, charges), std::back_inserter(status.gauges));
  if (!status.wait || status.wait->cause != Wait::Cause::overQuota) return;
  for (const Quota& quota : quotas) {
    const auto shortfall = shortfallOf(quota, charges);
    if (!shortfall || !shortfall->isPermanent) continue;
    status.remarks.push_back(shortfall->text + " in all");
    // Waiting may still help if another flavor can take the gang, or if its queue can borrow.
    if (quota.oneOf.empty() && quota.whyNotFinal.empty()) {
      status.wait->remedy = "ask for less, or have the quota raised";
    }
  }
}

void addFullQueues(GangStatus& status, const std::vector<Quota>& queues, const ResourceList& lacking) {
  if (!status.waitsFor(Wait::Cause::noRoom)) return;
  for (const Quota& queue : queues) {
    if (!queue.oneOf.empty()) continue;  // A flavor is charged on admission, so `used` includes this gang.
    if (const auto shortfall = shortfallOf({queue.name, queue.limit, queue.used}, lacking)) {
      status.remarks.push_back(shortfall->text);
    }
  }
}

}  // namespace gangline
