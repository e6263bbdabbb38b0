#include "survey/flaws.hpp"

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

std::string whyOtherScheduler(const Hearing& hearing) {
  for (const Json& pod : hearing.live.pods) {
    const std::string_view name = textAt(pod, {"spec", "schedulerName"});
    if (stageOfPod(pod) > PodStage::running || !hearing.isForeign || !hearing.isForeign(name)) continue;
    return fmt::format("the pod {} has the schedulerName {}; unless that is {}, it is placed on its own",
                       ObjectId::of(pod).name, inQuotes(name), hearing.live.scheduler);
  }
  return "";
}

std::string whyLarger(const GangStatus& status, const Testimony& testimony) {
  ResourceList total;
  for (const RoleTally& role : status.roles) {
    if (role.created == 0) continue;
    total = std::move(total) + role.size * std::min(role.needed, role.members.created);
    const auto seats = testimony.roles.find(role.name);
    const auto reserved = seats != testimony.roles.end() ? seats->second.requests : std::nullopt;
    for (const auto& [name, amount] : role.size.amounts()) {
      if (!reserved || amount <= reserved->get(name)) continue;
      return fmt::format("a pod of role {} asks for {}, and {} was reserved for it", role.name,
                         inWords(name, amount), roughly(name, reserved->get(name)));
    }
  }
  // A queue may leave some resources out of its sums.
  for (const auto& [name, amount] : testimony.reserved.amounts()) {
    if (total.get(name) <= amount) continue;
    return fmt::format("its pods ask for {}, and {} was reserved for them", inWords(name, total.get(name)),
                       roughly(name, amount));
  }
  return "";
}

std::string whyNotHeld(const GangStatus& status, const Hearing& hearing) {
  const Testimony& testimony = hearing.testimony;
  const int first = std::min(hearing.live.gang.minMember(), status.needed);
  if (!testimony.notHeld.empty() || !hearing.live.isCounted || testimony.minimum.value_or(first) >= first) {
    return testimony.notHeld;
  }
  return fmt::format("its group holds {} pods together, and it needs {}", testimony.minimum.value_or(0),
                     first);
}

}  // namespace

std::vector<Flaw> flawsOf(const GangStatus& status, const Hearing& hearing) {
  const std::string notHeld = whyNotHeld(status, hearing);
  std::vector<Flaw> flaws = {
      {Flaw::Sort::boundInPart, whyBoundInPart(status)},
      {Flaw::Sort::unqueued, hearing.testimony.unqueued},
      {Flaw::Sort::otherScheduler, whyOtherScheduler(hearing)},
      // More pods than were planned ask for more in sum, too.
      {Flaw::Sort::largerThanReserved, notHeld.empty() ? whyLarger(status, hearing.testimony) : ""},
      {Flaw::Sort::notHeld, notHeld},
  };
  std::erase_if(flaws, [](const Flaw& flaw) { return flaw.message.empty(); });
  return flaws;
}

}  // namespace gangline
