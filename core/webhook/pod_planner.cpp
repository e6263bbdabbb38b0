#include "webhook/pod_planner.hpp"

#include <fmt/core.h>

#include "gang/topology.hpp"
#include "gangline/names.hpp"
#include "kube/backoff.hpp"
#include "manifest/differences.hpp"
#include "manifest/text.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/gang_settings.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/queueing.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/minimum.hpp"
#include "webhook/attempts.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/exemption.hpp"
#include "webhook/outsiders.hpp"
#include "webhook/pod_patch.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;
using Sizes = std::vector<std::optional<PodSize>>;

bool takesStatedWorkers(const GangMembership& membership) {
  return membership.hasForecast || (membership.workload.gang.kind == "Pod" && !membership.run.empty());
}

bool namesGroup(const Json& pod, const Intake& intake) {
  return intake.scheduler != nullptr && !intake.userGroup.empty() &&
         std::ranges::any_of(intake.scheduler->traits.groupFields,
                             [&](const FieldPath& field) { return textAt(pod, field) == intake.userGroup; });
}

Resizing resizingOf(Intake& intake, const Lookups& lookups) {
  const std::string version = lookups.groupVersion(intake);
  if (!version.empty()) intake.workload.gang.groupApiVersion = intake.scheduler->traits.apiVersionOf(version);
  return intake.scheduler->resizingOf(intake.workload.gang);
}

/// An engine replaces its workers, and a Deployment replaces Flink's JobManagers.
std::set<std::string> replacedRolesOf(const Gang& gang, const Json& pod) {
  return {gang.roles.back().name, (isFlinksOwn(pod) ? gang.roles.front() : gang.roles.back()).name};
}

/// A template's tolerations replace the pod's. By now those include the ones that admission adds to every
/// pod.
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

GangSpec PodPlan::spec() const {
  GangSpec spec{hasEnded ? GangSpec::Phase::ended : GangSpec::Phase::active,
                plannedObjects(plan, {.run = run, .manifest = "", .settings = ""}), owner};
  for (DesiredObject& planned : spec.objects) {
    assign(planned.object, FieldPath::label(keys::served), run);
    if (isResizable) planned.firstPlanned.emplace();
  }
  if (mustJoin()) spec.joining = joining;
  spec.replacedRoles = replacedRoles;
  return spec;
}

std::string PodPlan::digest() const {
  const Gang& gang = plan.gang;
  std::string text =
      fmt::format("{}/{}/{}/{}", plan.scheduler, gang.queue, gang.priorityClass, gang.suspended);
  for (const Role& role : gang.roles) {
    text += fmt::format("/{} {} {}", role.replicas, role.minAvailable, role.size.requests.toString());
  }
  if (!gang.topology.constraints.empty()) text += toJson(gang.topology).dump();
  return fingerprint(text, 16);
}

PodPlanner::PodPlanner(const Json& pod, const Lookups& lookups, std::string request)
    : lookups_(lookups),
      request_(std::move(request)),
      received_(pod),
      formerRun_(servedRunOf(pod)),
      formerGroup_(isServed(pod) ? GangKey::of(pod).group : ""),
      given_(asAuthored(pod, lookups.config)) {
  if (isStored()) erase(given_, FieldPath{"spec", "nodeName"});
}

std::optional<PodPlan> PodPlanner::run(Deadline deadline) {
  auto podPlan = planPod(deadline);
  if (!podPlan || isRecordTrue(podPlan->pod)) return podPlan;
  if (!isStored()) {
    given_ = withoutOwnKeys(received_, lookups_.config);
    podPlan = planPod(deadline);
  }
  if (podPlan) podPlan->isRecordTrue = false;
  return podPlan;
}

/// A forged record could have the webhook undo what another webhook has done, or write what its author may
/// not.
bool PodPlanner::isRecordTrue(const Json& planned) const {
  if (!isServed(received_)) return true;
  const std::vector<Difference> written = differences(given_, planned);
  return std::ranges::all_of(differences(given_, received_), [&](const Difference& claimed) {
    const auto isSameField = [&](const Difference& one) { return one.path == claimed.path; };
    return isOwnKey(claimed.path, lookups_.config) || std::ranges::any_of(written, isSameField) ||
           claimed.path == FieldPath{"spec", "nodeName"};
  });
}

std::optional<PodPlan> PodPlanner::planPod(Deadline deadline) {
  namespace_ = lookups_.namespaceOf(given_);
  // A stored pod has been served, and stays served whatever its namespace now says.
  if (!isStored() && !hasOptedIn(namespace_) && !hasOptedIn(given_)) return std::nullopt;
  auto found = findMembership(deadline);
  if (found && isRenderedToJoin(given_)) {
    for (const auto key : {keys::applied, keys::submitted, keys::attempt, keys::fields}) {
      erase(found->workload.gang.workload, FieldPath::annotation(key));
    }
  }
  if (!found || found->hasOwnGang || isExempt(found->workload.gang.workload, lookups_.tenancy)) {
    return std::nullopt;
  }
  GangMembership& membership = *found;
  PodPlan result{.plan = {},
                 .run = runOf(membership),
                 .owner = membership.owner,
                 .isProven = isProven(membership),
                 .hasForecast = membership.hasForecast,
                 .hasEnded = membership.hasEnded,
                 .roleLabels = membership.roleLabels,
                 .awaited = membership.role == 0 ? membership.awaited : ""};
  if (membership.hasForecast) result.replacedRoles = replacedRolesOf(membership.workload.gang, given_);
  if (result.isProven) subject_ = membership.owner.is_null() ? headOf(given_) : membership.owner;

  chooseSettings(membership, result.run);
  result.isFirstPod = observed_.livePods().empty();
  Sizes sizes = settleSizes(membership);
  const Json planned = asPlanned(membership);
  membership.setPod(membership.role, planned);
  Intake intake = intakeOf(membership);
  if (namesGroup(given_, intake)) return std::nullopt;
  result.scheduler = intake.scheduler;
  intake.workload.gang.priority = lookups_.priorityOf(intake);
  if (!isStored() && !membership.hasForecast && takesStatedWorkers(membership)) checkStatedCount();
  if (!isStored() && membership.isByLabel()) checkLoosePod(membership.workload, result);

  std::optional<Resizing> resizing;
  if (intake.scheduler != nullptr && intake.userGroup.empty()) resizing = resizingOf(intake, lookups_);
  const bool follows = resizing && resizing->growth == Resizing::Growth::follow;
  result.isResizable = follows && !membership.hasForecast;
  settleMinimums(intake, membership, resizing, result.run);
  std::string group = resizing && !follows ? groupOfAttempt(membership, result.run) : "";

  result.plan =
      lookups_.plan(std::move(intake), config_, std::move(sizes), std::move(group), &result.joining);
  for (const auto& warning : result.plan.warnings) result.warnings.push_back(warning.describe());
  warnOfWhatIsNotServed(membership, result);
  result.pod = given_;
  PodPatch(planned, result.plan.workload[membership.role + 1]).applyTo(result.pod);
  result.plan.workload.clear();
  keepAdmissionsTolerations(result.pod, given_);
  assign(result.pod, FieldPath::label(keys::served), result.run);
  return result;
}

std::optional<GangMembership> PodPlanner::findMembership(Deadline deadline) {
  owners_ = ownerChainOf(given_, lookups_.kinds(), lookups_.api);
  std::optional<GangMembership> found;
  const auto isMissing = [&] { return found && !found->awaited.empty() && !found->isAwaitedAfterPod; };
  const auto look = [&] {
    found = resolveMembership(given_, owners_, lookups_.kinds(), lookups_.api);
    // The wait holds up a controller that all tenants share, so it is only for a ConfigMap that is due.
    return !isMissing() || lookups_.api.now() - creationOf(found->owner) > 3s;
  };
  retry({50ms, 100ms}, lookups_.stop, look, deadline - 300ms);
  if (!found || !isMissing()) return found;
  if (isProven(*found)) subject_ = found->owner;
  throw ClusterError(
      fmt::format("the ConfigMap {} has not come, so the gang cannot be sized", found->awaited));
}

bool PodPlanner::isProven(const GangMembership& membership) const {
  const bool hasStoredTemplate = !membership.owner.is_null() && !isPod(membership.owner);
  return isStored() || hasOptedIn(namespace_) || std::ranges::any_of(owners_, hasOptedIn) ||
         (hasStoredTemplate && hasOptedIn(membership.workload.gang.roles[membership.role].pods.front()));
}

std::string PodPlanner::runOf(const GangMembership& membership) const {
  // Groups on clusters are named after these values, so they must never change.
  if (!membership.run.empty()) return fingerprint(membership.run, 16);
  return formerRun_.empty() ? fingerprint(request_, 16) : formerRun_;
}

void PodPlanner::chooseSettings(GangMembership& membership, const std::string& run) {
  const Tenancy& tenancy = lookups_.tenancy;
  Workload& workload = membership.workload;
  tenancy.check(workload, lookups_.config);
  if (takesStatedWorkers(membership)) {
    forEachHolder(workload, [](const Holder& holder) { eraseStatedWorkers(holder.value); });
  }
  std::string group = isStored() || formerRun_ == run
                          ? formerGroup_
                          : groupInUse(lookups_.served, workloadOf(workload.gang), run);
  if (group.empty()) group = groupNameFor(workload, run, 0);
  observed_ = observe(lookups_.served, {workloadOf(workload.gang), group});
  // A gang that has pods stays with their scheduler. Pods under two schedulers would each wait for the
  // others.
  const SchedulerMarks* rendered = isRenderedToJoin(given_) ? marksOn(given_, lookups_.config) : nullptr;
  const std::string scheduler = rendered != nullptr ? rendered->plugin : schedulerOf(observed_);
  const bool stays = !scheduler.empty() && tenancy.offers(scheduler, lookups_.config);
  const auto [queueing, placing] = SchedulerName::of(scheduler);
  if (stays) assign(namespace_, FieldPath::annotation(keys::scheduler), placing);
  config_ = tenancy.configFor(namespace_, lookups_.config);
  if (stays) {
    config_.settings.scheduler.flag = placing;
    config_.settings.queueing = {.flag = queueing, .config = ""};
  }
  if (rendered != nullptr && stays && config_.settings.queue.flag.empty()) {
    config_.settings.queue.flag = statedValue(given_, config_.scheduler(scheduler).traits.queueFields);
  }
  config_.settings.runId = run;
}

Json PodPlanner::asPlanned(const GangMembership& membership) const {
  Json pod = given_;
  if (takesStatedWorkers(membership)) eraseStatedWorkers(pod);
  // The cluster's default class has been filled in by now, and would pass for the pod's own choice.
  const FieldPath path = podsClassField();
  const std::string stated(textAt(pod, path));
  const auto isAnother = [&](const std::string& name) { return !name.empty() && name != stated; };
  if (stated.empty() || !(isAnother(config_.settings.priorityClass.resolve()) ||
                          isAnother(membership.workload.own.priorityClass.value) ||
                          isAnother(priorityClassOfPods(membership.workload, {path}).value))) {
    return pod;
  }
  const Json priorityClass = lookups_.api.get({"scheduling.k8s.io", "PriorityClass", "", stated}).object;
  if (priorityClass.is_object() && priorityClass.value("globalDefault", false)) erase(pod, path);
  return pod;
}

/// Pods that state their own number must agree on it, or any pod could raise the minimum of a gang.
void PodPlanner::checkStatedCount() const {
  const std::vector<const Json*> pods = observed_.livePods();
  const Json first = pods.empty() ? Json() : lookups_.api.get(ObjectId::of(*pods.front())).object;
  if (first.is_null() || StatedWorkers::on(first).count == StatedWorkers::on(given_).count) return;
  throw Origin::named("Pod/" + nameOrStemOf(given_))
      .error("differs from that of the pods that its gang has; state the same number, or name another gang",
             FieldPath::annotation(keys::workers));
}

void PodPlanner::checkLoosePod(const Workload& workload, PodPlan& result) const {
  const std::string& role = workload.gang.roles.front().name;
  for (const Json* other : observed_.livePods()) {
    if (roleOfPod(*other) == role) continue;
    throw workload.origin().error(
        fmt::format("its pods have another role, and the webhook cannot tell how many would have {}; create "
                    "them all with `gangline submit`",
                    role));
  }
  const auto isCounted = [](const Json* pod) { return hasSucceeded(*pod) && !isTerminating(*pod); };
  if (workload.gang.members() > 1 && result.isFirstPod && std::ranges::any_of(observed_.pods(), isCounted)) {
    result.warnings.push_back(
        fmt::format("{}: not a gang: the ended pods of an earlier batch count as members; delete them, or "
                    "give this batch another {}",
                    workload.origin().object, keys::gang));
  }
}

Sizes PodPlanner::settleSizes(const GangMembership& membership) const {
  const auto& roles = membership.workload.gang.roles;
  const auto isOwners = [&](const Json& pod) {
    return isPodOf(pod, uidOf(membership.owner), lookups_.kinds(), lookups_.api);
  };
  Sizes sizes(roles.size());
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (role != membership.role) sizes[role] = observed_.sizeOfPods(roles[role], isOwners);
  }
  if (!membership.hasForecast) return sizes;
  // What is reserved for an engine's workers stays, whatever they turn out to ask for.
  sizes.back().reset();
  if (membership.statedSize) {
    sizes.back() = {*membership.statedSize, {}};
  } else if (membership.role > 0) {
    sizes.back() = lookups_.plan(intakeOf(membership), config_, sizes).gang.roles.back().size;
  }
  return sizes;
}

Intake PodPlanner::intakeOf(const GangMembership& membership) const {
  Workload workload = membership.workload;
  lookups_.tenancy.check(workload, lookups_.config);
  Intake intake = admit(std::move(workload), config_);
  if (intake.userGroup == labelOf(given_, sparkIdLabel)) intake.userGroup.clear();
  return intake;
}

/// For a scheduler that holds a group to its minimum only once. So each attempt needs a group of its own.
std::string PodPlanner::groupOfAttempt(const GangMembership& membership, const std::string& run) const {
  if (isStored() || formerRun_ == run || !observed_.livePods().empty()) return observed_.key.group;
  // Where pods are not replaced, or the engine names each attempt, a run has only one.
  if (!membership.isRunByOwner()) return "";
  if (std::string group = groupInUse(lookups_.api, observed_.key.workload, run); !group.empty()) return group;
  const Workload& workload = membership.workload;
  const bool startsWithOnePod = membership.isOneControllers || !workload.replica.empty();
  return groupNameFor(
      workload, run + attemptOf(membership.owner, workload.attempt, startsWithOnePod ? request_ : ""), 0);
}

void PodPlanner::settleMinimums(Intake& intake, const GangMembership& membership,
                                const std::optional<Resizing>& resizing, const std::string& run) const {
  lowerMinimums(intake.workload, MinimumFacts::under(resizing.value_or(Resizing()), membership.role),
                observed_);
  // A gang that has its minimum waits for nobody, and no pod of a run is older than its Spark driver.
  const bool isShort =
      intake.workload.gang.members() > std::max<std::ptrdiff_t>(std::ssize(observed_.livePods()), 1);
  const bool isDriver = membership.isAwaitedAfterPod && membership.role == 0;
  if (resizing && isShort && !isDriver && hasOutsiders(given_, membership, owners_, run, lookups_.api)) {
    allowForOutsiders(intake.workload, membership.role);
  }
}

void PodPlanner::warnOfWhatIsNotServed(const GangMembership& membership, PodPlan& result) const {
  const Plan& plan = result.plan;
  const std::string workload = workloadOf(plan.gang).display();
  if (membership.hasForecast) {
    const Role& workers = plan.gang.roles.back();
    if (hasOptedIn(namespace_) || workers.replicas == 0 || hasOptedIn(workers.pods.front())) return;
    result.warnings.push_back(
        fmt::format("{}: its {} pods will not join the gang; give them the label {} too", workload,
                    workers.name, keys::enabled));
    return;
  }
  if (plan.guarantee.level == Guarantee::Level::none || plan.gang.kind == "Pod") return;
  for (const auto& [key, value] : membersAt(plan.gang.workload, {"metadata", "labels"})) {
    if (find(membership.workload.gang.workload, FieldPath::label(key)) != nullptr) continue;
    result.warnings.push_back(
        fmt::format("{}: not a gang: {} needs the label {} on it, which it gets only if it has "
                    "opted in when it is created; create it anew",
                    workload, plan.scheduler, key));
    return;
  }
}

}  // namespace gangline::webhook
