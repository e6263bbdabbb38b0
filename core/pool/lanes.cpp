#include "pool/lanes.hpp"

#include <algorithm>

namespace gangline {

std::string laneOf(const Errand& errand) {
  if (const auto* create = std::get_if<errand::Create>(&errand)) return "create " + create->pod.role;
  return std::to_string(errand.index());
}

void Lane::hear(bool hasSucceeded, Duration firstPause, Deadline now) {
  constexpr int mostDoublings = 4;
  constexpr std::size_t widest = 64;  // A wave holds up all that comes after it.
  if (hasSucceeded) {
    backoff.recover(now);
    if (backoff.until() <= now) width = std::min(width + 1, widest);
  } else {
    backoff.setBack(now, firstPause, mostDoublings);
    width = 1;  // One request finds out as much as many.
  }
}

bool WaveBuilder::offer(Errand errand, Deadline notBefore) {
  if (!admits(errand, notBefore)) return false;
  add(std::move(errand));
  return true;
}

bool WaveBuilder::admits(const Errand& errand, Deadline notBefore) {
  const std::string name = laneOf(errand);
  const Lane& lane = lanes_[name];
  const Deadline due = std::max(notBefore, lane.backoff.until());
  if (due > now_) wave.dueAt = std::min(wave.dueAt, due);
  return due <= now_ && taken_[name] < lane.width;
}

void WaveBuilder::add(Errand errand) {
  ++taken_[laneOf(errand)];
  wave.errands.push_back(std::move(errand));
}

}  // namespace gangline
