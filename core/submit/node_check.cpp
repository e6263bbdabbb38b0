#include "submit/node_check.hpp"

#include <fmt/core.h>

#include "capacity/placement.hpp"
#include "gang/devices.hpp"
#include "kube/metadata.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

std::vector<Demand> bareDemandsOf(const Gang& gang, int stage) {
  std::vector<Demand> demands;
  for (const Role& role : gang.roles) {
    const Role bare{.name = role.name, .pods = std::vector<Json>(1, Json::object()), .size = role.size};
    if (role.minAvailable > 0 && role.runsIn(stage))
      demands.push_back(demandFor(gang, bare, role.minAvailable));
  }
  return demands;
}

}  // namespace

void NodeCheck::check(const Gang& gang) {
  for (int stage = 0; stage < gang.stages(); ++stage) check(bareDemandsOf(gang, stage));
}

void NodeCheck::check(const std::vector<Demand>& demands) {
  if (demands.empty()) return;
  // Most gangs fit on a few nodes, which spares reading the thousands of a large cluster.
  constexpr int fewNodes = 50;
  const NodeCapacity& some = nodes(fewNodes);
  if (some.nodes.empty() || !isTooLargeFor(demands, some)) return;
  const NodeCapacity& all = std::ssize(some.nodes) < fewNodes ? some : nodes(0);
  if (!isTooLargeFor(demands, all) || asksForDevices(demands)) return;
  throw ClusterError(
      fmt::format("it would not fit even if the cluster's {} had no other pods ({}); ask for less, or pass "
                  "--expect-nodes if nodes will be added",
                  counted(all.nodes.size(), "node"), join(place(demands, all).shortages, "; ")));
}

bool NodeCheck::asksForDevices(const std::vector<Demand>& demands) const {
  bool asks = false;
  reader_.list(
      {.apiGroup = deviceApiGroup, .kind = "DeviceClass", .isOptional = true}, [&](const Json& deviceClass) {
        const std::string_view resource = textAt(deviceClass, {"spec", "extendedResourceName"});
        asks =
            asks || std::ranges::any_of(demands, [&](const Demand& one) { return one.size.has(resource); });
      });
  return asks;
}

const NodeCapacity& NodeCheck::nodes(int limit) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = byLimit_.find(limit); known != byLimit_.end()) return known->second;
  NodeCapacityBuilder builder;
  reader_.list({.apiGroup = "", .kind = "Node", .isOptional = true, .limit = limit}, [&](const Json& node) {
    builder.addNode(
        onlyFields(node, {{"metadata", "name"}, {"metadata", "labels"}, {"status", "allocatable"}}));
  });
  return byLimit_[limit] = std::move(builder).finish();
}

}  // namespace gangline
