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

/// Equal for the pods of one family that a plan cannot tell apart; empty for a pod on its own.
std::string patchKeyOf(const Json& pod, const PlannerConfig& config);

/// The treatments of gangs whose objects are known to be in place, so that their further pods need neither
/// the cluster nor a plugin. For any thread.
class PatchCache {
 public:
  /// nullptr if there is none.
  [[nodiscard]] std::shared_ptr<const PodPatch> find(const std::string& key, const Json& pod) const;

  /// `digest` stands for all that the gang was planned from.
  void add(const std::string& key, PodPatch podPatch, const GangKey& group, const std::string& digest);

  /// Drops the group's treatments, but for those of this digest.
  void forget(const GangKey& group, const std::string& keptDigest = "");

 private:
  using PodPatches = std::multimap<std::string, std::shared_ptr<const PodPatch>>;
  struct Filing {
    std::string digest;
    PodPatches::iterator podPatch;
  };

  mutable std::shared_mutex mutex_;
  PodPatches patches_;
  std::multimap<GangKey, Filing> filings_;
};

}  // namespace gangline::webhook
