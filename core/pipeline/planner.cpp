#include "pipeline/planner.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/core.h>

#include "gang/devices.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/draft.hpp"
#include "pipeline/gang_settings.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/record.hpp"
#include "pipeline/tail.hpp"

namespace gangline {
namespace {

std::string_view schedulerNameOf(const Role& role) {
  return textAt(role.pods.front(), {"spec", "schedulerName"});
}

class Planner {
 public:
  Planner(PlanRequest& request, const PlannerConfig& config)
      : intake_(request.intake),
        context_(request.context),
        neighbours_(request.neighbours),
        config_(config),
        workload_(intake_.workload),
        gang_(workload_.gang),
        draft_(workload_),
        reportSteps_(request.reportSteps) {}

  /// The whole pipeline. The scheduler is last, so that it sees final sizes.
  Plan run() {
    for (const Role& role : gang_.roles)
      givenClasses_.emplace_back(textAt(role.pods.front(), podsClassField()));
    if (!intake_.overruled.empty()) {
      draft_.run({"settings", [&](const Gang&) { return Contribution{intake_.overruled}; }});
    }
    for (const auto& podTemplate : config_.podTemplates) draft_.merge(podTemplate);
    followOverrides();
    if (intake_.scheduler != nullptr || workload_.createsPods || context_) draft_.run(identityStep());
    for (const auto& step : workload_.steps) draft_.run(step);
    for (const auto& step : config_.steps) draft_.run(step);
    followOverrides();
    takeTrueSizes();
    resolveClaims(gang_, [&](const ObjectId& id) {
      const auto& claims = neighbours_.claims;
      return claims && claims->contains(id) ? claims->at(id) : Json();
    });
    Guarantee guarantee = {Guarantee::Level::none, "no scheduler plugin is selected"};
    if (intake_.scheduler != nullptr) guarantee = schedule(*intake_.scheduler);
    if (!gang_.served) dropStalePriorities();
    draft_.checkSelector();
    draft_.warnOfIdleChanges();
    return finish(std::move(guarantee));
  }

  [[nodiscard]] const std::optional<Joining>& joining() const { return joining_; }

 private:
  /// A template or step that writes the scheduler's own key beats the setting.
  void followOverrides() {
    if (intake_.scheduler == nullptr) return;
    const SchedulerTraits& traits = intake_.scheduler->traits;
    if (auto queue = draft_.lastWritten(traits.queueFields))
      follow(gang_.queue, intake_.sources.queue, *queue, "a pod template or step");
    const auto priority = draft_.lastWritten(traits.priorityClassFields);
    if (priority &&
        (gang_.priorityClass.empty() || *priority == agreedValue(gang_, traits.priorityClassFields))) {
      follow(gang_.priorityClass, intake_.sources.priorityClass, *priority, "a pod template or step");
    }
  }

  static void follow(std::string& setting, std::string& source, const std::string& value, const char* from) {
    if (std::exchange(setting, value) != value) source = from;
  }

  /// The API server has worked these out from an exported pod's old class, and refuses a pod in which they
  /// disagree with its new one. The webhook does the same for the pods that it reviews.
  void dropStalePriorities() {
    Contribution removal;
    for (std::size_t role = 0; role < gang_.roles.size(); ++role) {
      for (const FieldPath& field : {FieldPath{"spec", "priority"}, FieldPath{"spec", "preemptionPolicy"}}) {
        const auto hasIt = [&](const Json& pod) { return find(pod, field) != nullptr; };
        const std::vector<Json>& pods = gang_.roles[role].pods;
        if (std::ranges::any_of(pods, hasIt) &&
            textAt(pods.front(), podsClassField()) != givenClasses_[role]) {
          removal.edits.push_back({role, field, nullptr});
        }
      }
    }
    if (!removal.edits.empty()) draft_.run({"settings", [&](const Gang&) { return removal; }});
  }

  void takeTrueSizes() {
    if (!context_) return;
    for (std::size_t role = 0; role < context_->sizes.size(); ++role) {
      if (const auto& size = context_->sizes[role]) gang_.roles[role].size = *size;
    }
  }

  Guarantee schedule(const Scheduler& scheduler) {
    if (const SchedulerTraits& traits = scheduler.traits; !traits.groupVersions.empty()) {
      const bool isChosen = context_ && !context_->groupVersion.empty();
      gang_.groupApiVersion =
          traits.apiVersionOf(isChosen ? context_->groupVersion : traits.groupVersions.front());
    }
    allowForTail(workload_, scheduler, config_.settings.isServed);
    const Contribution verdict = draft_.run(scheduler.step);
    checkOperatorsClass();
    joining_ = verdict.joining;
    if (joining_) draft_.run(membershipStep(scheduler.traits.surplusLabels));
    if (!verdict.queue.empty()) follow(gang_.queue, intake_.sources.queue, verdict.queue, "the plugin");
    Guarantee guarantee = verdict.guarantee.value_or(
        Guarantee{Guarantee::Level::none, scheduler.step.name + " states no guarantee"});
    if (auto fault = whyNoGang(scheduler)) guarantee = {Guarantee::Level::none, std::move(*fault)};
    const bool isGang = guarantee.level != Guarantee::Level::none;
    if (!isGang) workload_.warn("not a gang: " + guarantee.reason);
    warnOfSchedulerNames(scheduler);
    warnOfWhatKindsHide(isGang);
    return guarantee;
  }

  /// Where a scheduler's group has no priority, the class reaches only the pods that name none.
  void checkOperatorsClass() {
    const StatedValue& stated = workload_.own.priorityClass;
    if (!stated || intake_.podsClass.value != stated.value) return;
    const auto hasIt = [&](const Json& object) { return textAt(object, podsClassField()) == stated.value; };
    if (std::ranges::any_of(draft_.before(), hasIt, &Draft::Added::object) ||
        std::ranges::any_of(gang_.roles, [&](const Role& role) { return hasIt(role.pods.front()); })) {
      return;
    }
    refuseSetting(intake_, stated.origin, "goes by the pods' classes, which all name another");
  }

  /// What voids any scheduler's guarantee.
  [[nodiscard]] std::optional<std::string> whyNoGang(const Scheduler& scheduler) const {
    if (!workload_.whyNoGang.empty()) return workload_.whyNoGang;
    if (gang_.members() == 0) {
      return "it needs no pods, so those that come are placed one by one; render it again with its real "
             "count";
    }
    if (scheduler.traits.schedulerName.empty()) return std::nullopt;
    const std::string& plugin = scheduler.step.name;
    for (const auto& role : gang_.roles) {
      const auto isPinned = [](const Json& pod) { return !textAt(pod, {"spec", "nodeName"}).empty(); };
      if (std::ranges::any_of(role.pods, isPinned)) {
        return fmt::format("pods of role {} have a nodeName, so {} never sees them; use a nodeSelector",
                           role.name, plugin);
      }
      const std::string_view name = schedulerNameOf(role);
      if (name != gang_.schedulerName && namesAnotherScheduler(name, scheduler, config_)) {
        return fmt::format("the pods of role {} have schedulerName {}, so {} never sees them", role.name,
                           inQuotes(name), plugin);
      }
    }
    return std::nullopt;
  }

  void warnOfSchedulerNames(const Scheduler& scheduler) {
    if (scheduler.traits.schedulerName.empty()) return;
    for (const auto& role : gang_.roles) {
      const std::string_view name = schedulerNameOf(role);
      if (name == gang_.schedulerName || namesAnotherScheduler(name, scheduler, config_)) continue;
      workload_.warn(
          fmt::format("the pods of role {} have schedulerName {}, and are a gang only if that is {}; if it "
                      "is, say so with the schedulerName setting",
                      role.name, inQuotes(name), scheduler.step.name));
    }
  }

  void warnOfWhatKindsHide(bool isGang) {
    if (gang_.minMember() < gang_.members() && !workload_.laterBecause.empty() &&
        !(isGang && workload_.laterIsUsual)) {
      workload_.warn(fmt::format("only {} of its {} pods can start at first: {}", gang_.minMember(),
                                 gang_.members(), workload_.laterBecause));
    }
    if (!workload_.groupCaveat.empty() &&
        !agreedValue(gang_, intake_.scheduler->traits.groupFields).empty()) {
      workload_.warn(workload_.groupCaveat);
    }
    if (gang_.userGroup) return;
    if (gang_.lifetime == Lifetime::recurring) {
      workload_.warn(fmt::format("all runs come from one template, so they share the name {}", gang_.group));
    } else if (workload_.naming == Workload::Naming::generated && config_.settings.runId.empty()) {
      workload_.warn(fmt::format("all that is created from this output shares the group name {}; render each "
                                 "run with its own --run-id",
                                 gang_.group),
                     {"metadata", "generateName"});
    }
  }

  void placeInNamespace(Json& object) const {
    const FieldPath path = {"metadata", "namespace"};
    if (!gang_.namespaceName.empty() && textAt(object, path).empty()) {
      assign(object, path, gang_.namespaceName);
    }
  }

  void claim(Json& object, Record record, std::string createdBy) const {
    record.createdBy = std::move(createdBy);
    if (textAt(object, {"kind"}) != "Pod") record.topology = {};
    record.workload = workloadOf(gang_).reference();
    placeInNamespace(object);
    labelAsMember(object, gang_);
    recordCreation(object, record);
  }

  [[nodiscard]] std::vector<std::string> groups() const {
    std::vector<std::string> names = {gang_.group};
    const std::string main = asLabelValue(gang_.group);
    std::set<std::string_view> seen = {"", main};
    for (const auto& role : gang_.roles) {
      for (const auto& pod : role.pods) {
        const std::string_view name = textAt(pod, FieldPath::label(keys::group));
        if (seen.insert(name).second) names.emplace_back(name);
      }
    }
    return names;
  }

  Plan finish(Guarantee guarantee) {
    Plan result;
    result.scheduler = intake_.scheduler != nullptr ? intake_.scheduler->step.name : noScheduler;
    result.guarantee = std::move(guarantee);
    result.groups = groups();
    const Record record{.scheduler = result.scheduler,
                        .group = gang_.group,
                        .workload = workload_.isLive ? workloadOf(gang_).reference() : "",
                        .isUserGroup = gang_.userGroup.has_value(),
                        .topology = gang_.topology,
                        .isPerReplica = gang_.replication.has_value()};

    const auto stage = [&](std::vector<Draft::Added>& added, std::vector<Json>& objects) {
      for (auto& [by, object] : added) claim(objects.emplace_back(std::move(object)), record, by);
    };
    stage(draft_.before(), result.before);
    stage(draft_.after(), result.after);

    result.workload = workload_.write();
    if (workload_.controllersGroup && intake_.scheduler != nullptr) {
      workload_.controllersGroup->writeTo(result.workload.front(), gang_, workload_.hasStatedMinimum);
    }
    for (std::size_t i = 0; i < result.workload.size(); ++i) {
      Json& object = result.workload[i];
      if (workload_.createsPods) {
        claim(object, record, "gangline");
      } else {
        placeInNamespace(object);
        recordChanges(object, workload_.objects[i].value, record, [&](const FieldPath& field) {
          return Authorship{draft_.authorOf(field), draft_.isTied(field)};
        });
      }
    }

    if (reportSteps_) result.steps = draft_.reports();
    if (reportSteps_ && !intake_.removed.changes.empty()) {
      result.steps.insert(result.steps.begin(), std::move(intake_.removed));
    }
    result.warnings = std::move(workload_.warnings);
    result.sources = std::move(intake_.sources);
    result.gang = std::move(gang_);
    return result;
  }

  Intake& intake_;
  const std::optional<PlanContext>& context_;
  const Neighbours& neighbours_;
  const PlannerConfig& config_;
  Workload& workload_;
  Gang& gang_;
  Draft draft_;
  bool reportSteps_;
  std::optional<Joining> joining_;
  std::vector<std::string> givenClasses_;  // By role.
};

}  // namespace

Plan plan(PlanRequest request, const PlannerConfig& config, std::optional<Joining>* joining) {
  Workload& workload = request.intake.workload;
  Gang& gang = workload.gang;
  const std::string& userGroup = request.intake.userGroup;
  const std::string& runId = request.context ? request.context->runId : config.settings.runId;
  gang.group = userGroup.empty() ? groupNameFor(workload, runId, request.neighbours.ordinal) : userGroup;
  if (userGroup.empty() && request.context && !request.context->group.empty())
    gang.group = request.context->group;
  if (!userGroup.empty()) gang.userGroup = std::move(request.neighbours.userGroup);
  if (gang.userGroup && request.context && !gang.userGroup->object) {
    gang.userGroup->object = request.context->userGroup;
  }
  try {
    Planner planner(request, config);
    Plan result = planner.run();
    if (joining != nullptr) *joining = planner.joining();
    // Throws here if the sum overflows, so that callers need not check.
    static_cast<void>(result.gang.minResources());
    return result;
  } catch (const std::overflow_error&) {
    throw workload.origin().error(
        "the pods together ask for more than the largest quantity, 2^63 - 1; check their units");
  } catch (const Error& error) {
    // A step does not know the input file, so its errors are given the workload's location.
    if (!error.diagnostic().file.empty() || !error.diagnostic().object.empty()) throw;
    throw Error(workload.origin().error(error.what()).diagnostic(), error.cause());
  }
}

}  // namespace gangline
