#pragma once

#include <map>
#include <string>
#include <vector>

#include "kube/backoff.hpp"
#include "pool/action.hpp"

namespace gangline {

/// The actions may run in any order, or all at once. If there are none, the pool has nothing to do until
/// `dueAt` or the next event.
struct Batch {
  std::vector<PoolAction> actions = {};
  Deadline dueAt = Deadline::max();
};

/// Actions with the same key fail for the same reasons, so they share a backoff and a batch size.
std::string batchKeyOf(const PoolAction& action);

/// Builds batches that grow while requests succeed, and shrink to one request after a failure.
class SlowStart {
 public:
  explicit SlowStart(Duration firstPause) : backoff_{firstPause, firstPause * 16} {}

  void startBatch(Deadline now);
  /// Adds the action to `batch`. Returns false if the action is not due, or the batch has enough of its key.
  bool offer(PoolAction action, Deadline notBefore = {});
  void onResult(const PoolAction& action, bool hasSucceeded, Deadline now);

  Batch batch;

 private:
  struct Limit {
    BackoffTimer timer;
    int batchSize = 16;
    int inBatch = 0;
  };

  Backoff backoff_;
  Deadline batchStart_;
  std::map<std::string, Limit> limits_;
};

}  // namespace gangline
