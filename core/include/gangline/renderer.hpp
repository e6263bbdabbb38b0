#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gangline/error.hpp"
#include "gangline/options.hpp"
#include "gangline/plan.hpp"
#include "gangline/source.hpp"

namespace gangline {

enum class OutputFormat { yaml, json };

struct Rendering {
  std::string text;
  std::vector<Diagnostic> warnings;
};

struct Explanation {
  std::vector<Plan> plans;
  std::vector<Diagnostic> warnings;  ///< The plans' warnings, and warnings about the input as a whole.
};

/// Puts manifests under a scheduler. Every function gives a whole result or throws Error, and may be
/// called from several threads.
class Renderer {
 public:
  /// Reads the config and the templates, and loads the plugins that they select.
  explicit Renderer(const Options& options);

  /// The sources with each workload decorated, in creation order.
  [[nodiscard]] Rendering render(std::vector<Source> sources, OutputFormat format = OutputFormat::yaml) const;

  [[nodiscard]] Explanation explain(std::vector<Source> sources) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Works as a KRM function, for kustomize: a ResourceList goes in and comes out. Its `functionConfig` holds
/// settings, which beat the config file's.
Rendering renderResourceList(const Options& options, Source input);

}  // namespace gangline
