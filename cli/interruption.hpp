#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace gangline::cli {

/// Turns the first Ctrl-C, SIGTERM or SIGHUP into a stop request, so that work can be undone. A second one
/// ends the process at once. Make it before any other thread.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

  /// If a signal came, dies of it, which is how a shell knows to stop a loop.
  void passOn() const;

 private:
  void listen(const std::stop_token& done);

  sigset_t signals_{};

  std::atomic<int> caught_ = 0;
  std::stop_source source_;
  std::jthread listener_;
};

}  // namespace gangline::cli
