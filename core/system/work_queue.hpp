#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace gangline {

/// Runs jobs that wait for I/O, on threads that start and end with the load. Jobs with the same key run in
/// order, and jobs with different keys at once.
///
/// A job may belong to a flow, such as a namespace. One flow gets at most half of the threads and of the room
/// for jobs, and flows that share a key take turns.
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
  bool post(const std::string& key, Job job, const std::string& flow = "");

 private:
  struct Entry {
    Job job;
    std::string flow;
    std::size_t turn;
  };

  void work();
  /// The first of `ready_` whose flow may have another thread.
  std::deque<std::string>::iterator nextKey();

  std::size_t mostThreads_;
  std::size_t mostJobs_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::deque<Entry>> jobsByKey_;  ///< The keys that have a job waiting or under way.
  std::deque<std::string> ready_;                       ///< The keys with no job under way.
  std::multiset<std::string> jobs_;                     ///< The flows of all jobs.
  std::multiset<std::string> running_;                  ///< The flows of those under way.
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
  bool isEnding_ = false;
};

}  // namespace gangline
