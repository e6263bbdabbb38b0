#pragma once

// What KAI's pod-grouper would have given the PodGroup.

#include <string>

#include <gangline/sdk.hpp>
#include <gangline/sdk/own_keys.hpp>

namespace kai {

using namespace gangline::sdk;

inline constexpr const char* nodePoolKey = "kai.scheduler/node-pool";

inline std::string queueOf(const Gang& gang) {
  if (!gang.queue.empty()) return gang.queue;
  const std::string project = statedValue(gang, label("project"));
  if (project.empty()) return "default-queue";
  const std::string nodePool = valueOfPods(gang, label(nodePoolKey));
  std::string queue = nodePool.empty() ? project : project + "-" + nodePool;
  if (!gangline::isDnsSubdomain(queue)) {
    throw Refusal("KAI takes the label project for the queue, and it is no valid one; name one with " +
                  gang.howToSet("queue"));
  }
  return queue;
}

inline std::string priorityClassOf(const Gang& gang) {
  if (!gang.priorityClass.empty()) return gang.priorityClass;
  return gang.kind == "Deployment" ? "inference" : "train";
}

inline void addOwnKeys(Json& group, const Gang& gang) {
  const auto copy = [&](const Path& from, const Path& to) {
    if (const std::string value = statedValue(gang, from); !value.empty()) group[to] = value;
  };
  if (!statedValue(gang, annotation("kai.scheduler/segment-size")).empty()) {
    throw Refusal("kai.scheduler/segment-size cannot be carried over to gangline's PodGroup; remove it");
  }
  copy(label(nodePoolKey), label(nodePoolKey));
  copy(label("user"), label("user"));

  copy(label("kai.scheduler/preemptibility"), spec("preemptibility"));
  const std::string preemptibility = textAt(group, spec("preemptibility"));
  if (!preemptibility.empty() && preemptibility != "preemptible" && preemptibility != "non-preemptible") {
    throw Refusal("kai.scheduler/preemptibility must be preemptible or non-preemptible");
  }

  const Path constraint = spec("topologyConstraint");
  copy(annotation("kai.scheduler/topology-required-placement"), constraint / "requiredTopologyLevel");
  copy(annotation("kai.scheduler/topology-preferred-placement"), constraint / "preferredTopologyLevel");
  // KAI never schedules a group that has a Topology and no level, and ignores a level that has no Topology.
  if (!group.contains(constraint)) return;
  copy(annotation("kai.scheduler/topology"), constraint / "topology");
  if (!gang.topologyName.empty()) group[constraint / "topology"] = gang.topologyName;
  if (group.contains(constraint / "requiredTopologyLevel") && !group.contains(constraint / "topology")) {
    throw Refusal(
        "KAI would ignore the required placement; name its Topology object in kai.scheduler/topology");
  }
}

}  // namespace kai
