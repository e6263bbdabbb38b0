#include "pipeline/tail.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/text.hpp"

namespace gangline {

void allowForTail(Workload& workload, const Scheduler& scheduler, bool isWatched) {
  Gang& gang = workload.gang;
  if (!workload.tail || gang.minMember() <= workload.tail->pods || gang.userGroup) return;
  const Resizing resizing = scheduler.resizingOf(gang);
  // Other schedulers apply the minimum only to the start.
  if (resizing.growth != Resizing::Growth::follow) return;
  const bool canBeLowered = resizing.whyNoShrink.empty();
  if (isWatched && canBeLowered) return;

  const Tail& tail = *workload.tail;
  const std::string risk =
      fmt::format("{}, so it may end with {} and wait for a minimum of {} for ever", tail.because,
                  counted(static_cast<std::size_t>(tail.pods), "pod"), gang.minMember());
  if (workload.hasStatedMinimum) {
    workload.warn(risk + "; " +
                  (canBeLowered ? "`gangline serve` lowers the minimum in time" : resizing.whyNoShrink));
    return;
  }
  workload.whyNoGang =
      fmt::format("{}; its minimum is {} instead, {}", risk, tail.pods,
                  canBeLowered ? "unless `gangline serve` watches it" : "since " + resizing.whyNoShrink);
  for (Role& role : gang.roles | std::views::reverse) {
    const int excess = std::min(gang.minMember() - tail.pods, role.firstWave());
    if (excess <= 0) continue;
    role.minAvailable = role.firstWave() - excess;
    role.counting.push_back(fmt::format("its last pods can meet a minimum of {}", role.minAvailable));
  }
}

}  // namespace gangline
