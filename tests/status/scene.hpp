#pragma once

// Snapshots of a cluster, put together from short pieces.

#include "support/gangline.hpp"

namespace gangline::test {

struct Scene {
  std::vector<Json> objects = {};

  /// Each document is YAML; `node` and `pod` write the usual ones.
  Scene& add(const std::string& documents);
  /// A Job or a Deployment as `render` prints it, with its group.
  Scene& addRendered(const std::string& manifest, const Words& flags);
  /// As the workload's controller would make them. `patch` is merged over each.
  Scene& addPods(int count, const std::string& patch = "{}");
  Scene& addEvent(const std::string& kind, const std::string& name, const std::string& fields);
  /// Merges `patch` over the first object of that kind.
  Scene& change(const std::string& kind, const std::string& patch);
  Scene& remove(const std::string& kind);

  [[nodiscard]] std::string group() const;
  [[nodiscard]] Outcome attempt(const Words& arguments, const std::string& input = "") const;

  /// The answer of `fit -o json`.
  [[nodiscard]] Json fit(const std::string& manifests, const Words& flags = {"--scheduler", "none"}) const;
  /// The one gang that `status -o json` lists.
  [[nodiscard]] Json status(const Words& flags = {}) const;
};

/// `more` is merged over it. Both have the parts of flow mappings.
std::string node(const std::string& name, const std::string& allocatable, const std::string& more = "");
std::string pod(const std::string& name, const std::string& nodeName, const std::string& requests,
                const std::string& more = "");

/// `waiting 0/4 over-quota`, and then any flaws.
std::string gistOf(const Json& status);

}  // namespace gangline::test
