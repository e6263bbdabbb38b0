#pragma once

// The way in for the commands that only read: `fit` and `status`.

#include <map>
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

  /// The gangs that `status` is asked about, by namespace. No name stands for all of either.
  using Question = std::map<std::string, std::vector<ObjectId>>;
  /// Each of `names` is `NAME` or `KIND/NAME`.
  [[nodiscard]] Question aboutNames(const std::vector<std::string>& names, bool allNamespaces) const;
  [[nodiscard]] Question aboutManifests(std::vector<Source> sources) const;

  RollCall status(const Question& question);

 private:
  [[nodiscard]] RollCall callRolls(const View& view, const Question& question) const;

  Outpost outpost_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace gangline
