#include "status/fit.hpp"

#include "manifest/tree.hpp"
#include "status/fact_cache.hpp"
#include "status/limits.hpp"
#include "submit/probe.hpp"

namespace gangline {
namespace {

/// Takes one gang through the checks of `submit`. What would stop that is an obstacle here.
class Rehearsal {
 public:
  Rehearsal(const InputGang& gang, const PlannerConfig& config)
      : gang_(gang), config_(config), scheduler_(gang.request.intake.scheduler), plan_(gang.draft) {
    probes_.resize(plan_.gang.roles.size());
  }

  /// `mayLackGroundwork`: the input has objects, such as a ServiceAccount, that a dry run goes without.
  void tryOn(const Checks& checks, bool mayLackGroundwork) {
    PlanRequest request = gang_.request;
    PlanContext& context = request.context.emplace(PlanContext{newRunId()});
    if (scheduler_ != nullptr) {
      note(
          obstacleIn([&] { context.groupVersion = chooseGroupVersion(*scheduler_, checks.cluster.client); }));
    }
    if (!mayLackGroundwork && !gang_.workload().createsPods) {
      note(obstacleIn([&] {
        static_cast<void>(checks.cluster.client.resourceOf(gang_.workload().objects.front().value));
      }));
    }
    const auto refusal = obstacleIn([&] { probes_ = admitProbes(gang_, checks, remarks_); });
    if (refusal && mayLackGroundwork) {
      remarks_.warnings.push_back(
          "sized from the manifest, since the input's other objects do not exist yet: " + *refusal);
    } else {
      note(refusal);
    }
    context.userGroup = checks.userGroupOf(gang_);
    context.sizes = sizesOf(probes_, gang_.workload().origin());
    plan_ = plan(std::move(request), config_);
  }

  [[nodiscard]] const Plan& planned() const { return plan_; }

  Candidate finish(const Informant& informant, const std::optional<NodeCapacity>& room,
                   std::vector<Diagnostic>& warnings) && {
    for (const Step& step : config_.steps) {
      note(obstacleIn([&] { inspect(step, plan_.gang, informant, remarks_); }));
    }
    candidate_.gang = admittedGang();
    addQuotas(candidate_, informant);
    if (scheduler_ != nullptr) {
      note(obstacleIn([&] {
        inspect(scheduler_->step, plan_.gang, informant, remarks_);
        addQueues(candidate_, plan_.gang, *scheduler_, informant, room);
      }));
    }
    plan_.guarantee = remarks_.settle(plan_.guarantee);
    candidate_.scheduler = plan_.scheduler;
    candidate_.guarantee = plan_.guarantee;
    candidate_.holder = holderFor(plan_.gang, scheduler_, config_);
    candidate_.usesPlaceholders = scheduler_ != nullptr && scheduler_->traits.usesPlaceholders &&
                                  plan_.guarantee.level != Guarantee::Level::none;
    std::ranges::move(plan_.warnings, std::back_inserter(warnings));
    for (const auto& warning : remarks_.warnings) warnings.push_back(gang_.origin().warning(warning));
    return std::move(candidate_);
  }

 private:
  void note(const std::optional<std::string>& obstacle) {
    if (obstacle) candidate_.obstacles.push_back(*obstacle);
  }

  Gang admittedGang() {
    Gang gang = plan_.gang;
    bool isAdmitted = true;
    bool isPinnedApart = false;
    for (std::size_t index = 0; index < gang.roles.size(); ++index) {
      std::vector<Json>& pods = gang.roles[index].pods;
      const auto nodeOf = [](const Json& pod) { return textAt(pod, {"spec", "nodeName"}); };
      const bool differs = std::ranges::adjacent_find(pods, std::not_equal_to(), nodeOf) != pods.end();
      Json pod = probes_[index].value_or(gang_.workload().completed(index, pods.front()));
      if (differs) erase(pod, FieldPath{"spec", "nodeName"});
      pods.assign(1, pod);
      isAdmitted = isAdmitted && probes_[index];
      isPinnedApart = isPinnedApart || differs;
    }
    if (!isAdmitted) candidate_.unevaluated.emplace_back("what admission adds to the pods");
    if (isPinnedApart) candidate_.unevaluated.emplace_back("each pod's own nodeName");
    return gang;
  }

  const InputGang& gang_;
  const PlannerConfig& config_;
  const Scheduler* scheduler_;
  Plan plan_;
  std::vector<std::optional<Json>> probes_;
  Remarks remarks_;
  Candidate candidate_;
};

}  // namespace

FitReport forecast(const Input& order, const View& view, const PlannerConfig& config,
                   const ClusterContext* cluster, MissingRights& rights) {
  std::set<std::string> namespaces;
  for (const auto& gang : order.gangs) namespaces.insert(gang.draft.gang.namespaceName);
  FitReport result{.room = readNodeCapacity(view, namespaces, config), .warnings = order.warnings};
  if (result.room) std::ranges::copy(result.room->misfits, std::back_inserter(result.warnings));

  FactCache facts(view, namespaces.size() == 1 ? *namespaces.begin() : "", order.others);
  std::set<std::string> unseen;  // Whoever asked says what that leaves unevaluated.
  std::vector<Candidate> candidates;
  for (const auto& gang : order.gangs) {
    onBehalfOf(gang.origin(), [&] {
      Rehearsal rehearsal(gang, config);
      Informant informant = facts.informant(unseen);
      if (cluster != nullptr) {
        const Checks checks{*cluster, rights, order.others};
        rehearsal.tryOn(checks, !order.others.empty());
        informant.dryRun = [checks, &rehearsal] { return checks.dryRunOf(rehearsal.planned()); };
      }
      candidates.push_back(std::move(rehearsal).finish(informant, result.room, result.warnings));
    });
  }
  result.fits = tryInOrder(std::move(candidates), result.room);
  return result;
}

}  // namespace gangline
