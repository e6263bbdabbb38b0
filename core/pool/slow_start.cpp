#include "pool/slow_start.hpp"

#include <algorithm>

namespace gangline {

std::string batchKeyOf(const PoolAction& action) {
  if (const auto* create = std::get_if<action::CreatePod>(&action)) return "create " + create->pod.role;
  return std::to_string(action.index());
}

void SlowStart::startBatch(Deadline now) {
  batch = {};
  batchStart_ = now;
  for (auto& [key, limit] : limits_) limit.inBatch = 0;
}

bool SlowStart::offer(PoolAction action, Deadline notBefore) {
  Limit& limit = limits_[batchKeyOf(action)];
  const Deadline due = std::max(notBefore, limit.timer.due());
  if (due > batchStart_) batch.dueAt = std::min(batch.dueAt, due);
  if (due > batchStart_ || limit.inBatch >= limit.batchSize) return false;
  ++limit.inBatch;
  batch.actions.push_back(std::move(action));
  return true;
}

void SlowStart::onResult(const PoolAction& action, bool hasSucceeded, Deadline now) {
  constexpr int largestBatch = 64;  // The pool does nothing else until a batch has ended.
  Limit& limit = limits_[batchKeyOf(action)];
  if (hasSucceeded) {
    limit.timer.succeed(now);
    if (limit.timer.due() <= now) limit.batchSize = std::min(limit.batchSize + 1, largestBatch);
  } else {
    limit.timer.fail(now, backoff_);
    limit.batchSize = 1;  // One request is enough to find out whether the failure lasts.
  }
}

}  // namespace gangline
