#include "submit/node_check.hpp"

#include <fmt/core.h>

#include "capacity/placement.hpp"
#include "kube/metadata.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

std::vector<Demand> bareDemandsOf(const Gang& gang, int stage) {
  std::vector<Demand> demands;
  for (const Role& role : gang.roles) {
    const Role bare{.name = role.name, .pods = std::vector<Json>(1, Json::object()), .size = role.size};
    if (role.minAvailable > 0 && role.runsIn(stage)) demands.push_back(demandFor(bare, role.minAvailable));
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
  if (!isTooLargeFor(demands, all)) return;
  throw Error(
      {fmt::format("it would not fit even if the cluster's {} had no other pods ({}); ask for less, or pass "
                   "--expect-nodes if nodes will be added",
                   counted(all.nodes.size(), "node"), join(place(demands, all).shortages, "; "))},
      Error::Cause::cluster);
}

const NodeCapacity& NodeCheck::nodes(int limit) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = byLimit_.find(limit); known != byLimit_.end()) return known->second;
  NodeCapacityBuilder builder;
  reader_.list({.apiGroup = "", .kind = "Node", .isOptional = true, .limit = limit}, [&](const Json& node) {
    builder.addNode(onlyFields(node, {{"metadata", "name"}, {"status", "allocatable"}}));
  });
  return byLimit_[limit] = std::move(builder).finish();
}

}  // namespace gangline
