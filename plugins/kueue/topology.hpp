#pragma once

// Kueue's topology annotations, which each role's pods have for themselves.

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <gangline/sdk/status.hpp>
#include <gangline/sdk/topology.hpp>

#include "mode.hpp"

namespace kueue {

using Constraint = TopologyPlan::Constraint;

inline Path podSetKey(const std::string& name) { return annotation("kueue.x-k8s.io/podset-" + name); }

inline std::vector<Constraint> slicesAmong(std::vector<Constraint> constraints) {
  std::erase_if(constraints, [](const Constraint& one) { return one.sliceSize == 0; });
  std::ranges::sort(constraints, std::greater(), &Constraint::sliceSize);
  return constraints;
}

inline std::vector<int> podCountsOf(const Gang& gang) {
  std::vector<int> counts;
  for (const Role& role : gang.roles) {
    if (role.initialReplicas > 0) counts.push_back(role.initialReplicas);
  }
  return counts;
}

inline std::string whyNoTopology(const Context& context) {
  const Gang& gang = context.gang;
  const Mode mode = modeOf(context);
  if (mode == Mode::podByPod) return "Kueue admits these pods one by one";
  if (mode == Mode::prebuilt) return "Kueue cannot choose nodes for pods that join their Workload later";
  if (gang.elastic || (gang.separatePods && gang.members() < gang.replicas())) {
    return "Kueue would admit further and spare pods apart from the gang, into any domain";
  }
  return gang.userGroup && gang.userGroup->otherMembers > 0 ? "other workloads are in its group too" : "";
}

inline std::string whyNoSlices(const Constraint& one, std::vector<Constraint> earlier) {
  constexpr std::size_t mostLayers = 3;
  if (!one.isRequired) return "Kueue can only require a topology of slices";
  earlier.push_back(one);
  const std::vector<Constraint> layers = slicesAmong(std::move(earlier));
  const auto doNotNest = [](const Constraint& outer, const Constraint& inner) {
    return outer.sliceSize % inner.sliceSize != 0 || outer.nodeLabel == inner.nodeLabel;
  };
  return layers.size() <= mostLayers && std::ranges::adjacent_find(layers, doNotNest) == layers.end()
             ? ""
             : "Kueue takes three sizes of slice at most, each with its own level and dividing the larger";
}

inline std::string whyNotInKueue(const Context& context, const Constraint& one, const TopologyPlan& soFar) {
  if (std::string reason = whyNoTopology(context); !reason.empty()) return reason;
  const std::vector<int> counts = podCountsOf(context.gang);
  if (counts.size() > 1 && (one.role.empty() ? !soFar.all().empty() : !soFar.of("").empty())) {
    return "Kueue takes a topology for the gang or for its roles, and not for both";
  }
  if (one.role.empty() && counts.size() > 1 && (counts.size() > 2 || std::ranges::min(counts) > 1)) {
    return "Kueue keeps only two roles together, of which one has a single pod; give each role its own, as "
           "ROLE=LEVEL";
  }
  if (one.sliceSize > 0) return whyNoSlices(one, soFar.of(one.role));
  const auto hasThesePods = [&](const Constraint& other) {
    return other.sliceSize == 0 && (other.role == one.role || counts.size() < 2);
  };
  return std::ranges::any_of(soFar.all(), hasThesePods)
             ? "Kueue takes one level for a role, required or preferred"
             : "";
}

inline void checkTopology(const Context& context) {
  TopologyPlan(context, whyNotInKueue).warn(context);
  const auto isOwnRequirement = [](const Constraint& one) { return one.isInOwnKeys && one.isRequired; };
  if (modeOf(context) == Mode::prebuilt && std::ranges::any_of(context.gang.topology, isOwnRequirement)) {
    throw Refusal("cannot require the topology that its pods name: " + whyNoTopology(context));
  }
}

inline void addTopology(const Context& context, const Role& role, const Editor& pods) {
  const TopologyPlan topology(context, whyNotInKueue);
  if (role.initialReplicas == 0 && context.gang.roles.size() > 1) return;
  for (const Constraint& one : topology.all()) {
    if (one.sliceSize > 0 || (!one.role.empty() && one.role != role.name)) continue;
    pods.set(podSetKey(one.isRequired ? "required-topology" : "preferred-topology"), one.nodeLabel);
    pods.set(podSetKey("unconstrained-topology"), nullptr);
    if (one.role.empty() && podCountsOf(context.gang).size() > 1) pods.set(podSetKey("group-name"), "gang");
  }
  const std::vector<Constraint> layers = slicesAmong(topology.of(role.name));
  if (layers.size() == 1) {
    pods.set(podSetKey("slice-required-topology"), layers.front().nodeLabel);
    pods.set(podSetKey("slice-size"), std::to_string(layers.front().sliceSize));
  } else if (layers.size() > 1) {
    Json list = Json::array();
    for (const Constraint& one : layers)
      list.push_back({{"topology", one.nodeLabel}, {"size", one.sliceSize}});
    pods.set(podSetKey("slice-required-topology-constraints"), list.dump());
  }
}

/// `gang.topology` cannot say that only some of the roles share a domain.
inline bool joinsSomeRoles(const Gang& gang) {
  const auto isJoined = [](const Role& role) {
    return role.pod.contains(podSetKey("group-name")) && role.pod.contains(podSetKey("required-topology"));
  };
  return std::ranges::any_of(gang.roles, isJoined) &&
         std::ranges::count(gang.topology, "", &Constraint::role) == 0;
}

/// The levels of all the queue's flavors. Empty if some object was not seen.
inline std::optional<std::set<std::string>> levelsOfQueue(const std::string& localQueue,
                                                          const Cluster& cluster) {
  const std::string parent =
      textAt(cluster.find({apiGroup, "LocalQueue", localQueue}).object, spec("clusterQueue"));
  const Json queue = parent.empty() ? Json() : cluster.find({apiGroup, "ClusterQueue", parent}).object;
  bool isKnown = !queue.is_null();
  const auto get = [&](const char* kind, const std::string& name) {
    Lookup found = name.empty() ? Lookup{Lookup::State::missing} : cluster.find({apiGroup, kind, name});
    isKnown = isKnown && found.state != Lookup::State::unknown;
    return std::move(found.object);
  };
  std::set<std::string> levels;
  for (const Json& group : listAt(queue, spec("resourceGroups"))) {
    for (const Json& flavor : listAt(group, Path("/flavors"))) {
      const Json topology =
          get("Topology", textAt(get("ResourceFlavor", textAt(flavor, Path("/name"))), spec("topologyName")));
      for (const Json& level : listAt(topology, spec("levels")))
        levels.insert(textAt(level, Path("/nodeLabel")));
    }
  }
  return isKnown ? std::optional(levels) : std::nullopt;
}

/// Kueue admits a gang only to a flavor whose Topology has the level, even if that is merely preferred.
inline void inspectTopology(const Gang& gang, const Cluster& cluster) {
  if (gang.topology.empty()) return;
  std::set<std::string> asked;
  for (const char* key : {"required-topology", "preferred-topology", "slice-required-topology"}) {
    asked.merge(gang.valuesOf(podSetKey(key)));
  }
  asked.erase("");
  const auto levels = asked.empty() ? std::nullopt : levelsOfQueue(gang.queue, cluster);
  for (const std::string& level : asked) {
    if (!levels || levels->contains(level)) continue;
    throw Refusal(
        ("no flavor of the queue " + gang.queue).append(" has a Topology with the level ").append(level) +
        "; give one a topologyName, or choose another queue");
  }
}

}  // namespace kueue
