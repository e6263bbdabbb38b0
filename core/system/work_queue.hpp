#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace gangline {

/// Does jobs that wait for I/O. Those of one lane go in turn, and lanes go side by side, on threads that
/// come and go with the work.
class WorkQueue {
 public:
  /// It must not throw.
  using Job = std::function<void()>;

  WorkQueue(std::size_t mostThreads, std::size_t mostJobs) : mostThreads_(mostThreads), mostJobs_(mostJobs) {}
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  /// Waits for all jobs.
  ~WorkQueue();

  /// False if there are too many.
  bool post(const std::string& lane, Job job);

 private:
  void work();

  std::size_t mostThreads_;
  std::size_t mostJobs_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::deque<Job>> lanes_;  ///< Those that have a job waiting or under way.
  std::deque<std::string> ready_;                 ///< Those of them that have none under way.
  std::size_t jobs_ = 0;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
  bool isEnding_ = false;
};

}  // namespace gangline
