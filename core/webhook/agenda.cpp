#include "webhook/agenda.hpp"

#include <algorithm>

namespace gangline::webhook {

void Agenda::bringForward(const GroupKey& group, Slot& slot, Deadline due) {
  queue_.erase({slot.due, group});
  slot.due = std::min(slot.due, due);
  if (slot.isTaken) return;
  queue_.emplace(slot.due, group);
  if (queue_.begin()->second == group) changed_.notify_all();
}

void Agenda::wake(const GroupKey& group, Duration delay) {
  const std::scoped_lock lock(mutex_);
  bringForward(group, slots_[group], deadlineIn(delay));
}

std::optional<Agenda::Turn> Agenda::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto nextDue = [&] { return queue_.empty() ? Deadline::max() : queue_.begin()->first; };
  for (Deadline due = nextDue(); due > std::chrono::steady_clock::now(); due = nextDue()) {
    changed_.wait_until(lock, stop, std::min(due, deadlineIn(std::chrono::hours(1))),
                        [&] { return nextDue() != due; });
    if (stop.stop_requested()) return std::nullopt;
  }
  if (stop.stop_requested()) return std::nullopt;
  const GroupKey group = queue_.extract(queue_.begin()).value().second;
  Slot& slot = slots_.at(group);
  slot.due = Deadline::max();
  slot.isTaken = true;
  return Turn{group, slot.setbacks};
}

void Agenda::finish(const GroupKey& group, std::optional<Duration> next, bool isSetBack) {
  const std::scoped_lock lock(mutex_);
  Slot& slot = slots_.at(group);
  slot.isTaken = false;
  slot.setbacks = isSetBack ? slot.setbacks + 1 : 0;
  if (next || slot.due != Deadline::max()) {
    bringForward(group, slot, next ? deadlineIn(*next) : slot.due);
  } else {
    slots_.erase(group);
  }
}

}  // namespace gangline::webhook
