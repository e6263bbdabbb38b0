#include "status/advice.hpp"

#include <fmt/core.h>

#include "pipeline/identity.hpp"
#include "pipeline/queueing.hpp"

namespace gangline {

std::string howToChange(const LiveGang& live, const std::string& setting) {
  const Gang& gang = live.gang;
  if (gang.served) {
    return setting.empty()
               ? "delete the workload, and create it again"
               : "delete the workload, and create it again with the annotation gangline.dev/" + setting;
  }
  const std::string flag = setting.empty() ? "" : " --" + setting + " NAME";
  if (live.isPool) {
    return fmt::format("run `{}`, and then `gangline run -f FILE -n {}{}`", deleteCommandFor(gang),
                       gang.namespaceName, flag);
  }
  const auto [queueing, placing] = SchedulerName::of(live.scheduler);
  return fmt::format("run `gangline apply -f FILE -n {} --scheduler {}{}{} --force` with its other flags",
                     gang.namespaceName, placing.empty() ? "NAME" : placing,
                     queueing.empty() ? "" : " --queueing " + queueing, flag);
}

std::string adviceFor(Wait::Cause cause, const LiveGang& live) {
  using enum Wait::Cause;
  const ObjectId id = workloadOf(live.gang);
  switch (cause) {
    case queueMissing:
      return "create the queue; or " + howToChange(live, "queue");
    case queueClosed:
      return "have the queue opened; or " + howToChange(live, "queue");
    case priorityClassMissing:
      return "create the class; or correct its name, and " + howToChange(live);
    case overQuota:
      return "wait for other work in the queue to end, ask for less, or have the quota raised";
    case noRoom:
      return "wait for other pods to end, add nodes, or ask for less";
    case tooFewPods:
      if (live.isPool) return "check that its `gangline run` is running, which replaces lost pods";
      if (id.kind == "Application" || id.kind == "Pod") {
        return fmt::format("create the missing pods; or run `{}`, and create it again",
                           deleteCommandFor(live.gang));
      }
      return fmt::format("see `kubectl describe {} -n {}`, and check that its controller is running",
                         id.reference(), id.namespaceName);
    case groupMissing:
      if (live.gang.served) return "check that `gangline serve` is running, which creates the group";
      if (live.isPool) return "check that its `gangline run` is running, which creates the group";
      return howToChange(live);
    case gated:
      return "whatever added the gate must remove it; check that it is running";
    case suspended:
      return fmt::format("run `gangline resume {} -n {}`", id.display(), id.namespaceName);
    case unknown:
      return "ask for the rights in templates/rbac/viewer.yaml, or add those kinds to the snapshot";
    default:
      return "";
  }
}

}  // namespace gangline
