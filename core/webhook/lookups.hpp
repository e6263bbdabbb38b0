#pragma once

#include <stop_token>

#include "kube/reader.hpp"
#include "pipeline/planner.hpp"
#include "webhook/tenancy.hpp"

namespace gangline::webhook {

/// All that the webhook's decisions rest on. Nothing here can change the cluster.
struct Lookups {
  const PlannerConfig& config;
  const Tenancy& tenancy;
  const Reader& api;
  const Reader& served;  ///< The cache of served pods and objects.
  std::function<std::string(const Intake&)> groupVersion;
  std::stop_token stop = {};
  /// Throws Error if the API server would drop a field that the scheduler's plugin has written.
  std::function<void(const Plan&, const Scheduler*)> readBack = [](const Plan&, const Scheduler*) {};

  [[nodiscard]] const Kinds& kinds() const { return config.settings.kinds; }
  /// Throws Error if there is none.
  [[nodiscard]] Json namespaceOf(const Json& object) const;
  /// The value of the gang's priority class, if its scheduler asks for that.
  [[nodiscard]] std::optional<int> priorityOf(const Intake& intake) const;
  /// Plans in the version of the scheduler's API that the cluster serves, and for the run of `own`.
  [[nodiscard]] Plan plan(Intake intake, const PlannerConfig& own,
                          std::vector<std::optional<PodSize>> sizes = {}, std::string group = "",
                          std::optional<Joining>* joining = nullptr) const;
  /// What the plugins say against the cluster. These are only warnings, since a pod can wait for a queue.
  [[nodiscard]] std::vector<std::string> objectionsTo(Plan plan, const Scheduler* scheduler) const;
};

}  // namespace gangline::webhook
