#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

#include "pipeline/planner_config.hpp"
#include "reconcile/gang_key.hpp"
#include "webhook/pod_patch.hpp"

namespace gangline::webhook {

/// The key is equal for sibling pods that a plan cannot tell apart, and empty for a pod on its own.
std::string patchKeyOf(const Json& pod, const PlannerConfig& config);

/// The patches for the pods of gangs that have been planned, so that further pods need neither the cluster
/// nor a plugin. It is thread-safe.
class PatchCache {
 public:
  /// nullptr if there is none.
  [[nodiscard]] std::shared_ptr<const PodPatch> find(const std::string& key, const Json& pod) const;

  /// `digest` stands for all that the gang was planned from.
  void add(const std::string& key, PodPatch podPatch, const GangKey& gang, const std::string& digest);

  /// Drops the gang's patches, except those with this digest.
  void forget(const GangKey& gang, const std::string& keptDigest = "");

 private:
  using PodPatches = std::multimap<std::string, std::shared_ptr<const PodPatch>>;
  struct Entry {
    std::string digest;
    PodPatches::iterator podPatch;
  };

  mutable std::shared_mutex mutex_;
  std::size_t bytes_ = 0;
  PodPatches patches_;
  std::multimap<GangKey, Entry> byGang_;
};

}  // namespace gangline::webhook
