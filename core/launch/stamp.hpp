#pragma once

// The annotation gangline.dev/submitted. Its format is described in docs/cluster.md.

#include <optional>
#include <string>

#include "pipeline/planner.hpp"

namespace gangline {

/// Which run an object is part of, and what was asked for.
struct Stamp {
  std::string run;
  // Fingerprints of the input rather than of the plan, which a newer plugin or a LimitRange may change.
  std::string manifest;
  std::string settings;

  [[nodiscard]] bool asksTheSameAs(const Stamp& other) const {
    return manifest == other.manifest && settings == other.settings;
  }
};

/// With no run yet.
Stamp stampFor(const Intake& intake, const Toolbox& toolbox);

std::string newRunId();

void writeStamp(Json& object, const Stamp& stamp);

/// Empty if there is none, or it is damaged or of a later format.
std::optional<Stamp> readStamp(const Json& object);

}  // namespace gangline
