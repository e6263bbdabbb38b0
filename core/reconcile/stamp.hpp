#pragma once

// The annotations gangline.dev/submitted and gangline.dev/attempt. Their format is described in
// docs/cluster.md.

#include <map>
#include <optional>
#include <string>

#include "pipeline/planner.hpp"

namespace gangline {

/// Objects are created in this order, and deleted in reverse.
enum class Stage {
  record,  ///< An Application's record, which owns all the rest.
  before,
  workload,  ///< The workload or its pods. Where there is no record, these own the rest.
  spares,    ///< Pods in further groups, which must not take the queue's room ahead of their gang.
  after,
};

constexpr bool isWorkloadStage(Stage stage) { return stage == Stage::workload || stage == Stage::spares; }

/// Which run an object is part of, and what was asked for.
struct Stamp {
  std::string run;
  // Fingerprints of the input rather than of the plan, which a newer plugin or a LimitRange may change.
  std::string manifest;
  std::string settings;
  int minimum = 0;
  Stage stage = Stage::workload;

  [[nodiscard]] bool asksTheSameAs(const Stamp& other) const {
    return manifest == other.manifest && settings == other.settings;
  }
  [[nodiscard]] bool isSameRunAs(const Stamp& other) const {
    return run == other.run && asksTheSameAs(other);
  }
};

/// The stamp's `run` is left empty.
Stamp stampFor(const Intake& intake, const PlannerConfig& config);

std::string newRunId();

void writeStamp(Json& object, const Stamp& stamp);

/// Empty if there is none, or it is damaged or of a later format.
std::optional<Stamp> readStamp(const Json& object);

/// Whether two objects were made from the same manifest and settings. False if either has no stamp.
bool isFromSameInput(const Json& one, const Json& other);

/// Fingerprints of the fields that a controller may take over whole, as gangline sent them: a workload's
/// lists without keys, and its parallelism. They are by the field's path, and only they tell a controller's
/// change from an edit of the manifest.
std::map<std::string, std::string> sentFieldsOf(const Json& workload);

/// A run may take several attempts, even at once, and each knows its own objects by this mark.
void markAttempt(Json& object, const std::string& attempt);
bool isFromAttempt(const Json& object, std::string_view attempt);

/// The stage in the object's stamp. A rendered object has no stamp, so its kind and its record decide.
Stage stageOf(const Json& object);

}  // namespace gangline
