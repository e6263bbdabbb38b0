#include "admission/examination.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admission/engine_runs.hpp"
#include "admission/exemption.hpp"
#include "admission/stated_workers.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "launch/checks.hpp"
#include "launch/live.hpp"
#include "manifest/text.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/identity.hpp"

namespace gangline::admission {
namespace {

using Sizes = std::vector<std::optional<PodSize>>;

bool takesStatedWorkers(const Affiliation& affiliation) {
  return affiliation.hasForecast || (affiliation.workload.gang.kind == "Pod" && !affiliation.run.empty());
}

bool namesGroup(const Json& pod, const Intake& intake) {
  return intake.scheduler != nullptr && !intake.userGroup.empty() &&
         std::ranges::any_of(intake.scheduler->traits.groupFields,
                             [&](const FieldPath& field) { return textAt(pod, field) == intake.userGroup; });
}

/// A template's list replaces the pod's, which by now has those that keep it on a node in trouble.
void keepAdmissionsTolerations(Json& pod, const Json& given) {
  const FieldPath list = {"spec", "tolerations"};
  for (const Json& toleration : listAt(given, list)) {
    const std::string_view key = textAt(toleration, {"key"});
    if (key.starts_with("node.kubernetes.io/") && find(pod, list / FieldPath::where("key", key)) == nullptr) {
      assign(pod, list / "-", toleration);
    }
  }
}

}  // namespace

std::string Ruling::digest() const {
  const Gang& gang = plan.gang;
  std::string text =
      fmt::format("{}/{}/{}/{}", plan.scheduler, gang.queue, gang.priorityClass, gang.suspended);
  for (const Role& role : gang.roles) {
    text += fmt::format("/{} {} {}", role.replicas, role.minAvailable, role.size.requests.toString());
  }
  return fingerprint(text, 16);
}

Plan planOnCluster(Intake intake, const Toolbox& toolbox, const Client& client, Sizes sizes) {
  const std::string version =
      intake.scheduler != nullptr ? chooseGroupVersion(*intake.scheduler, client) : "";
  return plan({.intake = std::move(intake),
               .circumstances = Circumstances{toolbox.settings.runId, version, std::move(sizes)}},
              toolbox);
}

Json fetchNamespaceOf(const Json& object, const Client& client) {
  const std::string name = ObjectId::of(object).namespaceName;
  auto found = client.get({"", "Namespace", "", name});
  if (!found) throw Error({"there is no namespace " + inQuotes(name)});
  return std::move(*found);
}

std::vector<std::string> objectionsTo(const Plan& plan, const Scheduler* scheduler, const Site& site) {
  MissingRights rights;
  const std::vector<Parsed> none;
  const Checks checks{site, rights, none};
  // A dry run would come back to this webhook.
  const Informant informant{[&](const ObjectId& id) { return checks.lookUp(id); }};
  Remarks remarks;
  const auto ask = [&](const Step& step) {
    try {
      inspect(step, plan.gang, informant, remarks);
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::stopped) throw;
      remarks.warnings.emplace_back(error.what());
    }
  };
  std::ranges::for_each(site.toolbox.steps, ask);
  if (scheduler != nullptr) ask(scheduler->step);
  remarks.settle(plan.guarantee);
  for (auto& warning : remarks.warnings) warning = inTenantsTerms(printable(warning));
  return remarks.warnings;
}

Examination::Examination(const Json& pod, const Office& office, Site site, std::string request)
    : office_(office),
      site_(std::move(site)),
      request_(std::move(request)),
      formerRun_(servedRunOf(pod)),
      given_(unserved(pod)) {
  if (isStored()) erase(given_, FieldPath{"spec", "nodeName"});
}

std::optional<Ruling> Examination::rule(Deadline deadline) {
  const Tenancy& tenancy = office_.options.tenancy;
  namespace_ = fetchNamespaceOf(given_, site_.client);
  // A stored pod has been served, and is seen through whatever its namespace now says.
  if (!isStored() && !hasOptedIn(namespace_) && !hasOptedIn(given_)) return std::nullopt;
  auto found = findAffiliation(deadline);
  if (!found || found->hasOwnGang || isExempt(found->workload.gang.workload, tenancy)) return std::nullopt;
  Affiliation& affiliation = *found;

  Ruling ruling{
      .plan = {}, .run = runOf(affiliation), .owner = affiliation.owner, .isProven = isProven(affiliation)};
  if (ruling.isProven) subject_ = affiliation.owner.is_null() ? headOf(given_) : affiliation.owner;
  chooseSettings(affiliation, ruling.run);
  Sizes sizes = settleSizes(affiliation);
  const Json planned = asPlanned(affiliation);
  affiliation.setPod(affiliation.role, planned);

  Intake intake = intakeOf(affiliation);
  if (namesGroup(given_, intake)) return std::nullopt;
  ruling.scheduler = intake.scheduler;
  const Kin kin{given_, affiliation, lineage_, ruling.run, site_.client};
  if (!isStored() && affiliation.isByLabel()) checkLoosePod(affiliation, kin);
  ruling.isResizable = settleMinimums(intake, affiliation, kin) && !affiliation.hasForecast;
  ruling.plan = planOnCluster(std::move(intake), toolbox_, site_.client, std::move(sizes));
  for (const auto& warning : ruling.plan.warnings) warnings_.push_back(inTenantsTerms(warning.describe()));
  warnOfWhatIsNotServed(affiliation, ruling.plan);

  ruling.pod = given_;
  Treatment(planned, ruling.plan.workload[affiliation.role + 1]).applyTo(ruling.pod);
  keepAdmissionsTolerations(ruling.pod, given_);
  markAsServed(ruling.pod, ruling.run);
  ruling.hasForecast = affiliation.hasForecast;
  ruling.isOver = affiliation.isOver;
  ruling.roleLabels = std::move(affiliation.roleLabels);
  if (affiliation.role == 0) ruling.awaited = affiliation.awaited;
  return ruling;
}

void Examination::inspect(const Ruling& ruling) {
  std::ranges::move(objectionsTo(ruling.plan, ruling.scheduler, site_), std::back_inserter(warnings_));
}

std::optional<Affiliation> Examination::findAffiliation(Deadline deadline) {
  constexpr Duration lookEvery = std::chrono::milliseconds(100);
  const Fetch fetch = [&](const ObjectId& id) { return site_.client.get(id); };
  lineage_ = lineageOf(given_, site_.kinds(), fetch);
  for (;; pause(lookEvery, site_.client.stop())) {
    auto found = affiliate(given_, lineage_, site_.kinds(), fetch);
    if (!found || found->awaited.empty() || found->isAwaitedAfterPod) return found;
    // The wait holds up a controller that all tenants share, so it is only for a ConfigMap that is due.
    const bool isDue =
        site_.client.now() - creationOf(found->owner).value_or(Timestamp()) <= std::chrono::seconds(3);
    if (isDue && timeUntil(deadline) > 3 * lookEvery) continue;
    if (isProven(*found)) subject_ = found->owner;
    throw Error({fmt::format("the ConfigMap {} has not come, so the gang cannot be sized", found->awaited)},
                Error::Cause::cluster);
  }
}

bool Examination::isProven(const Affiliation& affiliation) const {
  const bool hasStoredTemplate = !affiliation.owner.is_null() && !isPod(affiliation.owner);
  return isStored() || hasOptedIn(namespace_) ||
         std::ranges::any_of(lineage_, [](const Ancestor& one) { return hasOptedIn(one.object); }) ||
         (hasStoredTemplate && hasOptedIn(affiliation.workload.gang.roles[affiliation.role].pods.front()));
}

std::string Examination::runOf(const Affiliation& affiliation) const {
  // Groups on clusters are named after these, so they must never change.
  if (!affiliation.run.empty()) return fingerprint(affiliation.run, 16);
  return formerRun_.empty() ? fingerprint(request_, 16) : formerRun_;
}

void Examination::chooseSettings(Affiliation& affiliation, const std::string& run) {
  const Tenancy& tenancy = office_.options.tenancy;
  Workload& workload = affiliation.workload;
  tenancy.check(workload, site_.toolbox);
  if (takesStatedWorkers(affiliation)) {
    forEachHolder(workload, [](const Holder& holder) { eraseStatedWorkers(holder.value); });
  }
  presence_ = office_.muster.presenceOf({workload.gang.namespaceName, groupNameFor(workload, run, 0)});

  // Pods under two schedulers would each wait for the others.
  const bool isBound = !presence_.scheduler.empty() && tenancy.offers(presence_.scheduler, site_.toolbox);
  if (isBound) assign(namespace_, FieldPath::annotation(keys::scheduler), presence_.scheduler);
  toolbox_ = tenancy.toolboxFor(namespace_, site_.toolbox);
  if (isBound) toolbox_.settings.scheduler.flag = presence_.scheduler;
  toolbox_.settings.runId = run;
}

Json Examination::asPlanned(const Affiliation& affiliation) const {
  Json pod = given_;
  if (takesStatedWorkers(affiliation)) eraseStatedWorkers(pod);

  // The cluster's default class has been filled in by now, and would pass for the pod's own choice.
  const FieldPath path = {"spec", "priorityClassName"};
  const std::string stated(textAt(pod, path));
  const std::string wanted = toolbox_.settings.priorityClass.resolve();
  if (stated.empty() || wanted.empty() || stated == wanted) return pod;
  const auto priorityClass = site_.client.get({"scheduling.k8s.io", "PriorityClass", "", stated});
  if (priorityClass && priorityClass->value("globalDefault", false)) erase(pod, path);
  return pod;
}

void Examination::checkLoosePod(const Affiliation& affiliation, const Kin& kin) {
  const Workload& workload = affiliation.workload;
  const std::string& role = workload.gang.roles.front().name;
  for (const auto& [other, seen] : presence_.roles) {
    if (other == role || seen.pods == 0) continue;
    throw workload.origin().error(
        fmt::format("its pods have the role {}, and the webhook cannot tell how many would have {}; create "
                    "them all with `gangline submit`",
                    other, role));
  }
  if (workload.gang.members() > 1 && presence_.newestPod.empty() && kin.hasSucceededMembers()) {
    warnings_.push_back(
        fmt::format("{}: not a gang: the ended pods of an earlier batch count as members; delete them, or "
                    "give this batch another {}",
                    workload.origin().object, keys::gang));
  }
}

Sizes Examination::settleSizes(const Affiliation& affiliation) const {
  // Admission has added to the pods that are there what it will add to their siblings.
  const auto& roles = affiliation.workload.gang.roles;
  Sizes sizes(roles.size());
  for (std::size_t role = 0; role < roles.size(); ++role) {
    const auto seen = presence_.roles.find(roles[role].name);
    if (role != affiliation.role && seen != presence_.roles.end()) sizes[role] = {seen->second.requests, {}};
  }
  if (!affiliation.hasForecast) return sizes;

  // What is reserved for the workers stays, whatever they turn out to ask for.
  sizes.back().reset();
  if (affiliation.statedSize) {
    sizes.back() = {*affiliation.statedSize, {}};
  } else if (affiliation.role > 0) {
    sizes.back() = planOnCluster(intakeOf(affiliation), toolbox_, site_.client, sizes).gang.roles.back().size;
  }
  return sizes;
}

Intake Examination::intakeOf(const Affiliation& affiliation) const {
  Workload workload = affiliation.workload;
  office_.options.tenancy.check(workload, site_.toolbox);
  Intake intake = admit(std::move(workload), toolbox_);
  if (intake.userGroup == textAt(given_, FieldPath::label(sparkIdLabel))) intake.userGroup.clear();
  return intake;
}

bool Examination::settleMinimums(Intake& intake, const Affiliation& affiliation, const Kin& kin) const {
  if (intake.scheduler == nullptr || !intake.userGroup.empty()) return false;
  Workload& workload = intake.workload;
  std::vector<Role>& roles = workload.gang.roles;
  const Resizing resizing = intake.scheduler->resize(workload.gang);

  const auto boundOf = [&](const Role& role) {
    const auto seen = presence_.roles.find(role.name);
    return seen != presence_.roles.end() ? seen->second.bound : 0;
  };
  if (resizing.raisesOnceBound && std::ranges::any_of(roles, boundOf)) {
    for (Role& role : roles) role.minAvailable = std::min(role.minAvailable, boundOf(role));
  }
  // The scheduler does not count those, so it would wait for pods that never come.
  if (workload.gang.members() > 1 && kin.hasOutsiders()) {
    for (Role& role : roles) {
      role.minAvailable = &role == &roles[affiliation.role] ? std::min(role.replicas, 1) : 0;
    }
    workload.whyNoGang = "some of its pods were created without its group; it is one once those are gone";
  }
  return resizing.growth == Resizing::Growth::follow;
}

void Examination::warnOfWhatIsNotServed(const Affiliation& affiliation, const Plan& plan) {
  const std::string workload = workloadOf(plan.gang).display();
  if (affiliation.hasForecast) {
    const Role& workers = plan.gang.roles.back();
    if (hasOptedIn(namespace_) || workers.replicas == 0 || hasOptedIn(workers.pods.front())) return;
    warnings_.push_back(fmt::format("{}: its {} pods will not join the gang; give them the label {} too",
                                    workload, workers.name, keys::enabled));
    return;
  }
  if (plan.guarantee.level == Guarantee::Level::none || plan.gang.kind == "Pod") return;
  const Origin origin;
  for (const auto& label : Field(plan.gang.workload, origin)["metadata"]["labels"].members()) {
    if (find(affiliation.workload.gang.workload, label.path()) != nullptr) continue;
    warnings_.push_back(
        fmt::format("{}: not a gang: {} needs the label {} on it, which it gets only if it has "
                    "opted in when it is created; create it anew",
                    workload, plan.scheduler, label.key()));
    return;
  }
}

}  // namespace gangline::admission
