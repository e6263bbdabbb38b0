#pragma once

// The way in for the commands that only read: `fit` and `status`.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kube/snapshot.hpp"
#include "reconcile/client_factory.hpp"
#include "status/fit.hpp"
#include "status/status.hpp"

namespace gangline {

class Inspector {
 public:
  /// With `snapshots`, it asks no cluster.
  Inspector(const Options& options, ClusterOptions cluster, const std::vector<std::string>& snapshots,
            Listener listener);

  FitReport fit(std::vector<Source> sources);

  /// The gangs that `status` is asked about, by namespace. No name stands for all of either.
  using Question = std::map<std::string, std::vector<ObjectId>>;
  /// Each of `names` is `NAME` or `KIND/NAME`.
  [[nodiscard]] Question aboutNames(const std::vector<std::string>& names, bool allNamespaces) const;
  [[nodiscard]] Question aboutManifests(std::vector<Source> sources) const;

  StatusReport status(const Question& question);

 private:
  [[nodiscard]] StatusReport statusOfAll(const Reader& reader, const Question& question) const;

  ClientFactory factory_;
  std::optional<CachingReader> snapshot_;
};

}  // namespace gangline
