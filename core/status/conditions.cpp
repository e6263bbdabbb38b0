#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "status/gang_status.hpp"

namespace gangline {
namespace {

std::string whyBoundInPart(const GangStatus& status) {
  // Once some pods have succeeded, their successors come one by one.
  const bool hasProgressed =
      std::ranges::any_of(status.roles, [](const RoleSummary& role) { return role.succeeded > 0; });
  // A pod that no scheduler has looked at yet is usually a replacement that was just created.
  const bool isTransient = status.waitsFor(Wait::Cause::unseen);
  if (status.state != GangStatus::State::partial || hasProgressed || isTransient) return "";
  return fmt::format("only {} of the {} pods that it needs have nodes, and they hold that room", status.bound,
                     status.needed);
}

std::string whyOtherScheduler(const GangFacts& facts) {
  for (const Json& pod : facts.live.pods) {
    const std::string_view name = textAt(pod, {"spec", "schedulerName"});
    if (stageOfPod(pod) > PodStage::running || !facts.isOtherScheduler || !facts.isOtherScheduler(name)) {
      continue;
    }
    return fmt::format("the pod {} has the schedulerName {}; unless that is {}, it is placed on its own",
                       ObjectId::of(pod).name, inQuotes(name), facts.live.scheduler);
  }
  return "";
}

std::string whyLarger(const GangStatus& status, const Diagnosis& diagnosis) {
  ResourceList total;
  for (const RoleSummary& role : status.roles) {
    if (role.pods.created == 0) continue;
    total = std::move(total) + role.size * std::min(role.needed, role.members.created);
    const auto reserved = diagnosis.reservationFor(role.name).requests;
    for (const auto& [name, amount] : role.size.amounts()) {
      if (!reserved || amount <= reserved->get(name)) continue;
      return fmt::format("a pod of role {} asks for {}, and {} was reserved for it", role.name,
                         inWords(name, amount), roughly(name, reserved->get(name)));
    }
  }
  // A queue may leave some resources out of its sums.
  for (const auto& [name, amount] : diagnosis.reserved.amounts()) {
    if (total.get(name) <= amount) continue;
    return fmt::format("its pods ask for {}, and {} was reserved for them", inWords(name, total.get(name)),
                       roughly(name, amount));
  }
  return "";
}

std::string whyNotHeld(const GangStatus& status, const GangFacts& facts) {
  const Diagnosis& diagnosis = facts.diagnosis;
  const int needed = std::min(facts.live.gang.minMember(), status.needed);
  const int held = diagnosis.minimum.value_or(needed);
  if (!diagnosis.notHeld.empty() || !facts.live.hasWorkload || facts.live.spansGroups || held >= needed)
    return diagnosis.notHeld;
  return fmt::format("its group holds {} pods together, and it needs {}", held, needed);
}

std::string whyAcrossDomains(const TopologyConstraint& constraint, const GangFacts& facts) {
  std::map<std::string, int> podsByDomain;
  bool areAllBound = true;
  for (const Json& pod : facts.live.pods) {
    if (!facts.live.isMember(pod) || (!constraint.role.empty() && roleOfPod(pod) != constraint.role))
      continue;
    const auto node = facts.nodeLabels->find(textAt(pod, {"spec", "nodeName"}));
    if (!isLivePod(pod) || node == facts.nodeLabels->end()) {
      areAllBound = false;
    } else if (const auto domain = node->second.find(constraint.nodeLabel); domain != node->second.end()) {
      ++podsByDomain[domain->second];
    } else {
      return fmt::format("it requires {}, and has a pod on {}, which lacks that label", constraint.toString(),
                         node->first);
    }
  }
  std::vector<std::string> parts;
  int pods = 0;
  bool splitsSlice = false;
  for (const auto& [domain, count] : podsByDomain) {
    parts.push_back(fmt::format("{} in {}", count, domain));
    pods += count;
    splitsSlice = splitsSlice || (constraint.sliceSize > 0 && count % constraint.sliceSize != 0);
  }
  // A slice that merely lacks a pod is not split.
  const bool isAcross = constraint.sliceSize == 0
                            ? parts.size() > 1
                            : splitsSlice && areAllBound && pods % constraint.sliceSize == 0;
  return isAcross ? fmt::format("it requires {}, and has {}", constraint.toString(), join(parts)) : "";
}

std::string whyAcrossDomains(const GangFacts& facts) {
  for (const TopologyConstraint& constraint : facts.live.gang.topology.constraints) {
    if (!constraint.isRequired || facts.nodeLabels == nullptr) continue;
    if (std::string reason = whyAcrossDomains(constraint, facts); !reason.empty()) return reason;
  }
  return "";
}

}  // namespace

std::vector<Condition> conditionsOf(const GangStatus& status, const GangFacts& facts) {
  const std::string notHeld = whyNotHeld(status, facts);
  std::vector<Condition> conditions = {
      {"bound-in-part", facts.live.spansGroups ? "" : whyBoundInPart(status)},
      {"unqueued", facts.diagnosis.unqueued},
      {"other-scheduler", whyOtherScheduler(facts)},
      // A gang with more pods than were planned also requests more in sum, which is no second finding.
      {"larger-than-reserved",
       notHeld.empty() && !facts.live.spansGroups ? whyLarger(status, facts.diagnosis) : ""},
      {"not-held", notHeld},
      {"across-domains", whyAcrossDomains(facts)},
  };
  std::erase_if(conditions, [](const Condition& condition) { return condition.message.empty(); });
  return conditions;
}

}  // namespace gangline
