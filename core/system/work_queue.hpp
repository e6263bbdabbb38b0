#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace gangline {

/// Runs jobs that wait for I/O, on threads that start and end with the load. Jobs with the same key run in
/// order, and jobs with different keys at once.
class WorkQueue {
 public:
  /// It must not throw.
  using Job = std::function<void()>;

  WorkQueue(std::size_t mostThreads, std::size_t mostJobs) : mostThreads_(mostThreads), mostJobs_(mostJobs) {}
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  /// Waits for all jobs.
  ~WorkQueue();

  /// Returns false if too many jobs wait.
  bool post(const std::string& key, Job job);

 private:
  void work();

  std::size_t mostThreads_;
  std::size_t mostJobs_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::deque<Job>> jobsByKey_;  ///< The keys that have a job waiting or under way.
  std::deque<std::string> ready_;                     ///< The keys with no job under way.
  std::size_t jobs_ = 0;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
  bool isEnding_ = false;
};

}  // namespace gangline
