#include "survey/limits.hpp"

#include "capacity/amounts.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"

namespace gangline {
namespace {

ResourceList amountsIn(const Field& map) {
  static_cast<void>(map.members());  // It must be a mapping.
  return resourcesIn(map.json());
}

Allowance readQuota(const Field& quota, const std::optional<Room>& room) {
  Allowance allowance{.name = quota["name"].requiredText(),
                      .limit = amountsIn(quota["limit"]),
                      .used = amountsIn(quota["used"]),
                      .whyNotFinal = quota["whyNotFinal"].text(),
                      .oneOf = quota["oneOf"].text(),
                      .nodeSelector = readLabels(&quota["nodeSelector"].json()),
                      .tolerations = readTolerations(listAt(quota.json(), {"tolerations"})),
                      .taints = readTaints(listAt(quota.json(), {"taints"}))};
  ResourceList promised;
  for (const Field& share : quota["promised"].elements()) {
    promised = std::move(promised) + capped(amountsIn(share));
  }
  allowance.promised = whatIsLeft(promised, allowance.used);
  if (!room || !quota["withinNodes"].boolean().value_or(false)) return allowance;

  ResourceList& all = allowance.ceiling;
  for (const Node& node : room->nodes) all = std::move(all) + node.allocatable;
  // Where nothing is promised, the nodes themselves say better what is short.
  for (const auto& [name, amount] : allowance.promised.amounts()) {
    if (amount == Quantity()) continue;
    allowance.limit.set(
        name, allowance.limit.has(name) ? std::min(allowance.limit.get(name), all.get(name)) : all.get(name));
  }
  return allowance;
}

}  // namespace

std::optional<Room> readRoom(const View& view, const std::set<std::string>& ownNamespaces,
                             const Toolbox& toolbox) {
  RoomBuilder builder;
  if (!view.list({"", "Node"}, [&](const Json& node) { builder.addNode(node); })) return std::nullopt;
  const auto addPodsOf = [&](const std::string& namespaceName) {
    return view.list(
        {"", "Pod", namespaceName, "", "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"},
        [&](const Json& pod) { builder.addPod(pod, holderOf(pod, toolbox)); });
  };
  const bool hasAllPods = addPodsOf("");
  if (!hasAllPods) std::ranges::for_each(ownNamespaces, addPodsOf);
  Room room = std::move(builder).finish();
  room.hasAllPods = hasAllPods;
  return room;
}

std::string holderFor(const Gang& gang, const Scheduler* scheduler, const Toolbox& toolbox) {
  if (scheduler != nullptr && scheduler->traits.schedulerName.empty()) return scheduler->step.name;
  return holderOf(gang.roles.empty() ? Json() : gang.roles.front().pods.front(), toolbox);
}

void addQuotas(Candidate& candidate, const Informant& informant) {
  const Fact quotas = informant.search({"", "ResourceQuota", candidate.gang.namespaceName});
  if (quotas.state == Fact::State::unknown) candidate.unevaluated.emplace_back("ResourceQuotas");
  for (const Json& quota : quotas.object) {
    if (auto allowance = allowanceOfQuota(quota)) {
      candidate.quotas.push_back(std::move(*allowance));
    } else {
      candidate.unevaluated.push_back("the ResourceQuota " + ObjectId::of(quota).name + ", which has scopes");
    }
  }
}

void addQueues(Candidate& candidate, const Gang& planned, const Scheduler& scheduler,
               const Informant& informant, const std::optional<Room>& room) {
  inquire(scheduler.step, "survey", planned, Json::object(), informant, [&](const Field& answer) {
    if (!answer && !planned.queue.empty()) candidate.unevaluated.push_back("the queue " + planned.queue);
    for (const Field& quota : answer["quotas"].elements()) candidate.queues.push_back(readQuota(quota, room));
    std::ranges::move(answer["unevaluated"].texts(), std::back_inserter(candidate.unevaluated));
    candidate.queuesChargeSpares = answer["chargesSpares"].boolean().value_or(false);
  });
}

std::optional<std::string> obstacleIn(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const ApiError& error) {
    using Reason = ApiError::Reason;
    const bool isRefusal = error.httpStatus() != 429 &&
                           (error.reason() == Reason::refused || error.reason() == Reason::noNamespace);
    if (!isRefusal) throw;
    return error.what();
  } catch (const Error& error) {
    if (error.cause() != Error::Cause::cluster) throw;
    return error.what();
  }
}

}  // namespace gangline
