#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "webhook/office.hpp"

namespace gangline::webhook {

/// Follows the served pods and objects, and gives each group that has news a turn of upkeep.
///
/// A workload that scales, is suspended or ends does so by its pods, so no workload is watched. Every replica
/// has a warden, since all that one does is safe to do twice.
class Warden {
 public:
  /// `onListed` is called each time that all pods have been read.
  Warden(Office& office, std::function<void()> onListed);
  Warden(const Warden&) = delete;
  Warden& operator=(const Warden&) = delete;
  ~Warden();

 private:
  void follow(const ObjectId& kind, std::function<void()> onListed);
  void hear(const Muster::News& news);
  void work(const std::stop_token& stop);

  Office& office_;
  /// Until then, every group would seem to have no pods.
  std::atomic<bool> knowsPods_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace gangline::webhook
