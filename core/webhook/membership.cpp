#include "webhook/membership.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "reconcile/marks.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/marks.hpp"
#include "webhook/role_match.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

/// The highest owner that has a role for the pod, of those whose operators put pods together.
std::optional<GangMembership> byOperator(const Json& pod, const OwnerChain& owners, const Kinds& kinds) {
  const auto engine = engineRunOf(pod, owners);
  for (const Owner& owner : owners | std::views::reverse) {
    const Kind& kind = *owner.kind;
    if (kind.mayBeLoose || !kind.objectionTo(owner.object).empty()) continue;
    Workload read =
        kind.readReplicaOf != nullptr ? kind.readReplicaOf(owner.parsed(), pod) : kind.read(owner.parsed());
    auto match = matchRole(read, pod);
    if (!match || (engine && !match->isLabelled)) continue;

    const std::string replica = read.replica;
    GangMembership found = membershipOf(std::move(read), owner.object, kinds);
    found.role = match->role;
    found.roleLabels = std::move(match->labels);
    found.run += replica;
    if (!replica.empty()) found.kinLabels = found.workload.gang.selectorKeys;
    if (engine && found.workload.gang.roles.size() == 2) engine->adopt(found);
    return found;
  }
  return std::nullopt;
}

std::optional<GangMembership> byController(const Json& pod, const OwnerChain& owners, const Kinds& kinds) {
  // A Deployment has one group across its revisions.
  const bool isRevision =
      owners.size() > 1 && owners[0].kind->name == "ReplicaSet" && owners[1].kind->name == "Deployment";
  const auto maker = owners.begin() + (isRevision ? 1 : 0);
  if (maker->kind->mayBeLoose) return std::nullopt;
  Workload read = maker->kind->read(maker->parsed());
  if (!read.operated.empty()) return std::nullopt;

  Role& role = read.gang.roles.front();
  if (const auto completions =
          maker->kind->completionsOf != nullptr ? maker->kind->completionsOf(read.root()) : std::nullopt) {
    // Or the last pods would wait for others that never come.
    role.minAvailable = std::min(role.minAvailable, std::max(completions->wanted - completions->done, 1));
  }
  role.name = roleNameOf(Parsed{pod, Origin::named("the pod")}.root());
  GangMembership found = membershipOf(std::move(read), maker->object, kinds);
  inheritAnnotations(found.workload, {maker + 1, owners.end()});
  found.kinLabels = found.workload.gang.selectorKeys;
  found.isOneControllers = true;
  return found;
}

/// Pods with no owner come one at a time, so only an annotation can tell how many their gang has.
GangMembership byLabel(const Json& pod, const Kinds& kinds) {
  const std::string shared(textAt(pod, FieldPath::label(keys::gang)));
  Json head = headOf(pod);
  if (!textAt(head, {"metadata", "generateName"}).empty()) erase(head, FieldPath{"metadata", "name"});
  if (!shared.empty()) head["metadata"] = {{"name", shared}, {"namespace", ObjectId::of(pod).namespaceName}};

  GangMembership found = membershipOf(workloadOfOne(pod), head, kinds);
  found.run = shared;
  if (shared.empty()) {
    found.owner = uidOf(pod).empty() ? Json() : headOf(pod);
  } else {
    countOwnerlessPods(found, StatedWorkers::on(pod).count, "its pods have no owner");
    found.kinLabels = {std::string(keys::gang)};
  }
  return found;
}

}  // namespace

void GangMembership::setPod(std::size_t index, Json pod) {
  Parsed& object = workload.objects[index + 1];
  object.value = std::move(pod);
  workload.gang.roles[index].size = checkPod(object.root());
  workload.gang.roles[index].pods.assign(1, object.value);
}

GangMembership membershipOf(Workload read, const Json& object, const Kinds& kinds) {
  GangMembership found{
      beginWorkload({headOf(object), Origin::named(ObjectId::of(object).kind + "/" + nameOrStemOf(object))})};
  Workload& workload = found.workload;
  Gang& gang = workload.gang;
  gang.workload["metadata"] = workload.root()["metadata"].json();
  gang.lifetime = read.gang.lifetime;
  gang.suspended = read.gang.suspended;
  gang.elastic = read.gang.elastic;
  gang.selectorKeys = std::move(read.gang.selectorKeys);
  workload.workloadPath = FieldPath();
  workload.isLive = true;
  workload.laterBecause = std::move(read.laterBecause);
  workload.laterIsUsual = read.laterIsUsual;
  workload.whyNoGang = std::move(read.whyNoGang);
  workload.warnings = std::move(read.warnings);

  for (std::size_t index = 0; index < read.gang.roles.size(); ++index) {
    Role& role = gang.roles.emplace_back(std::move(read.gang.roles[index]));
    role.pods.assign(1, read.completed(index, role.pods.front()));
    workload.podPlaces.push_back({{workload.objects.size(), {}}});
    workload.objects.push_back(
        {role.pods.front(), Origin::named(fmt::format("{}, role {}", workload.origin().object, role.name))});
  }
  found.hasOwnGang = !read.ownGang.fields.empty();
  found.run = uidOf(object);
  if (!found.run.empty()) found.owner = headOf(object);
  found.isOver = kinds.hasEnded(object) || isTerminating(object);
  return found;
}

std::optional<GangMembership> resolveMembership(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                                                const Fetch& fetch) {
  if (auto found = byOperator(pod, owners, kinds)) return found;
  if (const auto engine = engineRunOf(pod, owners)) return engine->read(pod, owners, kinds, fetch);
  if (!owners.empty()) return byController(pod, owners, kinds);
  return hasController(pod) ? std::nullopt : std::optional(byLabel(pod, kinds));
}

std::string familyOf(const Json& pod) {
  const Json* controller = controllerOf(pod);
  const std::string family =
      fmt::format("{}/{}/{}", controller != nullptr ? textAt(*controller, {"uid"}) : "",
                  textAt(pod, FieldPath::label(sparkIdLabel)), textAt(pod, FieldPath::label(keys::gang)));
  return family == "//" ? "" : fmt::format("{}/{}", textAt(pod, {"metadata", "namespace"}), family);
}

}  // namespace gangline::webhook
