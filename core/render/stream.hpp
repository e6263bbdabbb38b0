#pragma once

#include <vector>

#include "gangline/source.hpp"
#include "manifest/label_selector.hpp"
#include "pipeline/planner_config.hpp"
#include "render/sheet.hpp"

namespace gangline {

/// The input as a whole, with what becomes of each object.
struct Stream {
  std::vector<Sheet> sheets;
  std::vector<Diagnostic> warnings;
};

/// What the stream is planned for, which decides what is kept of each plan.
enum class Purpose { printYaml, printJson, explain, launch };

/// Reads the sources and plans every workload that `selector` matches. `complete` may first fill in what an
/// object leaves open, and is called from several threads.
Stream planStream(std::vector<Source> sources, const PlannerConfig& config, const LabelSelector& selector,
                  Purpose purpose, const std::function<void(Parsed&)>& complete = {});

}  // namespace gangline
