#include "system/work_queue.hpp"

#include <algorithm>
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

bool WorkQueue::post(const std::string& key, Job job, const std::string& flow) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() == mostJobs_ || (!flow.empty() && 2 * jobs_.count(flow) >= mostJobs_)) return false;
  const bool isNewKey = !jobsByKey_.contains(key);
  if (isNewKey && ready_.size() >= idle_ && threads_ < mostThreads_) {
    try {
      std::thread([this] { work(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {
      if (threads_ == 0) return false;
    }
  }
  jobs_.insert(flow);
  std::deque<Entry>& entries = jobsByKey_[key];
  const auto last = std::ranges::find(entries.rbegin(), entries.rend(), flow, &Entry::flow);
  const std::size_t first = entries.empty() ? 0 : entries.front().turn;
  const std::size_t turn = last != entries.rend() ? last->turn + 1 : first;
  entries.insert(std::ranges::upper_bound(entries, turn, {}, &Entry::turn), {std::move(job), flow, turn});
  if (isNewKey) ready_.push_back(key);
  changed_.notify_one();
  return true;
}

std::deque<std::string>::iterator WorkQueue::nextKey() {
  return std::ranges::find_if(ready_, [&](const std::string& key) {
    const std::string& flow = jobsByKey_.at(key).front().flow;
    return flow.empty() || 2 * running_.count(flow) < mostThreads_;
  });
}

void WorkQueue::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_;
    changed_.wait_for(lock, std::chrono::seconds(5), [&] { return nextKey() != ready_.end() || isEnding_; });
    --idle_;
    // A key that must wait is left to the threads that its flow has.
    const auto key = nextKey();
    if (key == ready_.end()) break;

    const auto entry = jobsByKey_.find(*key);
    ready_.erase(key);
    Entry next = std::move(entry->second.front());
    entry->second.pop_front();
    const auto running = running_.insert(next.flow);
    lock.unlock();
    std::exchange(next.job, nullptr)();
    lock.lock();
    running_.erase(running);
    jobs_.erase(jobs_.find(next.flow));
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
