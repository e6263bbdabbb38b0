#pragma once

#include "kube/reader.hpp"
#include "loader/inquiry.hpp"
#include "submit/input.hpp"

namespace gangline {

/// The best version of the scheduler's API that the cluster serves; empty if the plugin names none. Throws
/// Error.
std::string chooseGroupVersion(const Intake& intake, const Client& client);

/// Answers a plugin's search.
Fact listFor(const Search& search, const Reader& reader);

/// Whether the scheduler would create a placeholder for each of the plan's pods.
bool needsPlaceholders(const Plan& plan, const Scheduler* scheduler);

/// For each role, a pod as admission would store it; empty where no dry run could be made.
using Probes = std::vector<std::optional<Json>>;
std::vector<std::optional<PodSize>> sizesOf(const Probes& probes, const Origin& origin);

/// The checks that one gang gets before it is created. `submit`, `run`, `fit` and `serve` differ only in
/// which they ask for, and in what they do with an obstacle.
class Preflight {
 public:
  /// Returns true if it has dealt with the error, so that the checks go on.
  using OnObstacle = std::function<bool(const Error&)>;

  /// The informant answers the plugins' questions. Without `onObstacle`, the first obstacle is thrown.
  Preflight(const PlannerConfig& config, Informant informant, OnObstacle onObstacle = {})
      : config_(config), informant_(std::move(informant)), onObstacle_(std::move(onObstacle)) {}

  /// Runs a check. Returns false if it met an obstacle.
  bool attempt(const std::function<void()>& check);

  /// Finds the version of the scheduler's API, and the user's own group if the input does not have it.
  PlanContext contextFor(const InputGang& gang, const Client& client);
  /// Sends a dry run of one pod of each role. Throws if the cluster would refuse the pods.
  Probes probe(const InputGang& gang, const Client& client, MissingRights& rights);
  /// Lets the plugins ask for a dry run of the plan's workload. All three arguments must outlive the
  /// Preflight.
  void offerDryRun(const Plan& plan, const Client& client, MissingRights& rights);
  /// Fills in the claims that the input does not have. One that does not exist is an obstacle.
  void findClaims(Gang& gang);
  /// Asks the steps and then the scheduler's plugin whether the cluster is ready. False if that plugin says
  /// no.
  bool inspect(const Plan& plan, const Scheduler* scheduler);
  /// What is left of a quota says nothing about a gang that `isCharged` to it already.
  void checkQuotas(const Plan& plan, const Scheduler* scheduler, const Reader& reader,
                   bool isCharged = false);

  void warn(std::string warning) { remarks_.warnings.push_back(std::move(warning)); }
  /// Lowers the guarantee if a check has voided it, and returns the warnings.
  std::vector<std::string> finish(Guarantee& guarantee);

 private:
  const PlannerConfig& config_;
  Informant informant_;
  OnObstacle onObstacle_;
  Remarks remarks_;
};

}  // namespace gangline
