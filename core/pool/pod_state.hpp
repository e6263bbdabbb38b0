#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gangline/json.hpp"
#include "system/clock.hpp"

namespace gangline {

/// All that a pool needs to know of a pod.
struct PodState {
  /// A pod only ever moves down this list, so of two reports the further one is the newer.
  enum class Phase { requested, pending, bound, running, succeeded, failed };

  std::string name;
  std::string role = {};
  int index = 0;
  std::optional<int> generation = {};  ///< Of the group that it is in; none if it is kept apart.
  bool isLate = false;                 ///< That group may have been over when it came.

  std::string uid = {};
  Phase phase = Phase::requested;
  bool isDeleted = false;
  Duration grace = {};
  bool isDisrupted = false;  ///< Its end is the cluster's doing.
  std::string node = {};
  std::string address = {};
  std::string reason = {};
};

/// Empty unless it is a pod of the Application whose record has that uid.
std::optional<PodState> readPodState(const Json& pod, std::string_view recordUid);

/// The pod with only the fields that `readPodState` reads.
Json trimmedToPodState(const Json& pod);

/// Writes the name, the generation and the lateness.
void markPod(Json& pod, const PodState& state);

}  // namespace gangline
