#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gangline/json.hpp"
#include "system/clock.hpp"

namespace gangline {

/// All that a pool needs to know of a pod.
struct PodState {
  /// A pod only ever moves down this list, so of two observations the later phase is the newer.
  enum class Phase { requested, pending, bound, running, succeeded, failed };

  std::string name;
  std::string role = {};
  int index = 0;
  std::optional<int> generation = {};  ///< The generation of its group; empty if it is in none.
  bool isLate = false;                 ///< The group may have ended before the pod was created.

  std::string uid = {};
  Phase phase = Phase::requested;
  bool isDeleted = false;
  Duration grace = {};
  bool isDisrupted = false;  ///< The cluster evicted or preempted the pod.
  std::string node = {};
  std::string address = {};
  std::string reason = {};
};

/// Returns nothing unless the pod belongs to the Application whose record has that uid.
std::optional<PodState> readPodState(const Json& pod, std::string_view recordUid);

/// Returns the pod with only the fields that `readPodState` reads.
Json trimmedToPodState(const Json& pod);

/// Writes the state's `name`, `generation` and `isLate` to a pod that is about to be created.
void markPod(Json& pod, const PodState& state);

}  // namespace gangline
