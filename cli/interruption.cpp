#include "interruption.hpp"

#include <cstdio>
#include <pthread.h>

#include "system/clock.hpp"

namespace gangline::cli {
namespace {

/// It does nothing by default, so it can wake the listener.
constexpr int wakeUp = SIGURG;

void dieOf(int signal) {
  std::fflush(stdout);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
}

}  // namespace

Interruption::Interruption() {
  sigemptyset(&signals_);
  sigaddset(&signals_, wakeUp);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);  // As under nohup.
  }
  sigset_t blocked = signals_;
  sigaddset(&blocked, SIGPIPE);  // `| head` must not end a launch half way.
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  listener_ = std::jthread([this](const std::stop_token& done) { listen(done); });
}

Interruption::~Interruption() {
  listener_.request_stop();
  pthread_kill(listener_.native_handle(), wakeUp);
}

void Interruption::listen(const std::stop_token& done) {
  Deadline echoesUntil;
  for (int signal = 0; !done.stop_requested() && sigwait(&signals_, &signal) == 0;) {
    if (signal == wakeUp) continue;
    // `timeout`, and a terminal that closes, each send two at once.
    if (caught_ != 0 && timeUntil(echoesUntil) == Duration()) dieOf(signal);
    if (caught_.exchange(signal) == 0) echoesUntil = deadlineIn(Duration(200));
    source_.request_stop();
  }
}

void Interruption::passOn() const {
  if (caught_ != 0) dieOf(caught_);
}

}  // namespace gangline::cli
