#pragma once

// How fast errands may go. Those of one lane fail for the same reasons, and so wait together.

#include <map>
#include <string>
#include <vector>

#include "pool/backoff.hpp"
#include "pool/errand.hpp"

namespace gangline {

std::string laneOf(const Errand& errand);

struct Lane {
  Backoff backoff;
  std::size_t width = 16;  ///< How many errands it may have in a wave.

  void hear(bool hasSucceeded, Duration firstPause, Deadline now);
};

using Lanes = std::map<std::string, Lane>;

/// Errands to run in any order, or all at once. Without any, nothing is to be done before `dueAt` or news.
struct Wave {
  std::vector<Errand> errands = {};
  Deadline dueAt = Deadline::max();
};

/// Takes errands whose time has come, as far as their lanes allow.
class WaveBuilder {
 public:
  WaveBuilder(Lanes& lanes, Deadline now) : lanes_(lanes), now_(now) {}

  /// Adds it if it is admitted.
  bool offer(Errand errand, Deadline notBefore = {});
  bool admits(const Errand& errand, Deadline notBefore);
  void add(Errand errand);

  [[nodiscard]] bool isEmpty() const { return wave.errands.empty(); }

  Wave wave;

 private:
  Lanes& lanes_;
  Deadline now_;
  std::map<std::string, std::size_t> taken_;
};

}  // namespace gangline
