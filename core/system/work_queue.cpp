#include "system/work_queue.hpp"

#include <system_error>
#include <thread>
#include <utility>

namespace gangline {

WorkQueue::~WorkQueue() {
  std::unique_lock lock(mutex_);
  isEnding_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return threads_ == 0; });
}

bool WorkQueue::post(const std::string& lane, Job job) {
  const std::scoped_lock lock(mutex_);
  if (jobs_ == mostJobs_) return false;
  const bool isNewLane = !lanes_.contains(lane);
  if (isNewLane && ready_.size() >= idle_ && threads_ < mostThreads_) {
    try {
      std::thread([this] { work(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {
      if (threads_ == 0) return false;
    }
  }
  ++jobs_;
  lanes_[lane].push_back(std::move(job));
  if (isNewLane) ready_.push_back(lane);
  changed_.notify_one();
  return true;
}

void WorkQueue::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_;
    changed_.wait_for(lock, std::chrono::seconds(5), [&] { return !ready_.empty() || isEnding_; });
    --idle_;
    if (ready_.empty()) break;
    const auto lane = lanes_.find(ready_.front());
    ready_.pop_front();
    Job job = std::move(lane->second.front());
    lane->second.pop_front();

    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();

    --jobs_;
    if (lane->second.empty()) {
      lanes_.erase(lane);
    } else {
      ready_.push_back(lane->first);
    }
  }
  --threads_;
  changed_.notify_all();
}

}  // namespace gangline
