#include "pool/pod_state.hpp"

#include <charconv>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {
namespace {

using Phase = PodState::Phase;

Phase phaseOf(const Json& pod) {
  const std::string_view phase = textAt(pod, {"status", "phase"});
  if (phase == "Succeeded") return Phase::succeeded;
  if (phase == "Failed") return Phase::failed;
  if (phase == "Running") return Phase::running;
  return isBound(pod) ? Phase::bound : Phase::pending;
}

/// Kubernetes' own condition is DisruptionTarget, and other evictors use similar names.
const Json& disruptionOf(const Json& pod) {
  static const Json none;
  for (const Json& condition : listAt(pod, {"status", "conditions"})) {
    if (textAt(condition, {"type"}).ends_with("Target") && textAt(condition, {"status"}) == "True") {
      return condition;
    }
  }
  return none;
}

std::string whyEnded(const Json& pod) {
  if (const auto reason = textAt(disruptionOf(pod), {"reason"}); !reason.empty()) return std::string(reason);
  if (const auto reason = textAt(pod, {"status", "reason"}); !reason.empty()) return std::string(reason);
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const auto& container : listAt(pod, {"status", list})) {
      const Json* code = find(container, {"state", "terminated", "exitCode"});
      if (code == nullptr || *code == 0) continue;
      return fmt::format("container {} exited with {} ({})", textAt(container, {"name"}), plainText(*code),
                         textAt(container, {"state", "terminated", "reason"}));
    }
  }
  return "";
}

/// A pod from `submit` has no such annotation, and is in the first group unless it is a spare.
void readWorkerAnnotation(const Json& pod, PodState& state) {
  const Json note = Json::parse(textAt(pod, FieldPath::annotation(keys::worker)), nullptr, false);
  if (!note.is_object()) {
    if (stageOf(pod) != Stage::spares) state.generation = 0;
    return;
  }
  state.generation = intAt(note, {"generation"});
  state.isLate = child(note, "late") != nullptr;
}

}  // namespace

std::optional<PodState> readPodState(const Json& pod, std::string_view recordUid) {
  PodState state{std::string(textAt(pod, {"metadata", "name"})), roleOfPod(pod)};
  const std::string_view host = textAt(pod, {"spec", "hostname"});
  const std::string_view digits = host.substr(host.rfind('-') + 1);
  if (!isOwnedBy(pod, recordUid) || textAt(pod, FieldPath::label(keys::application)).empty() ||
      std::from_chars(digits.begin(), digits.end(), state.index).ec != std::errc()) {
    return std::nullopt;
  }
  readWorkerAnnotation(pod, state);
  state.uid = uidOf(pod);
  state.phase = phaseOf(pod);
  state.isDeleted = isTerminating(pod);
  state.grace = std::chrono::seconds(intAt(pod, {"metadata", "deletionGracePeriodSeconds"}).value_or(0));
  state.isDisrupted = !disruptionOf(pod).is_null();
  state.node = textAt(pod, {"spec", "nodeName"});
  state.address = textAt(pod, {"status", "podIP"});
  if (state.isDeleted || state.phase == PodState::Phase::failed) state.reason = whyEnded(pod);
  return state;
}

Json trimmedToPodState(const Json& pod) {
  Json kept = onlyFields(pod, {{"apiVersion"},
                               {"kind"},
                               {"metadata", "name"},
                               {"metadata", "uid"},
                               {"metadata", "ownerReferences"},
                               {"metadata", "deletionTimestamp"},
                               {"metadata", "deletionGracePeriodSeconds"},
                               FieldPath::label(keys::role),
                               FieldPath::label(keys::application),
                               FieldPath::annotation(keys::worker),
                               {"spec", "hostname"},
                               {"spec", "nodeName"},
                               {"status", "phase"},
                               {"status", "podIP"}});
  // Only a pod from `submit` needs its stamp, and only a pod that is ending needs its whole status.
  const FieldPath stamp = FieldPath::annotation(keys::submitted);
  if (find(pod, FieldPath::annotation(keys::worker)) == nullptr) assign(kept, stamp, textAt(pod, stamp));
  if (isTerminating(pod) || phaseOf(pod) == Phase::failed || !disruptionOf(pod).is_null()) {
    member(kept, "status") = pod.value("status", Json());
  }
  return kept;
}

void markPod(Json& pod, const PodState& state) {
  Json note = Json::object();
  if (state.generation) note["generation"] = *state.generation;
  if (state.isLate) note["late"] = true;
  assign(pod, {"metadata", "name"}, state.name);
  assign(pod, FieldPath::annotation(keys::worker), note.dump());
}

}  // namespace gangline
