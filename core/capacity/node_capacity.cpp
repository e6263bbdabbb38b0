#include "capacity/node_capacity.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "gang/devices.hpp"
#include "kinds/kinds.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

/// Kubernetes adds these taints itself, but only after a while.
std::vector<Taint> taintsOfNode(const Json& node) {
  std::vector<Taint> taints;
  if (const Json* cordon = find(node, {"spec", "unschedulable"}); cordon != nullptr && *cordon == true) {
    taints.push_back({cordonTaint, "", "NoSchedule"});
  }
  const std::string_view ready =
      textAt(node, {"status", "conditions", FieldPath::where("type", "Ready"), "status"});
  if (ready == "False") taints.push_back({notReadyTaint, "", "NoSchedule"});
  if (ready == "Unknown") taints.push_back({unreachableTaint, "", "NoSchedule"});
  std::ranges::move(readTaints(listAt(node, {"spec", "taints"})), std::back_inserter(taints));
  return taints;
}

ResourceList resourcesAt(const Json& object, const FieldPath& path) {
  const Json* map = find(object, path);
  return map != nullptr ? resourcesIn(*map) : ResourceList();
}

bool isBeingResized(const Json& pod) {
  return hasCondition(pod, {"PodResizePending", "PodResizeInProgress"});
}

/// During a resize, a container holds the larger of its old and new sizes. An infeasible resize changes
/// nothing.
Json withSizesHeld(Json pod) {
  const bool isRefused = textAt(pod, {"status", "conditions", FieldPath::where("type", "PodResizePending"),
                                      "reason"}) == "Infeasible";
  for (const auto& [list, statuses] :
       {std::pair{"containers", "containerStatuses"}, {"initContainers", "initContainerStatuses"}}) {
    for (const Json& status : Json(listAt(pod, {"status", statuses}))) {
      const FieldPath container = {"spec", list, FieldPath::where("name", textAt(status, {"name"}))};
      if (find(status, {"resources"}) == nullptr || find(pod, container) == nullptr) continue;
      const FieldPath requests = container / "resources" / "requests";
      ResourceList held = largerOf(resourcesAt(status, {"resources", "requests"}),
                                   resourcesAt(status, {"allocatedResources"}));
      if (!isRefused) held = largerOf(std::move(held), resourcesAt(pod, requests));
      if (Json* field = reach(pod, requests)) *field = toJson(held);
    }
  }
  return pod;
}

}  // namespace

ResourceList Node::used() const {
  ResourceList sum;
  for (const auto& [holder, amounts] : held) sum = std::move(sum) + amounts;
  return sum;
}

ResourceList Node::free() const { return whatIsLeft(allocatable, used()); }

void Node::add(const std::shared_ptr<const PodInfo>& pod, int count) {
  ResourceList& sum = held[pod->holder];
  sum = std::move(sum) + pod->requests * count;
  pods.insert(pods.end(), static_cast<std::size_t>(count), pod);
}

ResourceList requestsHeldBy(const Json& pod) {
  const Origin origin = Origin::named("Pod/" + std::string(textAt(pod, {"metadata", "name"})));
  const Json resized = isBeingResized(pod) ? withSizesHeld(pod) : Json();
  return capped(sizeOf(Field(resized.is_null() ? pod : resized, origin)).requests);
}

void NodeCapacityBuilder::addNode(const Json& node) {
  const std::string name(textAt(node, {"metadata", "name"}));
  Node& known = nodes_[name];
  known = {name,
           labelsOf(node),
           taintsOfNode(node),
           capped(resourcesAt(node, {"status", "allocatable"})),
           std::move(known.held),
           std::move(known.pods)};
}

void NodeCapacityBuilder::addPod(const Json& pod, const std::string& holder) {
  const std::string node(textAt(pod, {"spec", "nodeName"}));
  if (node.empty() || podHasEnded(pod)) return;
  const std::string namespaceName(textAt(pod, {"metadata", "namespace"}));
  if (!pods_.insert((namespaceName + "/").append(textAt(pod, {"metadata", "name"}))).second) return;

  PodInfo info = PodInfo::of(pod);
  info.holder = holder;
  try {
    info.requests = requestsHeldBy(pod);
    info.requests.set(podSlots, Quantity::whole(1));
  } catch (const Error& error) {
    capacity_.warnings.push_back(
        {fmt::format("the node {} counts as full, because of {}", node, error.what())});
    filled_[node] = holder;
  }
  capacity_.hasClaims = capacity_.hasClaims || hasClaims(pod);
  capacity_.lowestPriority = std::min(capacity_.lowestPriority, priorityOf(pod).value_or(0));
  // Lists are sorted by name, so the pods of one template come one after another.
  if (!lastPod_ || *lastPod_ != info) lastPod_ = std::make_shared<const PodInfo>(std::move(info));
  nodes_[node].add(lastPod_, 1);
}

NodeCapacity NodeCapacityBuilder::finish() && {
  for (const auto& [name, holder] : filled_) {
    Node& node = nodes_[name];
    node.held[holder] = node.free() + node.held[holder];
  }
  for (auto& [name, node] : nodes_) {
    if (!node.name.empty()) capacity_.nodes.push_back(std::move(node));
  }
  std::ranges::sort(capacity_.nodes, {}, &Node::name);
  return std::move(capacity_);
}

}  // namespace gangline
