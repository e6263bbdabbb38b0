#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>

#include "system/clock.hpp"
#include "webhook/marks.hpp"

namespace gangline::webhook {

/// Which group to look at when. No two threads get the same one at once.
class Agenda {
 public:
  struct Turn {
    GroupKey group;
    int setbacks;  ///< How many turns in a row it has needed another.
  };

  /// No later than `delay` from now; if it is being looked at, once more.
  void wake(const GroupKey& group, Duration delay);

  /// Empty once a stop is requested.
  std::optional<Turn> take(const std::stop_token& stop);
  /// `next` is when it wants its next turn at the latest.
  void finish(const GroupKey& group, std::optional<Duration> next, bool isSetBack);

 private:
  struct Slot {
    Deadline due = Deadline::max();
    bool isTaken = false;
    int setbacks = 0;
  };

  void bringForward(const GroupKey& group, Slot& slot, Deadline due);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<GroupKey, Slot> slots_;
  std::set<std::pair<Deadline, GroupKey>> queue_;  ///< Those that are not taken.
};

}  // namespace gangline::webhook
