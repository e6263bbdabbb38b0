#pragma once

// What is asked of the cluster before a gang is created. Each throws if the gang could not start.

#include <string>
#include <vector>

#include "loader/inquiry.hpp"
#include "reconcile/cluster_context.hpp"
#include "submit/input.hpp"

namespace gangline {

/// The best version of the scheduler's API that the cluster serves; empty if its plugin names none.
std::string chooseGroupVersion(const Scheduler& scheduler, const Client& client);

/// Unknown if the cluster does not serve its kind, or the look is forbidden.
Fact factOf(const ObjectId& id, const Client& client, MissingRights& rights);

struct Checks {
  const ClusterContext& cluster;
  MissingRights& rights;
  /// Other objects that this submission has only just created, or is about to. Their status says nothing yet.
  const std::vector<Parsed>& fresh;

  [[nodiscard]] Fact lookUp(const ObjectId& id) const;
  /// The group that the manifest names, where the input does not have it and the cluster does.
  [[nodiscard]] std::optional<Json> userGroupOf(const InputGang& gang) const;
  /// The plan's first object, as admission would store it.
  [[nodiscard]] Fact dryRunOf(const Plan& plan) const;
  void ofQuotas(const Plan& plan, bool usesPlaceholders, Remarks& remarks) const;
  void byPlugin(const Step& step, const Plan& plan, Remarks& remarks) const;
};

}  // namespace gangline
