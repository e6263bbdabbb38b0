#include "admission/workload_review.hpp"

#include <algorithm>

#include "admission/engine_runs.hpp"
#include "admission/examination.hpp"
#include "admission/exemption.hpp"
#include "admission/stated_workers.hpp"
#include "gang/keys.hpp"
#include "pipeline/holders.hpp"

namespace gangline::admission {
namespace {

/// Empty if it is none, or is left alone.
std::optional<Workload> readAsWorkload(const Json& object, const Office& office) {
  const ObjectId id = ObjectId::of(object);
  const Kind* kind = office.site.kinds().named(id.apiGroup, id.kind);
  // Flink's pods are its gang, and its Deployment has only the first of them.
  if (kind == nullptr || isFlinksOwn(object) || isExempt(object, office.options.tenancy) ||
      !kind->objectionTo(object).empty()) {
    return std::nullopt;
  }
  return kind->read({object, Origin::named(plainText(logFieldsOf(object)["object"]))});
}

/// The API server sends the webhook only pods that have the label, or whose namespace has.
Json withPodsOptedIn(Workload workload) {
  const FieldPath label = FieldPath::label(keys::enabled);
  forEachHolder(workload, [&](const Holder& holder) {
    if (find(holder.value, label) == nullptr) assign(holder.value, label, "true");
  });
  return std::move(workload.write().front());
}

bool isOperatorsPart(const Lineage& lineage) {
  return std::ranges::any_of(lineage, [](const Ancestor& one) {
    return !one.kind->mayBeLoose && !one.kind->read(one.parsed()).operated.empty();
  });
}

/// Plans it as its pods will be, and takes the plan's labels and annotations for `changed`.
std::vector<std::string> rehearse(Affiliation affiliation, bool hasEngine, const Json& namespaceObject,
                                  Json& changed, const Office& office, const Site& site) {
  Workload& workload = affiliation.workload;
  const bool isRecurring = workload.gang.lifetime == Lifetime::recurring;
  if (isRecurring) workload.gang.lifetime = Lifetime::once;
  workload.isLive = false;
  office.options.tenancy.check(workload, site.toolbox);
  if (hasEngine) forEachHolder(workload, [](const Holder& holder) { eraseStatedWorkers(holder.value); });

  Toolbox toolbox = office.options.tenancy.toolboxFor(namespaceObject, site.toolbox);
  toolbox.settings.runId = "rehearsal";
  const Json given = workload.gang.workload;
  Intake intake = admit(std::move(workload), toolbox);
  const Scheduler* scheduler = intake.scheduler;
  const Plan planned = planOnCluster(std::move(intake), toolbox, site.client);
  // Each run comes here by itself.
  if (!isRecurring) {
    Treatment(given, planned.gang.workload).applyTo(changed);
    assign(changed, FieldPath::annotation(keys::servedBy), planned.scheduler);
  }

  std::vector<std::string> warnings = objectionsTo(planned, scheduler, site);
  for (const auto& warning : planned.warnings) warnings.push_back(inTenantsTerms(warning.describe()));
  return warnings;
}

}  // namespace

Verdict reviewNewWorkload(const Json& object, const Office& office, const Site& site) {
  const Json namespaceObject = fetchNamespaceOf(object, site.client);
  if (!hasOptedIn(namespaceObject) && !hasOptedIn(object)) return {};
  const Lineage lineage =
      lineageOf(object, site.kinds(), [&](const ObjectId& id) { return site.client.get(id); });
  auto workload = isOperatorsPart(lineage) ? std::nullopt : readAsWorkload(object, office);
  if (!workload) return {};

  Json changed = hasOptedIn(object) ? withPodsOptedIn(*workload) : object;
  const bool hasEngine = workload->hasEngine(0);
  Affiliation affiliation = affiliationOf(std::move(*workload), object, site.kinds());
  inheritAnnotations(affiliation.workload, lineage);
  const Gang& gang = affiliation.workload.gang;
  const bool hasUsersGroup = std::ranges::any_of(
      gang.roles, [&](const Role& role) { return !usersGroupOf(role.pods.front(), site.toolbox).empty(); });
  std::vector<std::string> warnings;
  if (!hasUsersGroup && !affiliation.hasOwnGang && !isExempt(gang.workload, office.options.tenancy)) {
    warnings = rehearse(std::move(affiliation), hasEngine, namespaceObject, changed, office, site);
  }
  Verdict verdict = Verdict::changing(object, changed);
  verdict.warnings = std::move(warnings);
  return verdict;
}

Verdict reviewChangedWorkload(const Json& object, const Json& before, const Office& office) {
  try {
    auto workload = hasOptedIn(object) ? readAsWorkload(object, office) : std::nullopt;
    if (!workload) return {};
    const auto former = readAsWorkload(before, office);
    const bool hadPodsOptedIn = former && hasOptedIn(former->gang.roles.front().pods.front());
    // A Job's templates cannot change, and a controller would take a change for a new revision.
    if (!hadPodsOptedIn && (workload->gang.lifetime == Lifetime::once || hasController(object))) {
      if (hasOptedIn(before)) return {};
      return {.warnings = {workload->origin().object +
                           ": not a gang: the label has come too late for its pods; create it anew"}};
    }
    return Verdict::changing(object, withPodsOptedIn(std::move(*workload)));
  } catch (const Error& error) {
    return {.warnings = {inTenantsTerms(error.what())}};
  }
}

}  // namespace gangline::admission
