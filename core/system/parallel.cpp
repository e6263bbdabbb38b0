#include "system/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <sched.h>
#include <system_error>
#include <thread>
#include <vector>

namespace gangline {
namespace {

/// Unlike std::thread::hardware_concurrency, this respects taskset and cpusets.
std::size_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

}  // namespace

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t worthAThread = 32;
  constexpr std::size_t mostThreads = 8;
  const std::size_t threads = std::min(count / worthAThread, mostThreads);
  forEachOnThreads(count, threads > 1 ? std::min(threads, usableCores()) : 1, work);
}

void forEachOnThreads(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = count;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto drain = [&] {
    for (std::size_t index = next++; index < end; index = next++) {
      try {
        work(index);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (index >= end) return;
        end = index;
        failure = std::current_exception();
      }
    }
  };

  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(drain);
  } catch (const std::system_error&) {
    helpers.shrink_to_fit();  // No more threads are allowed; those there are will do.
  }
  drain();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gangline
