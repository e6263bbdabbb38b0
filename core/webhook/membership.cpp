#include "webhook/membership.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "reconcile/marks.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/role_match.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

Parsed parsed(const Json& owner) { return {owner, Origin::named(ObjectId::of(owner).display())}; }

/// The highest owner that has a role for the pod, of those whose operators put pods together.
std::optional<GangMembership> byOperator(const Json& pod, const OwnerChain& owners, const Kinds& kinds) {
  const auto engine = engineRunOf(pod, owners);
  const auto maker =
      std::ranges::find_if(owners, [&](const Json& one) { return kinds.kindOf(one)->makesGangs; });
  for (const Json& owner : std::span(owners.begin(), maker) | std::views::reverse) {
    const Kind& kind = *kinds.kindOf(owner);
    if (kind.mayBeLoose || !kind.objectionTo(owner).empty()) continue;
    Workload read =
        kind.readReplicaOf != nullptr ? kind.readReplicaOf(parsed(owner), pod) : kinds.readStored(owner);
    auto match = matchRole(read, pod);
    if (!match || (engine && !match->isLabelled)) continue;

    GangMembership found = membershipOf(std::move(read), owner, kinds);
    inheritAnnotations(found.workload, {maker, owners.end()}, kinds);
    found.role = match->role;
    std::ranges::move(match->labels, std::back_inserter(found.roleLabels));
    found.run += found.workload.replica;
    if (!found.workload.replica.empty()) found.sharedLabels = found.workload.gang.selectorKeys;
    if (engine && found.workload.gang.roles.size() == 2) engine->adopt(found);
    return found;
  }
  return std::nullopt;
}

std::optional<GangMembership> byController(const Json& pod, const OwnerChain& owners, const Kinds& kinds) {
  // A Deployment has one group across its revisions.
  const auto maker = owners.begin() + (owners.size() > 1 && isRevision(owners.front()) ? 1 : 0);
  const Kind& kind = *kinds.kindOf(*maker);
  if (kind.mayBeLoose || !kind.objectionTo(*maker).empty()) return std::nullopt;
  Workload read = kinds.readStored(*maker);
  if (!read.operated.empty()) return std::nullopt;
  read.gang.roles.front().name = roleNameOf(Parsed{pod, Origin::named("the pod")}.root());
  GangMembership found = membershipOf(std::move(read), *maker, kinds);
  inheritAnnotations(found.workload, {maker + 1, owners.end()}, kinds);
  found.sharedLabels = found.workload.gang.selectorKeys;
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
    found.sharedLabels = {std::string(keys::gang)};
  }
  return found;
}

}  // namespace

bool isRevision(const Json& object) {
  const Json* controller = controllerOf(object);
  return controller != nullptr && textAt(*controller, {"kind"}) == "Deployment" &&
         textAt(object, {"kind"}) == "ReplicaSet";
}

void inheritAnnotations(Workload& workload, const OwnerChain& above, const Kinds& kinds) {
  if (above.empty() || !kinds.kindOf(above.front())->makesGangs) return;
  for (const auto& [key, value] : membersAt(above.front(), {"metadata", "annotations"})) {
    const FieldPath path = FieldPath::annotation(key);
    if (key.starts_with(keys::prefix) && find(workload.gang.workload, path) == nullptr) {
      assign(workload.gang.workload, path, value);
    }
  }
}

bool GangMembership::isRunByOwner() const {
  return !owner.is_null() && !isPod(owner) && run.starts_with(uidOf(owner));
}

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
  gang.keepsPodsAfterEnd = read.gang.keepsPodsAfterEnd;
  gang.selectorKeys = std::move(read.gang.selectorKeys);
  workload.workloadPath = FieldPath();
  workload.isLive = true;
  workload.laterBecause = std::move(read.laterBecause);
  workload.laterIsUsual = read.laterIsUsual;
  workload.whyNoGang = std::move(read.whyNoGang);
  workload.warnings = std::move(read.warnings);
  workload.completions = std::move(read.completions);
  workload.attempt = std::move(read.attempt);
  workload.replica = std::move(read.replica);
  workload.replicas = std::move(read.replicas);
  workload.slicing = std::move(read.slicing);
  workload.own = std::move(read.own);
  workload.hasRolesInMapping = read.hasRolesInMapping;
  found.roleLabels = std::move(read.replicaLabels);

  for (std::size_t index = 0; index < read.gang.roles.size(); ++index) {
    Role& role = gang.roles.emplace_back(std::move(read.gang.roles[index]));
    role.pods.assign(1, read.completed(index, role.pods.front()));
    workload.podPlaces.push_back({{workload.objects.size(), {}}});
    workload.objects.push_back(
        {role.pods.front(), Origin::named(fmt::format("{}, role {}", workload.origin().object, role.name))});
  }
  found.hasOwnGang = read.ownGang.isAskedFor() || read.controllersGroup;
  found.run = uidOf(object);
  if (!found.run.empty()) found.owner = headOf(object);
  found.hasEnded = kinds.hasEnded(object) || isTerminating(object);
  return found;
}

std::optional<GangMembership> resolveMembership(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                                                const Reader& reader) {
  if (auto found = byOperator(pod, owners, kinds)) return found;
  if (const auto engine = engineRunOf(pod, owners)) return engine->read(pod, owners, kinds, reader);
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
