#include "webhook/workload_review.hpp"

#include <algorithm>

#include "gang/keys.hpp"
#include "kube/log.hpp"
#include "kube/metadata.hpp"
#include "manifest/tree.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/record.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/exemption.hpp"
#include "webhook/pod_patch.hpp"
#include "webhook/pod_planner.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

/// Empty if the object is no workload, or is left alone.
std::optional<Workload> readAsWorkload(const Json& object, const Tenancy& tenancy, const Kinds& kinds) {
  const Kind* kind = kinds.kindOf(object);
  // Flink's Deployment describes only the JobManager, so Flink is planned from its pods.
  if (kind == nullptr || isFlinksOwn(object) || isRevision(object) || optsOut(object, tenancy) ||
      !kind->objectionTo(object).empty()) {
    return std::nullopt;
  }
  return kinds.read({object, Origin::named(plainText(logFieldsOf(object)["object"]))});
}

/// The API server sends the webhook only pods that have the label, or whose namespace has.
Json withPodsOptedIn(Workload workload) {
  const FieldPath label = FieldPath::label(keys::enabled);
  forEachHolder(workload, [&](const Holder& holder) {
    if (find(holder.value, label) == nullptr) assign(holder.value, label, "true");
  });
  return std::move(workload.write().front());
}

bool isOperatorsPart(const OwnerChain& owners, const Kinds& kinds) {
  return std::ranges::any_of(owners, [&](const Json& one) {
    return !isPod(one) && !kinds.kindOf(one)->makesGangs && !kinds.readStored(one).operated.empty();
  });
}

std::vector<FieldPath> topologyKeysOfPods(const PlannerConfig& config) {
  std::vector<FieldPath> paths;
  for (const SchedulerMarks& marks : config.marks) {
    for (const std::string_view key : marks.topology.all()) {
      if (marks.topology.areByRole && !key.empty()) paths.push_back(FieldPath::annotation(key));
    }
  }
  return paths;
}

/// A scheduler that admits the workload itself reads the topology from its templates, before any pod exists.
void copyTopologyKeys(const Gang& planned, Json& changed, const Lookups& lookups) {
  auto workload = planned.topology.constraints.empty()
                      ? std::nullopt
                      : readAsWorkload(changed, lookups.tenancy, lookups.kinds());
  if (!workload) return;
  for (std::size_t role = 0; role < planned.roles.size(); ++role) {
    Json& pod = workload->gang.roles[role].pods.front();
    for (const FieldPath& key : topologyKeysOfPods(lookups.config)) {
      if (const Json* value = find(planned.roles[role].pods.front(), key)) {
        assign(pod, key, *value);
      } else {
        erase(pod, key);
      }
    }
  }
  changed = std::move(workload->write().front());
}

std::vector<std::string> warningsOf(const Plan& planned, const Scheduler* scheduler, const Lookups& lookups) {
  std::vector<std::string> warnings = lookups.objectionsTo(planned, scheduler);
  for (const auto& warning : planned.warnings) warnings.push_back(warning.describe());
  return warnings;
}

/// Plans the workload as its pods will be planned, and copies the plan's labels and annotations to `changed`.
std::vector<std::string> planAhead(GangMembership membership, bool hasEngine, const Json& namespaceObject,
                                   Json& changed, const Lookups& lookups) {
  Workload& workload = membership.workload;
  if (workload.gang.lifetime == Lifetime::recurring) workload.gang.lifetime = Lifetime::once;
  workload.isLive = false;
  lookups.tenancy.check(workload, lookups.config);
  if (hasEngine) forEachHolder(workload, [](const Holder& holder) { eraseStatedWorkers(holder.value); });

  PlannerConfig config = lookups.tenancy.configFor(namespaceObject, lookups.config);
  config.settings.runId = "rehearsal";
  const Json given = workload.gang.workload;
  Intake intake = admit(std::move(workload), config);
  const Scheduler* scheduler = intake.scheduler;
  const Plan planned = lookups.plan(std::move(intake), config);
  lookups.readBack(planned, scheduler);
  // Each gang that it makes gets a review of its own.
  if (!lookups.kinds().kindOf(changed)->makesGangs) {
    PodPatch(given, planned.gang.workload).applyTo(changed);
    copyTopologyKeys(planned.gang, changed, lookups);
    assign(changed, FieldPath::annotation(keys::servedBy), planned.scheduler);
  }

  return warningsOf(planned, scheduler, lookups);
}

/// Its controller makes the group from its fields, so there is nothing to create and it is simply rendered.
AdmissionResponse renderInPlace(const Json& object, const Json& optedIn, const Json& namespaceObject,
                                const Lookups& lookups) {
  Workload workload = lookups.kinds().readStored(optedIn);
  // The API server has filled that in already, if the author named no queue.
  if (workload.own.queue.value == "default") workload.own.queue = {};
  lookups.tenancy.check(workload, lookups.config);
  const PlannerConfig config = lookups.tenancy.configFor(namespaceObject, lookups.config);
  Intake intake = admit(std::move(workload), config);
  const Scheduler* scheduler = intake.scheduler;
  const Plan planned = lookups.plan(std::move(intake), config);
  AdmissionResponse answer = AdmissionResponse::changing(object, planned.workload.front());
  answer.warnings = warningsOf(planned, scheduler, lookups);
  return answer;
}

}  // namespace

AdmissionResponse reviewNewWorkload(const Json& object, const Lookups& lookups) {
  const Kinds& kinds = lookups.kinds();
  const Json namespaceObject = lookups.namespaceOf(object);
  if (!hasOptedIn(object) && (!hasOptedIn(namespaceObject) || hasRecord(object) || isRevision(object)))
    return {};
  const OwnerChain owners = ownerChainOf(object, kinds, lookups.api);
  auto workload =
      isOperatorsPart(owners, kinds) ? std::nullopt : readAsWorkload(object, lookups.tenancy, kinds);
  if (!workload) return {};

  Json changed = hasOptedIn(object) ? withPodsOptedIn(*workload) : object;
  if (hasRecord(object)) return AdmissionResponse::changing(object, changed);
  if (workload->controllersGroup) return renderInPlace(object, changed, namespaceObject, lookups);
  const bool hasEngine = workload->hasEngine(0);
  GangMembership membership = membershipOf(std::move(*workload), object, kinds);
  inheritAnnotations(membership.workload, owners, kinds);
  const Gang& gang = membership.workload.gang;
  const bool hasUsersGroup = std::ranges::any_of(
      gang.roles, [&](const Role& role) { return !usersGroupOf(role.pods.front(), lookups.config).empty(); });
  std::vector<std::string> warnings;
  if (!hasUsersGroup && !membership.hasOwnGang && !isExempt(gang.workload, lookups.tenancy)) {
    warnings = planAhead(std::move(membership), hasEngine, namespaceObject, changed, lookups);
  }
  AdmissionResponse answer = AdmissionResponse::changing(object, changed);
  answer.warnings = std::move(warnings);
  return answer;
}

AdmissionResponse reviewChangedWorkload(const Json& object, const Json& before, const Tenancy& tenancy,
                                        const Kinds& kinds) {
  try {
    auto workload = hasOptedIn(object) ? readAsWorkload(object, tenancy, kinds) : std::nullopt;
    if (!workload) return {};
    const auto former = readAsWorkload(before, tenancy, kinds);
    const bool hadPodsOptedIn = former && hasOptedIn(former->gang.roles.front().pods.front());
    // A Job's templates cannot change, and a controller would take a change for a new revision.
    if (!hadPodsOptedIn && (workload->gang.lifetime == Lifetime::once || hasController(object))) {
      if (hasOptedIn(before)) return {};
      return {.warnings = {workload->origin().object +
                           ": not a gang: the label has come too late for its pods; create it anew"}};
    }
    return AdmissionResponse::changing(object, withPodsOptedIn(std::move(*workload)));
  } catch (const Error& error) {
    return {.warnings = {error.what()}};
  }
}

}  // namespace gangline::webhook
