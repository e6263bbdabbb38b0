#pragma once

#include <optional>
#include <vector>

#include "capacity/simulation.hpp"
#include "gangline/source.hpp"
#include "kube/reader.hpp"
#include "reconcile/client_factory.hpp"

namespace gangline {

struct FitReport {
  std::vector<Fit> fits = {};
  std::optional<NodeCapacity> capacity = {};  ///< Before any of the gangs is placed.
  std::vector<Diagnostic> warnings = {};
};

/// `gangline fit`. It reads the snapshot if there is one. Otherwise it reads the cluster, where dry runs size
/// the pods. Throws Error.
FitReport fitOf(std::vector<Source> sources, ClientFactory& factory, CachingReader* snapshot);

}  // namespace gangline
