#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "support/dice.hpp"
#include "support/fake_api.hpp"

namespace gangline::test {

/// Runs actors against one FakeApi, and lets one request through at a time, in an order that the dice choose.
class Interleaving {
 public:
  /// It is given the URL of its own way to the API server.
  using Actor = std::function<void(const std::string& url)>;

  /// `afterEach` is called after each request, while no other is let through.
  Interleaving(
      FakeApi& api, Dice& dice, std::function<void()> afterEach = [] {})
      : api_(api), dice_(dice), afterEach_(std::move(afterEach)) {}

  /// Returns once all have ended. Actors must not throw.
  void run(const std::vector<Actor>& actors);

 private:
  struct Lane {
    int waiting = 0;
    int granted = 0;
    bool hasEnded = false;
  };

  WebReply answerInTurn(Lane& lane, const WebRequest& request);
  void grantTurns();

  FakeApi& api_;
  Dice& dice_;
  std::function<void()> afterEach_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Lane> lanes_;
};

}  // namespace gangline::test
