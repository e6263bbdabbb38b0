#include "status/conditions.hpp"

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

std::string whyBoundInPart(const GangStatus& status) {
  // Once work is done, pods are replaced one by one.
  const bool hasProgressed =
      std::ranges::any_of(status.roles, [](const RoleTally& role) { return role.succeeded > 0; });
  // A pod that no scheduler has looked at yet is most often a replacement, a moment old.
  const bool isInPassing = status.wait && status.wait->cause == Wait::Cause::unseen;
  if (status.state != GangStatus::State::partial || hasProgressed || isInPassing) return "";
  return fmt::format("only {} of the {} pods that it needs have nodes, and they hold that room", status.bound,
                     status.needed);
}

std::string whyOtherScheduler(const Evidence& evidence) {
  for (const Json& pod : evidence.live.pods) {
    const std::string_view name = textAt(pod, {"spec", "schedulerName"});
    if (stageOfPod(pod) > PodStage::running || !evidence.isForeign || !evidence.isForeign(name)) continue;
    return fmt::format("the pod {} has the schedulerName {}; unless that is {}, it is placed on its own",
                       ObjectId::of(pod).name, inQuotes(name), evidence.live.scheduler);
  }
  return "";
}

std::string whyLarger(const GangStatus& status, const Diagnosis& diagnosis) {
  ResourceList total;
  for (const RoleTally& role : status.roles) {
    if (role.created == 0) continue;
    total = std::move(total) + role.size * std::min(role.needed, role.members.created);
    const auto seats = diagnosis.roles.find(role.name);
    const auto reserved = seats != diagnosis.roles.end() ? seats->second.requests : std::nullopt;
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

std::string whyNotHeld(const GangStatus& status, const Evidence& evidence) {
  const Diagnosis& diagnosis = evidence.diagnosis;
  const int first = std::min(evidence.live.gang.minMember(), status.needed);
  if (!diagnosis.notHeld.empty() || !evidence.live.isCounted || diagnosis.minimum.value_or(first) >= first) {
    return diagnosis.notHeld;
  }
  return fmt::format("its group holds {} pods together, and it needs {}", diagnosis.minimum.value_or(0),
                     first);
}

}  // namespace

std::vector<Condition> conditionsOf(const GangStatus& status, const Evidence& evidence) {
  const std::string notHeld = whyNotHeld(status, evidence);
  std::vector<Condition> conditions = {
      {Condition::Sort::boundInPart, whyBoundInPart(status)},
      {Condition::Sort::unqueued, evidence.diagnosis.unqueued},
      {Condition::Sort::otherScheduler, whyOtherScheduler(evidence)},
      // More pods than were planned ask for more in sum, too.
      {Condition::Sort::largerThanReserved, notHeld.empty() ? whyLarger(status, evidence.diagnosis) : ""},
      {Condition::Sort::notHeld, notHeld},
  };
  std::erase_if(conditions, [](const Condition& condition) { return condition.message.empty(); });
  return conditions;
}

}  // namespace gangline
