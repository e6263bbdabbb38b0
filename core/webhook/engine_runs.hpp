#pragma once

// Spark and Flink make their own pods, and keep their configuration in a ConfigMap. That is read as the
// manifest which their operators would have been given.

#include <optional>
#include <string>

#include "webhook/membership.hpp"

namespace gangline::webhook {

inline constexpr const char* sparkIdLabel = "spark-app-selector";

/// One run of an engine, by a pod's labels.
struct EngineRun {
  std::string id;
  std::vector<std::string> sharedLabels;
  std::string roleLabel;
  /// For a run that has no operator.
  GangMembership (*readAlone)(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                              const Reader& reader);

  [[nodiscard]] GangMembership read(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                                    const Reader& reader) const;
  /// Ties the membership to this run, since an operator may start many runs from one object.
  void adopt(GangMembership& membership) const;
};

std::optional<EngineRun> engineRunOf(const Json& pod, const OwnerChain& owners);

/// nullptr if there is none.
const Json* deploymentAmong(const OwnerChain& owners);

/// Flink labels its Deployment as it does its pods.
bool isFlinksOwn(const Json& object);

GangMembership readSparkRun(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                            const Reader& reader);
GangMembership readFlinkRun(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                            const Reader& reader);

/// Throws an Error that quotes nothing of the text, since a pod's author may not be allowed to read it.
Json parseConfigMapValue(const std::string& name, std::string text);

/// The ConfigMaps that an engine's first pod mounts.
struct EngineFiles {
  std::string missing;  ///< The first that is not there yet.
  std::string name;
  Json configuration = Json::object();  ///< Its `data`.
  Json workerTemplate = {};

  /// A ConfigMap with another owner is an earlier run's, and counts as missing.
  static EngineFiles of(const Json& pod, const char* volume, const Json& owner, const Reader& reader);

  /// A manifest with the owner's name and this `spec`, whose errors name the ConfigMap.
  [[nodiscard]] Parsed asManifest(const Json& owner, Json spec) const;
};

}  // namespace gangline::webhook
