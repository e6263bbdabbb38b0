#pragma once

#include "reconcile/applier.hpp"

namespace gangline {

/// What differs between the commands that reconcile a gang: where it is read from, and what is asked of it.
struct GangSource {
  const Reader& reader;
  ObserveOptions options;
  std::function<GangSpec(const ObservedGang&)> plan;
  /// Set if `reader` is a cache. Nothing is deleted, and no pod joins a group, before the API server, read
  /// with these options and for the kinds that the cache has shown, agrees.
  std::optional<ObserveOptions> confirmation = {};
};

/// Brings one gang into line with what is asked of it. Any number of processes may do so at once. Throws
/// Error.
Result reconcile(const GangKey& key, const GangSource& source, Applier& applier);

/// The same for a command that has observed the gang already, for its checks. It keeps `observed` up to date.
Result reconcile(GangSpec spec, ObservedGang& observed, Applier& applier);

/// Whether `reconcile` would send nothing.
bool isReconciled(GangSpec spec, const ObservedGang& observed, const ClusterContext& cluster);

/// Reconciles a spec that asks only for an edit of one observed object.
void updateStored(const Json& stored, std::function<Json(Json)> edit, ObservedGang& observed,
                  Applier& applier);

/// A plan puts every object in the gang's namespace, and only the cluster knows which kinds have none.
void dropNeedlessNamespaces(std::vector<DesiredObject>& objects, const Client& client);

}  // namespace gangline
