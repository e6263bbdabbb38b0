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

bool WorkQueue::post(const std::string& key, Job job) {
  const std::scoped_lock lock(mutex_);
  if (jobs_ == mostJobs_) return false;
  const bool isNewKey = !jobsByKey_.contains(key);
  if (isNewKey && ready_.size() >= idle_ && threads_ < mostThreads_) {
    try {
      std::thread([this] { work(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {
      if (threads_ == 0) return false;
    }
  }
  ++jobs_;
  jobsByKey_[key].push_back(std::move(job));
  if (isNewKey) ready_.push_back(key);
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
    const auto entry = jobsByKey_.find(ready_.front());
    ready_.pop_front();
    Job job = std::move(entry->second.front());
    entry->second.pop_front();

    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();

    --jobs_;
    if (entry->second.empty()) {
      jobsByKey_.erase(entry);
    } else {
      ready_.push_back(entry->first);
    }
  }
  --threads_;
  changed_.notify_all();
}

}  // namespace gangline
