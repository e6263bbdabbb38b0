#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/planner.hpp"
#include "render/sheet.hpp"

namespace gangline {

/// A workload whose plan depends on other documents.
struct Deferred {
  std::vector<Item*> items;
  std::unique_ptr<Intake> intake = {};
  /// Set instead of `intake` for a loose pod, which may form a gang with pods in other documents.
  std::vector<Parsed> pods = {};
  std::string sharedName = {};
  /// Set instead of `intake` for a workload whose kind may need objects in other documents.
  std::optional<Parsed> unread = {};
  Neighbours neighbours = {};
};

/// Joins loose pods into gangs, and tells each workload what the rest of the input says about it.
/// Every result has an intake.
std::vector<Deferred> relate(std::vector<std::vector<Deferred>> bySheet, const std::vector<Sheet>& sheets,
                             const PlannerConfig& config);

}  // namespace gangline
