#pragma once

// What Volcano's controller, or KubeRay, would have copied from a workload and its pods to the PodGroup.

#include <algorithm>
#include <cctype>
#include <string>

#include <gangline/sdk.hpp>
#include <gangline/sdk/own_keys.hpp>

namespace volcano {

using namespace gangline::sdk;

inline Json networkTopologyOf(const Gang& gang) {
  const auto stated = [&](const std::string& annotationKey, const std::string& rayLabel) {
    const std::string value = statedValue(gang, annotation(annotationKey));
    return value.empty() ? textAt(gang.workload, label(rayLabel)) : value;
  };
  const std::string modeKey = "volcano.sh/network-topology-mode";
  const std::string tierKey = "volcano.sh/network-topology-highest-tier";
  std::string mode = stated(modeKey, modeKey);
  const std::string tier = stated(tierKey, tierKey + "-allowed");
  if (mode.empty() && tier.empty()) return nullptr;

  std::ranges::transform(mode, mode.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (!mode.empty() && mode != "hard" && mode != "soft") throw Refusal(modeKey + " must be hard or soft");
  Json topology = {{"mode", mode.empty() ? "hard" : mode}};
  if (tier.empty()) return topology;
  if (tier.size() > 9 || tier.find_first_not_of("0123456789") != std::string::npos) {
    throw Refusal(tierKey + " must be a whole number");
  }
  topology["highestTierAllowed"] = std::stoi(tier);
  return topology;
}

/// What `group` already has stays.
inline void addOwnKeys(Json& group, const Gang& gang) {
  const auto setDefault = [&](const Path& path, const Json& value) {
    if (!value.is_null() && !(value.is_string() && value.get_ref<const std::string&>().empty()) &&
        !group.contains(path))
      group[path] = value;
  };
  if (!mentionsKeys(gang, "volcano.sh/")) return;
  for (const std::string key :
       {"preemptable", "cooldown-time", "revocable-zone", "jdb-min-available", "jdb-max-unavailable"}) {
    setDefault(annotation("volcano.sh/" + key), valueOfPods(gang, annotation("volcano.sh/" + key)));
  }
  for (const std::string key : {"preemptable", "cooldown-time"}) {
    setDefault(label("volcano.sh/" + key), valueOfPods(gang, label("volcano.sh/" + key)));
  }
  for (const auto& entry : valueAt(gang.workload, Path("/metadata/annotations")).items()) {
    if (entry.key().starts_with("volcano.sh/") && entry.key() != "volcano.sh/task-spec")
      setDefault(annotation(entry.key()), entry.value());
  }
  setDefault(spec("networkTopology"), networkTopologyOf(gang));
}

}  // namespace volcano
