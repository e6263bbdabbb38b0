#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <shared_mutex>
#include <string>

#include "kube/compressor.hpp"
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
  /// Empty if no patch suits the pod. While its gang is not ready, the pod also gets a gate.
  [[nodiscard]] std::optional<Json> patched(const std::string& key, Json pod) const;

  /// `digest` changes with the gang's plan, as `PodPlan::digest` does. A pod without siblings has an empty
  /// key, and its patch is not kept.
  void add(const std::string& key, const PodPatch& podPatch, const GangKey& gang, const std::string& digest,
           bool isGangReady = true);

  /// The number of patches that have ever been added.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }
  /// Says whether the gang's objects are right for a further pod. It applies to the gang's patches up to that
  /// `serial`, since a later one rests on a later look at the cluster.
  void setReady(const GangKey& gang, std::uint64_t serial, bool isReady);

  /// Drops the gang's patches, except those with this digest.
  void forget(const GangKey& gang, const std::string& keptDigest = "");

 private:
  struct Entry {
    Compressor::Block podPatch;
    std::string digest;
    bool isGangReady;
    std::uint64_t serial;

    /// With its keys in the two maps.
    [[nodiscard]] std::size_t bytes() const { return podPatch.bytes.size() + 512; }
  };
  using Entries = std::multimap<std::string, Entry>;

  mutable std::shared_mutex mutex_;
  Compressor compressor_;
  std::size_t bytes_ = 0;
  std::atomic<std::uint64_t> serial_ = 0;
  Entries entries_;
  std::multimap<GangKey, Entries::iterator> byGang_;
};

}  // namespace gangline::webhook
