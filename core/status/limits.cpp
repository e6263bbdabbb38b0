#include "status/limits.hpp"

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "status/trimming.hpp"

namespace gangline {
namespace {

ResourceList amountsIn(const Field& map) {
  static_cast<void>(map.members());  // Throws unless the field is a mapping.
  return resourcesIn(map.json());
}

Quota readQueue(const Field& queue, const std::optional<NodeCapacity>& capacity) {
  Quota quota{.name = queue["name"].requiredText(),
              .limit = amountsIn(queue["limit"]),
              .used = amountsIn(queue["used"]),
              .whyNotFinal = queue["whyNotFinal"].text(),
              .oneOf = queue["oneOf"].text(),
              .nodeSelector = readLabels(&queue["nodeSelector"].json()),
              .tolerations = readTolerations(listAt(queue.json(), {"tolerations"})),
              .taints = readTaints(listAt(queue.json(), {"taints"}))};
  for (const Field& user : queue["users"].elements()) {
    Quota::User& read = quota.users.emplace_back(
        Quota::User{.name = user["name"].requiredText(),
                    .isPreemptible = user["isPreemptible"].boolean().value_or(false)});
    for (const Field& share : user["used"].elements())
      read.used = std::move(read.used) + capped(amountsIn(share));
  }
  ResourceList promised;
  for (const Field& share : queue["promised"].elements()) {
    promised = std::move(promised) + capped(amountsIn(share));
  }
  quota.promised = whatIsLeft(promised, quota.used);
  if (!capacity || !queue["withinNodes"].boolean().value_or(false)) return quota;

  ResourceList& all = quota.ceiling;
  for (const Node& node : capacity->nodes) all = std::move(all) + node.allocatable;
  // The nodes limit the queue only in promised resources. For the others, placement says better what is
  // short.
  for (const auto& [name, amount] : quota.promised.amounts()) {
    if (amount == Quantity()) continue;
    quota.limit.set(name,
                    quota.limit.has(name) ? std::min(quota.limit.get(name), all.get(name)) : all.get(name));
  }
  return quota;
}

bool hasPlacedPods(const std::string& holder, const std::optional<NodeCapacity>& capacity) {
  return capacity &&
         std::ranges::any_of(capacity->nodes, [&](const Node& node) { return node.held.contains(holder); });
}

}  // namespace

std::optional<NodeCapacity> readNodeCapacity(const Reader& reader, const std::set<std::string>& ownNamespaces,
                                             const PlannerConfig& config) {
  NodeCapacityBuilder builder;
  if (!reader.canList({"", "Node"}, [&](const Json& node) { builder.addNode(node); })) return std::nullopt;
  const auto addPodsOf = [&](const std::string& namespaceName) {
    return reader.canList({.apiGroup = "",
                           .kind = "Pod",
                           .namespaceName = namespaceName,
                           .fields = std::string("spec.nodeName!=,") + unfinishedPods,
                           .mask = &podUsageMask()},
                          [&](const Json& pod) { builder.addPod(pod, holderOf(pod, config)); });
  };
  const bool hasAllPods = addPodsOf("");
  if (!hasAllPods) std::ranges::for_each(ownNamespaces, addPodsOf);
  NodeCapacity capacity = std::move(builder).finish();
  capacity.hasAllPods = hasAllPods;
  for (const TopologyLevel& level : config.settings.topologyLevels)
    capacity.levels.push_back({level.name, level.nodeLabel});
  reader.list({.apiGroup = "", .kind = "Namespace", .isOptional = true},
              [&](const Json& one) { capacity.namespaces[ObjectId::of(one).name] = labelsOf(one); });
  return capacity;
}

std::string holderFor(const Gang& gang, const Scheduler* scheduler, const PlannerConfig& config) {
  if (scheduler != nullptr && scheduler->traits.schedulerName.empty()) return scheduler->step.name;
  return holderOf(gang.roles.empty() ? Json() : gang.roles.front().pods.front(), config);
}

void addQuotas(Candidate& candidate, const Informant& informant) {
  const Fact quotas = informant.search({"", "ResourceQuota", candidate.gang.namespaceName});
  if (quotas.state == Fact::State::unknown) candidate.unevaluated.emplace_back("ResourceQuotas");
  for (const Json& resourceQuota : quotas.object) {
    if (auto quota = readResourceQuota(resourceQuota)) {
      candidate.quotas.push_back(std::move(*quota));
    } else {
      candidate.unevaluated.push_back("the ResourceQuota " + ObjectId::of(resourceQuota).name +
                                      ", which has scopes");
    }
  }
}

void addQueues(Candidate& candidate, const Gang& planned, const Scheduler& scheduler,
               const Informant& informant, const std::optional<NodeCapacity>& capacity) {
  const auto read = [&](const Field& answer) {
    if (!answer && !planned.queue.empty()) candidate.unevaluated.push_back("the queue " + planned.queue);
    for (const Field& queue : answer["quotas"].elements()) {
      candidate.queues.push_back(readQueue(queue, capacity));
    }
    std::ranges::move(answer["unevaluated"].texts(), std::back_inserter(candidate.unevaluated));
    if (answer["chargesSpares"].boolean().value_or(false)) candidate.queuesChargeSpares = true;
    if (candidate.whyMayEvict.empty()) candidate.whyMayEvict = answer["whyMayEvict"].text();
    for (const std::string& rule : answer["skippedRules"].texts()) addSkippedRule(candidate, rule);
    if (answer["ahead"]) candidate.ahead = answer["ahead"].texts();
    const std::string absence = answer["whyNoSign"].text();
    if (!absence.empty() && !hasPlacedPods(planned.schedulerName, capacity)) {
      candidate.whyNoSign = fmt::format("there is no sign of the scheduler {}: {}, and it has placed no pod",
                                        planned.schedulerName, absence);
    }
  };
  for (const Scheduler& plugin : scheduler.plugins())
    inquire(plugin.step, "survey", planned, Json::object(), informant, read);
}

bool isObstacle(const Error& error) {
  using enum ApiError::Reason;
  const auto* answer = dynamic_cast<const ApiError*>(&error);
  if (answer == nullptr) return error.cause() == Error::Cause::cluster;
  return answer->httpStatus() != 429 && (answer->reason() == refused || answer->reason() == noNamespace);
}

}  // namespace gangline
