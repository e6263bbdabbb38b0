#include "pool/slow_start.hpp"

#include <algorithm>

namespace gangline {

std::string batchKeyOf(const PoolAction& action) {
  if (const auto* create = std::get_if<action::Create>(&action)) return "create " + create->pod.role;
  return std::to_string(action.index());
}

void SlowStart::hear(bool hasSucceeded, Duration firstPause, Deadline now) {
  constexpr std::size_t widest = 64;  // A wave holds up all that comes after it.
  if (hasSucceeded) {
    backoff.succeed(now);
    if (backoff.due() <= now) width = std::min(width + 1, widest);
  } else {
    backoff.fail(now, {firstPause, firstPause * 16});
    width = 1;  // One request finds out as much as many.
  }
}

bool BatchBuilder::offer(PoolAction action, Deadline notBefore) {
  if (!admits(action, notBefore)) return false;
  add(std::move(action));
  return true;
}

bool BatchBuilder::admits(const PoolAction& action, Deadline notBefore) {
  const std::string name = batchKeyOf(action);
  const SlowStart& lane = slowStarts_[name];
  const Deadline due = std::max(notBefore, lane.backoff.due());
  if (due > now_) batch.dueAt = std::min(batch.dueAt, due);
  return due <= now_ && taken_[name] < lane.width;
}

void BatchBuilder::add(PoolAction action) {
  ++taken_[batchKeyOf(action)];
  batch.actions.push_back(std::move(action));
}

}  // namespace gangline
