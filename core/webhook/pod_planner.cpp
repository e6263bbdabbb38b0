#include "webhook/pod_planner.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"
#include "submit/preflight.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/exemption.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

using Sizes = std::vector<std::optional<PodSize>>;

bool takesStatedWorkers(const GangMembership& membership) {
  return membership.hasForecast || (membership.workload.gang.kind == "Pod" && !membership.run.empty());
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

std::string PodPlan::digest() const {
  const Gang& gang = plan.gang;
  std::string text =
      fmt::format("{}/{}/{}/{}", plan.scheduler, gang.queue, gang.priorityClass, gang.suspended);
  for (const Role& role : gang.roles) {
    text += fmt::format("/{} {} {}", role.replicas, role.minAvailable, role.size.requests.toString());
  }
  return fingerprint(text, 16);
}

Plan planOnCluster(Intake intake, const PlannerConfig& config, const Client& client, Sizes sizes) {
  const std::string version =
      intake.scheduler != nullptr ? chooseGroupVersion(*intake.scheduler, client) : "";
  return plan(
      {.intake = std::move(intake), .context = PlanContext{config.settings.runId, version, std::move(sizes)}},
      config);
}

Json fetchNamespaceOf(const Json& object, const Client& client) {
  const std::string name = ObjectId::of(object).namespaceName;
  auto found = client.get({"", "Namespace", "", name});
  if (!found) throw Error({"there is no namespace " + inQuotes(name)});
  return std::move(*found);
}

std::vector<std::string> objectionsTo(const Plan& plan, const Scheduler* scheduler,
                                      const ClusterContext& cluster) {
  MissingRights rights;
  const std::vector<Parsed> none;
  const Checks checks{cluster, rights, none};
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
  std::ranges::for_each(cluster.config.steps, ask);
  if (scheduler != nullptr) ask(scheduler->step);
  remarks.settle(plan.guarantee);
  for (auto& warning : remarks.warnings) warning = inTenantsTerms(printable(warning));
  return remarks.warnings;
}

PodPlanner::PodPlanner(const Json& pod, const Office& office, ClusterContext cluster, std::string request)
    : office_(office),
      cluster_(std::move(cluster)),
      request_(std::move(request)),
      formerRun_(servedRunOf(pod)),
      given_(unserved(pod)) {
  if (isStored()) erase(given_, FieldPath{"spec", "nodeName"});
}

std::optional<PodPlan> PodPlanner::rule(Deadline deadline) {
  const Tenancy& tenancy = office_.options.tenancy;
  namespace_ = fetchNamespaceOf(given_, cluster_.client);
  // A stored pod has been served, and is seen through whatever its namespace now says.
  if (!isStored() && !hasOptedIn(namespace_) && !hasOptedIn(given_)) return std::nullopt;
  auto found = findMembership(deadline);
  if (!found || found->hasOwnGang || isExempt(found->workload.gang.workload, tenancy)) return std::nullopt;
  GangMembership& membership = *found;

  PodPlan podPlan{
      .plan = {}, .run = runOf(membership), .owner = membership.owner, .isProven = isProven(membership)};
  if (podPlan.isProven) subject_ = membership.owner.is_null() ? headOf(given_) : membership.owner;
  chooseSettings(membership, podPlan.run);
  Sizes sizes = settleSizes(membership);
  const Json planned = asPlanned(membership);
  membership.setPod(membership.role, planned);

  Intake intake = intakeOf(membership);
  if (namesGroup(given_, intake)) return std::nullopt;
  podPlan.scheduler = intake.scheduler;
  const Kin kin{given_, membership, owners_, podPlan.run, cluster_.client};
  if (!isStored() && membership.isByLabel()) checkLoosePod(membership, kin);
  podPlan.isResizable = settleMinimums(intake, membership, kin) && !membership.hasForecast;
  podPlan.plan = planOnCluster(std::move(intake), config_, cluster_.client, std::move(sizes));
  for (const auto& warning : podPlan.plan.warnings) warnings_.push_back(inTenantsTerms(warning.describe()));
  warnOfWhatIsNotServed(membership, podPlan.plan);

  podPlan.pod = given_;
  PodPatch(planned, podPlan.plan.workload[membership.role + 1]).applyTo(podPlan.pod);
  keepAdmissionsTolerations(podPlan.pod, given_);
  markAsServed(podPlan.pod, podPlan.run);
  podPlan.hasForecast = membership.hasForecast;
  podPlan.isOver = membership.isOver;
  podPlan.roleLabels = std::move(membership.roleLabels);
  if (membership.role == 0) podPlan.awaited = membership.awaited;
  return podPlan;
}

void PodPlanner::inspect(const PodPlan& podPlan) {
  std::ranges::move(objectionsTo(podPlan.plan, podPlan.scheduler, cluster_), std::back_inserter(warnings_));
}

std::optional<GangMembership> PodPlanner::findMembership(Deadline deadline) {
  constexpr Duration lookEvery = std::chrono::milliseconds(100);
  const Fetch fetch = [&](const ObjectId& id) { return cluster_.client.get(id); };
  owners_ = ownerChainOf(given_, cluster_.kinds(), fetch);
  for (;; pause(lookEvery, cluster_.client.stop())) {
    auto found = resolveMembership(given_, owners_, cluster_.kinds(), fetch);
    if (!found || found->awaited.empty() || found->isAwaitedAfterPod) return found;
    // The wait holds up a controller that all tenants share, so it is only for a ConfigMap that is due.
    const bool isDue =
        cluster_.client.now() - creationOf(found->owner).value_or(Timestamp()) <= std::chrono::seconds(3);
    if (isDue && timeUntil(deadline) > 3 * lookEvery) continue;
    if (isProven(*found)) subject_ = found->owner;
    throw Error({fmt::format("the ConfigMap {} has not come, so the gang cannot be sized", found->awaited)},
                Error::Cause::cluster);
  }
}

bool PodPlanner::isProven(const GangMembership& membership) const {
  const bool hasStoredTemplate = !membership.owner.is_null() && !isPod(membership.owner);
  return isStored() || hasOptedIn(namespace_) ||
         std::ranges::any_of(owners_, [](const Owner& one) { return hasOptedIn(one.object); }) ||
         (hasStoredTemplate && hasOptedIn(membership.workload.gang.roles[membership.role].pods.front()));
}

std::string PodPlanner::runOf(const GangMembership& membership) const {
  // Groups on clusters are named after these, so they must never change.
  if (!membership.run.empty()) return fingerprint(membership.run, 16);
  return formerRun_.empty() ? fingerprint(request_, 16) : formerRun_;
}

void PodPlanner::chooseSettings(GangMembership& membership, const std::string& run) {
  const Tenancy& tenancy = office_.options.tenancy;
  Workload& workload = membership.workload;
  tenancy.check(workload, cluster_.config);
  if (takesStatedWorkers(membership)) {
    forEachHolder(workload, [](const Holder& holder) { eraseStatedWorkers(holder.value); });
  }
  presence_ = office_.muster.presenceOf({workload.gang.namespaceName, groupNameFor(workload, run, 0)});

  // Pods under two schedulers would each wait for the others.
  const bool isBound = !presence_.scheduler.empty() && tenancy.offers(presence_.scheduler, cluster_.config);
  if (isBound) assign(namespace_, FieldPath::annotation(keys::scheduler), presence_.scheduler);
  config_ = tenancy.configFor(namespace_, cluster_.config);
  if (isBound) config_.settings.scheduler.flag = presence_.scheduler;
  config_.settings.runId = run;
}

Json PodPlanner::asPlanned(const GangMembership& membership) const {
  Json pod = given_;
  if (takesStatedWorkers(membership)) eraseStatedWorkers(pod);

  // The cluster's default class has been filled in by now, and would pass for the pod's own choice.
  const FieldPath path = {"spec", "priorityClassName"};
  const std::string stated(textAt(pod, path));
  const std::string wanted = config_.settings.priorityClass.resolve();
  if (stated.empty() || wanted.empty() || stated == wanted) return pod;
  const auto priorityClass = cluster_.client.get({"scheduling.k8s.io", "PriorityClass", "", stated});
  if (priorityClass && priorityClass->value("globalDefault", false)) erase(pod, path);
  return pod;
}

void PodPlanner::checkLoosePod(const GangMembership& membership, const Kin& kin) {
  const Workload& workload = membership.workload;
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

Sizes PodPlanner::settleSizes(const GangMembership& membership) const {
  // Admission has added to the pods that are there what it will add to their siblings.
  const auto& roles = membership.workload.gang.roles;
  Sizes sizes(roles.size());
  for (std::size_t role = 0; role < roles.size(); ++role) {
    const auto seen = presence_.roles.find(roles[role].name);
    if (role != membership.role && seen != presence_.roles.end()) sizes[role] = {seen->second.requests, {}};
  }
  if (!membership.hasForecast) return sizes;

  // What is reserved for the workers stays, whatever they turn out to ask for.
  sizes.back().reset();
  if (membership.statedSize) {
    sizes.back() = {*membership.statedSize, {}};
  } else if (membership.role > 0) {
    sizes.back() =
        planOnCluster(intakeOf(membership), config_, cluster_.client, sizes).gang.roles.back().size;
  }
  return sizes;
}

Intake PodPlanner::intakeOf(const GangMembership& membership) const {
  Workload workload = membership.workload;
  office_.options.tenancy.check(workload, cluster_.config);
  Intake intake = admit(std::move(workload), config_);
  if (intake.userGroup == textAt(given_, FieldPath::label(sparkIdLabel))) intake.userGroup.clear();
  return intake;
}

bool PodPlanner::settleMinimums(Intake& intake, const GangMembership& membership, const Kin& kin) const {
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
      role.minAvailable = &role == &roles[membership.role] ? std::min(role.replicas, 1) : 0;
    }
    workload.whyNoGang = "some of its pods were created without its group; it is one once those are gone";
  }
  return resizing.growth == Resizing::Growth::follow;
}

void PodPlanner::warnOfWhatIsNotServed(const GangMembership& membership, const Plan& plan) {
  const std::string workload = workloadOf(plan.gang).display();
  if (membership.hasForecast) {
    const Role& workers = plan.gang.roles.back();
    if (hasOptedIn(namespace_) || workers.replicas == 0 || hasOptedIn(workers.pods.front())) return;
    warnings_.push_back(fmt::format("{}: its {} pods will not join the gang; give them the label {} too",
                                    workload, workers.name, keys::enabled));
    return;
  }
  if (plan.guarantee.level == Guarantee::Level::none || plan.gang.kind == "Pod") return;
  const Origin origin;
  for (const auto& label : Field(plan.gang.workload, origin)["metadata"]["labels"].members()) {
    if (find(membership.workload.gang.workload, label.path()) != nullptr) continue;
    warnings_.push_back(
        fmt::format("{}: not a gang: {} needs the label {} on it, which it gets only if it has "
                    "opted in when it is created; create it anew",
                    workload, plan.scheduler, label.key()));
    return;
  }
}

}  // namespace gangline::webhook
