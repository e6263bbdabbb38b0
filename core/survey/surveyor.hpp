#pragma once

// The way in for the commands that only read: `fit` and `status`.

#include <optional>
#include <string>
#include <vector>

#include "launch/outpost.hpp"
#include "survey/forecast.hpp"
#include "survey/roll_call.hpp"
#include "survey/snapshot.hpp"

namespace gangline {

class Surveyor {
 public:
  /// With `snapshots`, it asks no cluster.
  Surveyor(const Options& options, ClusterOptions cluster, const std::vector<std::string>& snapshots,
           Listener listener);

  Forecast fit(std::vector<Source> sources);

  /// Each of `names` is `NAME` or `KIND/NAME`.
  RollCall status(const std::vector<std::string>& names, bool allNamespaces);

  [[nodiscard]] std::string usualNamespace() const { return outpost_.usualNamespace(); }

 private:
  Outpost outpost_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace gangline
