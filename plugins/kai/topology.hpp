#pragma once

// A PodGroup's topologyConstraint, and its subgroups: one for each role, and within that one for each slice.

#include <algorithm>
#include <string>
#include <vector>

#include <gangline/sdk/pod_group.hpp>
#include <gangline/sdk/status.hpp>
#include <gangline/sdk/topology.hpp>

namespace kai {

using namespace gangline::sdk;
using Constraint = TopologyPlan::Constraint;

inline int sliceSizeOf(const std::vector<Constraint>& constraints) {
  return constraints.empty() ? 0 : std::ranges::max(constraints, {}, &Constraint::sliceSize).sliceSize;
}

inline std::string whyNotInKai(const Context& context, const Constraint& one, const TopologyPlan& soFar) {
  const Gang& gang = context.gang;
  if (gang.userGroup) return "gangline does not change your PodGroup";
  if (gang.topologyName.empty())
    return "KAI needs the name of its Topology object; set topology.name in the config";
  if (one.sliceSize == 0) return "";
  if (!gang.separatePods) return "KAI needs each pod to name its slice, and these pods share a template";
  const int earlier = sliceSizeOf(soFar.of(one.role));
  return earlier == 0 || earlier == one.sliceSize ? "" : "a role can have only one size of slice";
}

/// Older KAI releases lack subgroups, so they are used only where a single minMember is not enough. KAI
/// ignores a pod whose label disagrees with its group, so scaling must not change the choice.
inline bool needsSubGroups(const Gang& gang, const TopologyPlan& topology) {
  Gang initial;
  for (const auto& role : gang.roles) {
    Role& counts = initial.roles.emplace_back();
    counts.replicas = role.initialReplicas;
    counts.minAvailable = role.initialMinAvailable;
    counts.firstWave = role.initialMinAvailable - (role.minAvailable - role.firstWave);
  }
  return !gang.userGroup && (sparesCanStandIn(initial) || topology.hasAnyForRoles());
}

inline std::string nameOfSlice(const Role& role, int index) {
  return gangline::asLabelValue(role.name + "-slice-" + std::to_string(index));
}

inline void addConstraint(Json& holder, const Gang& gang, const std::vector<Constraint>& constraints,
                          int sliceSize = 0) {
  for (const Constraint& one : constraints) {
    if (one.sliceSize != sliceSize) continue;
    holder["topologyConstraint"]["topology"] = gang.topologyName;
    holder["topologyConstraint"][one.isRequired ? "requiredTopologyLevel" : "preferredTopologyLevel"] =
        one.nodeLabel;
  }
}

inline void addSubGroups(Json& subGroups, const Gang& gang, const Role& role,
                         const std::vector<Constraint>& constraints) {
  const int size = role.replicas > 0 ? sliceSizeOf(constraints) : 0;
  Json whole = {{"name", role.name}};
  if (size == 0) whole["minMember"] = role.firstWave;  // A parent may have none.
  addConstraint(whole, gang, constraints);
  subGroups.push_back(std::move(whole));
  for (int first = 0; size > 0 && first < role.replicas; first += size) {
    Json slice = {{"name", nameOfSlice(role, first / size)},
                  {"parent", role.name},
                  {"minMember", std::clamp(role.firstWave - first, 0, size)}};
    addConstraint(slice, gang, constraints, size);
    subGroups.push_back(std::move(slice));
  }
}

inline void addTopology(Json& spec, const Context& context) {
  const Gang& gang = context.gang;
  const TopologyPlan topology(context, whyNotInKai);
  addConstraint(spec, gang, topology.of(""));
  if (!needsSubGroups(gang, topology)) return;
  for (const Role& role : gang.roles) addSubGroups(spec["subGroups"], gang, role, topology.of(role.name));
}

inline void labelSubGroups(const Context& context, const Role& role, const Editor& pods) {
  const TopologyPlan topology(context, whyNotInKai);
  if (!needsSubGroups(context.gang, topology)) return;
  const Path key = label("kai.scheduler/subgroup-name");
  if (const int size = sliceSizeOf(topology.of(role.name)); size > 0) {
    forEachSlice(role, size, pods,
                 [&](int index, const Editor& slice) { slice.set(key, nameOfSlice(role, index)); });
  } else {
    pods.set(key, role.name);
  }
}

/// The pods wait for ever for a Topology or a level that does not exist.
inline void inspectTopology(const Gang& gang, const Cluster& cluster) {
  if (gang.topology.empty() || gang.topologyName.empty()) return;
  const Lookup found = cluster.find({"kai.scheduler", "Topology", gang.topologyName});
  if (found.isMissing()) {
    throw Refusal("there is no Topology " + gang.topologyName + "; create it, or name one of `kubectl get " +
                  "topologies.kai.scheduler` in the config's topology.name");
  }
  for (const Constraint& one : gang.topology) {
    const auto isIt = [&](const Json& level) {
      return textAt(level, Path("/nodeLabel")) == one.nodeLabel ||
             textAt(level, Path("/alias")) == one.nodeLabel;
    };
    if (found.object.is_null() || std::ranges::any_of(listAt(found.object, spec("levels")), isIt)) continue;
    throw Refusal("the Topology " + gang.topologyName + " has no level " + one.nodeLabel +
                  "; add it, or choose another");
  }
}

}  // namespace kai
