#pragma once

#include <cstddef>
#include <functional>

namespace gangline {

/// Calls `work` for 0 to `count` - 1, on several threads when that pays. If calls throw, it rethrows the
/// exception of the lowest index, as a plain loop would.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work);

/// The same for work that mostly waits, on up to `threads` threads whatever the cores.
void forEachOnThreads(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

}  // namespace gangline
