#pragma once

// A PodGroup's networkTopology and subGroupPolicy. Label discovery names a HyperNode's tier after its node
// label.

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include <gangline/sdk/status.hpp>
#include <gangline/sdk/topology.hpp>

namespace volcano {

using namespace gangline::sdk;
using Constraint = TopologyPlan::Constraint;

inline constexpr const char* templateOption = "podGroupTemplate";
inline constexpr const char* configOption = "schedulerConfig";
inline constexpr const char* taskKey = "volcano.sh/task-spec";
inline constexpr const char* partitionKey = "volcano.sh/partition-id";

inline bool hasTemplatesSubGroups(const Context& context) {
  return context.options.contains(Path() / templateOption / "spec" / "subGroupPolicy");
}

inline std::string whyNotInVolcano(const Context& context, const Constraint& one, const TopologyPlan& soFar) {
  const Gang& gang = context.gang;
  if (gang.userGroup) return "gangline does not change your PodGroup";
  if (gang.hasOwnGroup) return "its controller makes the PodGroup; state the level in spec.networkTopology";
  if (gang.lifetime == Lifetime::recurring)
    return "Volcano's controller makes each run's PodGroup, and takes no level";
  if (!soFar.of(one.role).empty()) return "Volcano takes one level for the gang, and one for each role";
  if (one.role.empty() && !gang.replicaCount) return "";
  if (hasTemplatesSubGroups(context)) return "the PodGroup template has a subGroupPolicy of its own";
  if (!one.role.empty() && gang.replicaCount)
    return "each replica is a subgroup, and Volcano has none within those";
  if (one.sliceSize > 0 && !gang.separatePods && one.sliceLabel.empty()) {
    return "Volcano tells slices apart by a label, and these pods share a template; make each slice a Job of "
           "a JobSet";
  }
  return "";
}

inline void addNetworkTopology(Json& holder, const std::vector<Constraint>& constraints) {
  for (const Constraint& one : constraints) {
    holder["networkTopology"] =
        one.isRequired ? Json{{"mode", "hard"}, {"highestTierName", one.nodeLabel}} : Json{{"mode", "soft"}};
  }
}

/// Pods that have the same values in `keys` are a subgroup, which is bound once `size` of them fit.
inline Json subGroupPolicyOf(const std::string& name, const std::vector<std::string>& keys, int size,
                             int needed) {
  return {{"name", name},
          {"matchLabelKeys", keys},
          {"subGroupSize", std::max(size, 1)},
          {"minSubGroups", needed}};
}

inline Json policyOfRole(const Role& role, const std::vector<Constraint>& constraints, bool isCounted) {
  const int needed = isCounted ? role.firstWave : 0;
  Json policy = subGroupPolicyOf(role.name, {taskKey}, role.firstWave, std::min(needed, 1));
  if (!constraints.empty() && constraints.front().sliceSize > 0) {
    const Constraint& slices = constraints.front();
    policy = subGroupPolicyOf(role.name, {slices.sliceLabel.empty() ? partitionKey : slices.sliceLabel},
                              slices.sliceSize, needed / slices.sliceSize);
  }
  policy["labelSelector"]["matchLabels"][taskKey] = role.name;
  addNetworkTopology(policy, constraints);
  return policy;
}

inline void addTopology(Json& spec, const Context& context, bool countsRoles) {
  const Gang& gang = context.gang;
  const TopologyPlan topology(context, whyNotInVolcano);
  if (gang.replicaCount && !hasTemplatesSubGroups(context)) {
    Json policy = subGroupPolicyOf("replica", gang.replicaLabels, gang.members(), 1);
    addNetworkTopology(policy, topology.of(""));
    spec["subGroupPolicy"].push_back(std::move(policy));
    return;
  }
  addNetworkTopology(spec, topology.of(""));
  if (!topology.hasAnyForRoles()) return;
  for (const Role& role : gang.roles) {
    spec["subGroupPolicy"].push_back(policyOfRole(role, topology.of(role.name), countsRoles));
  }
}

inline void labelSubGroups(const Context& context, const Role& role, const Editor& pods) {
  const TopologyPlan topology(context, whyNotInVolcano);
  if (!topology.hasAnyForRoles()) return;
  pods.set(label(taskKey), role.name);
  for (const Constraint& one : topology.of(role.name)) {
    if (one.sliceSize == 0 || !one.sliceLabel.empty()) continue;
    forEachSlice(role, one.sliceSize, pods, [](int index, const Editor& slice) {
      slice.set(label(partitionKey), std::to_string(index));
    });
  }
}

/// The group's and its subgroups' `networkTopology`, where that is a requirement.
inline std::vector<Json> hardTopologiesOf(const Json& group) {
  std::vector<Json> found;
  const auto add = [&](const Json& holder) {
    const Json& topology = valueAt(holder, Path("/networkTopology"));
    const bool hasTier = topology.contains("highestTierName") || topology.contains("highestTierAllowed");
    if (hasTier && textAt(topology, Path("/mode")) != "soft") found.push_back(topology);
  };
  add(valueAt(group, Path("/spec")));
  std::ranges::for_each(listAt(group, spec("subGroupPolicy")), add);
  return found;
}

inline bool enablesTopology(const Json& configMap) {
  for (const Json& file : valueAt(configMap, Path("/data"))) {
    std::istringstream lines(textAt(file, Path()));
    for (std::string line; std::getline(lines, line);) {
      if (mentions(line.substr(0, line.find('#')), {"network-topology-aware"})) return true;
    }
  }
  return false;
}

/// Volcano binds the pods anywhere if it lacks the plugin, or does not know the tier.
inline void inspectTopology(const Context& context, const Json& group, const Cluster& cluster) {
  const std::vector<Json> required = hardTopologiesOf(group);
  if (required.empty()) return;
  const std::string place = context.options.value(configOption, "volcano-system/volcano-scheduler-configmap");
  const auto slash = place.find('/');
  const Lookup config = cluster.find({"", "ConfigMap", place.substr(slash + 1), place.substr(0, slash)});
  if (config.isMissing()) {
    context.warn("there is no ConfigMap " + place +
                 ", so it is unchecked that Volcano keeps a topology; name " +
                 "its configuration in the option " + configOption);
  } else if (!config.object.is_null() && !enablesTopology(config.object)) {
    throw Refusal(
        "Volcano would ignore the topology; add the plugin network-topology-aware to the ConfigMap " + place);
  }

  const Json hyperNodes = cluster.all("topology.volcano.sh", "HyperNode").object;
  for (const Json& topology : required) {
    const std::string tier = textAt(topology, Path("/highestTierName"));
    const auto isOfTier = [&](const Json& node) {
      return tier.empty() || textAt(node, spec("tierName")) == tier;
    };
    if (hyperNodes.is_null() || std::ranges::any_of(hyperNodes, isOfTier)) continue;
    throw Refusal("Volcano would ignore the topology, since there is no HyperNode" +
                  (tier.empty() ? "" : " with the tierName " + tier) + "; create one for each domain");
  }
}

}  // namespace volcano
