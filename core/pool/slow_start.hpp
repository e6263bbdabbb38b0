#pragma once

// How fast errands may go. Those of one lane fail for the same reasons, and so wait together.

#include <map>
#include <string>
#include <vector>

#include "kube/backoff.hpp"
#include "pool/action.hpp"

namespace gangline {

std::string batchKeyOf(const PoolAction& action);

struct SlowStart {
  BackoffTimer backoff;
  std::size_t width = 16;  ///< How many errands it may have in a wave.

  void hear(bool hasSucceeded, Duration firstPause, Deadline now);
};

using SlowStarts = std::map<std::string, SlowStart>;

/// Executor to run in any order, or all at once. Without any, nothing is to be done before `dueAt` or news.
struct Batch {
  std::vector<PoolAction> actions = {};
  Deadline dueAt = Deadline::max();
};

/// Takes errands whose time has come, as far as their lanes allow.
class BatchBuilder {
 public:
  BatchBuilder(SlowStarts& lanes, Deadline now) : slowStarts_(lanes), now_(now) {}

  /// Adds it if it is admitted.
  bool offer(PoolAction action, Deadline notBefore = {});
  bool admits(const PoolAction& action, Deadline notBefore);
  void add(PoolAction action);

  [[nodiscard]] bool isEmpty() const { return batch.actions.empty(); }

  Batch batch;

 private:
  SlowStarts& slowStarts_;
  Deadline now_;
  std::map<std::string, std::size_t> taken_;
};

}  // namespace gangline
