#include "status/status.hpp"

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/intake.hpp"
#include "status/fact_cache.hpp"
#include "status/gang_lister.hpp"
#include "status/limits.hpp"

namespace gangline {
namespace {

/// A recurring workload's name stands for its runs too.
bool answersTo(const Gang& gang, const ObjectId& name) {
  const bool isRun = gang.lifetime == Lifetime::recurring &&
                     textAt(gang.roles.front().pods.front(), FieldPath::label(keys::gang)) == name.name;
  return (gang.name == name.name || isRun) && (name.kind.empty() || name.kind == gang.kind);
}

std::string_view queueStatedBy(const Gang& gang, const SchedulerTraits& traits) {
  std::string_view queue = statedValue(gang.workload, traits.queueFields);
  for (const Role& role : gang.roles) {
    if (queue.empty()) queue = statedValue(role.pods.front(), traits.queueFields);
  }
  return queue;
}

/// With each role as its pods are now, and as many needed as still lack a node.
Gang remainderOf(const LiveGang& live, const GangStatus& status, const Diagnosis& diagnosis) {
  Gang gang = live.gang;
  gang.queue = status.queue;
  for (std::size_t index = 0; index < gang.roles.size(); ++index) {
    Role& role = gang.roles[index];
    const RoleTally& tally = status.roles[index];
    const auto seats = diagnosis.roles.find(role.name);
    const int held = seats != diagnosis.roles.end() ? seats->second.held : 0;
    role.minAvailable = std::max(tally.needed - tally.members.bound - held, 0);
    role.size.requests = tally.size;
    const auto waits = [&](const Json& pod) {
      return roleOfPod(pod) == role.name && stageOfPod(pod) == PodStage::waiting;
    };
    if (const auto pod = std::ranges::find_if(live.pods, waits); pod != live.pods.end()) {
      role.pods.front() = *pod;
    } else if (!uidOf(role.pods.front()).empty()) {
      erase(role.pods.front(), FieldPath{"spec", "nodeName"});  // Its scheduler's choice, and not its own.
    }
  }
  return gang;
}

std::vector<Demand> demandsOf(const Gang& gang) {
  std::vector<Demand> demands;
  demands.reserve(gang.roles.size());
  for (const Role& role : gang.roles) demands.push_back(demandFor(role, role.minAvailable));
  return demands;
}

void addRoom(GangStatus& status, const Gang& remainder, const NodeCapacity& room) {
  const std::vector<Demand> demands = demandsOf(remainder);
  status.gauges = gaugesOf(demands, room);
  if (!status.wait || remainder.members() == 0) return;
  const Placement placement = place(demands, room);
  for (const auto& shortage : placement.shortages) {
    status.remarks.push_back("of the pods that lack a node, " + shortage);
  }
  if (!placement.fits() || !room.hasAllPods || status.wait->cause != Wait::Cause::noRoom) return;
  std::set<std::string> constraints;
  for (const Role& role : remainder.roles) {
    for (auto& name : constraintsBeyondRules(role.pods.front(), remainder.namespaceName, room)) {
      constraints.insert(std::move(name));
    }
  }
  status.remarks.push_back(
      "the nodes have room for its requests now" +
      (constraints.empty() ? "" : "; not evaluated: " + join({constraints.begin(), constraints.end()})));
}

/// Waiting does not help such a gang.
void addLackOfNodes(GangStatus& status, const Gang& gang, const NodeCapacity& room) {
  std::vector<Demand> demands = demandsOf(gang);
  for (std::size_t index = 0; index < demands.size(); ++index) {
    demands[index].count = status.roles[index].needed;
  }
  if (!status.wait || !isTooLargeFor(demands, room)) return;
  status.remarks.emplace_back(tooLargeForNodes);
  if (status.wait->cause == Wait::Cause::noRoom) status.wait->remedy = "add nodes, or ask for less";
}

void addQuotaUse(GangStatus& status, const std::vector<Quota>& quotas, const ResourceList& charges) {
  std::ranges::move(gaugesOf(quotas, charges), std::back_inserter(status.gauges));
  if (!status.wait || status.wait->cause != Wait::Cause::overQuota) return;
  for (const Quota& quota : quotas) {
    const auto shortfall = shortfallOf(quota, charges);
    if (!shortfall || !shortfall->isPermanent) continue;
    status.remarks.push_back(shortfall->text + " in all");
    // Another flavor may take it, or its queue may borrow.
    if (quota.oneOf.empty() && quota.whyNotFinal.empty()) {
      status.wait->remedy = "ask for less, or have the quota raised";
    }
  }
}

/// A scheduler may blame the nodes when it is its queue that takes no more pods.
void addFullQueues(GangStatus& status, const std::vector<Quota>& queues, const ResourceList& lacking) {
  if (!status.wait || status.wait->cause != Wait::Cause::noRoom) return;
  for (const Quota& queue : queues) {
    // Where a role is charged as it is admitted, its own pods are among those that are used.
    const auto shortfall =
        queue.oneOf.empty() ? shortfallOf({queue.name, queue.limit, queue.used}, lacking) : std::nullopt;
    if (shortfall) status.remarks.push_back(shortfall->text);
  }
}

class StatusReader {
 public:
  StatusReader(const Reader& reader, const std::string& scope, const PlannerConfig& config,
               std::vector<Diagnostic>& warnings)
      : reader_(reader),
        config_(config),
        facts_(reader, scope),
        events_(reader, scope),
        warnings_(warnings) {}

  GangStatus call(LiveGang live, bool isInDetail) {
    const std::string& namespaceName = live.gang.namespaceName;
    Evidence evidence{.live = live, .unseen = live.unseen};
    std::vector<Subject> subjects = live.makers;
    std::ranges::transform(live.pods, std::back_inserter(subjects), Subject::of);
    evidence.events = events_.about(namespaceName, subjects);
    if (!events_.isSeen()) evidence.unseen.insert("Event");

    Informant informant = facts_.informant(evidence.unseen);
    informant.events = [&](const ObjectId& id) {
      return events_.isSeen() ? Fact{Fact::State::found, events_.about(namespaceName, {{id.kind, id.name}})}
                              : Fact();
    };
    const Scheduler* scheduler = nullptr;
    withPlugin(live, evidence, [&] {
      scheduler = &config_.scheduler(live.scheduler);
      live.gang.queue = queueStatedBy(live.gang, scheduler->traits);
      live.gang.schedulerName = schedulerNameFor(*scheduler, config_);
      evidence.isForeign = [&](std::string_view name) {
        return !scheduler->traits.schedulerName.empty() && name != live.gang.schedulerName &&
               namesAnotherScheduler(name, *scheduler, config_);
      };
      evidence.diagnosis = diagnose(*scheduler, live, evidence.events, informant);
    });
    GangStatus status = assess(evidence);
    if (isInDetail && !live.hasEnded && !live.gang.roles.empty()) addUse(status, evidence, scheduler);
    return status;
  }

 private:
  /// The plugin may be missing, or broken.
  void withPlugin(const LiveGang& live, Evidence& evidence, const std::function<void()>& work) {
    if (live.scheduler.empty() || live.scheduler == noScheduler) return;
    auto fault = faultIn(work);
    if (fault) evidence.unseen.insert("the plugin's answer");
    if (fault && broken_.insert(live.scheduler).second) warnings_.push_back(std::move(*fault));
  }

  void addUse(GangStatus& status, Evidence& evidence, const Scheduler* scheduler) {
    const LiveGang& live = evidence.live;
    if (!std::exchange(hasLookedAtNodes_, true))
      room_ = readNodeCapacity(reader_, {live.gang.namespaceName}, config_);
    Candidate candidate{remainderOf(live, status, evidence.diagnosis)};
    const ResourceList lacking = chargesOf(candidate.gang);
    status.holder = holderFor(live.gang, scheduler, config_);
    if (room_) {
      addRoom(status, candidate.gang, *room_);
      addLackOfNodes(status, candidate.gang, *room_);
      if (!room_->hasAllPods) status.unseen.insert("other namespaces' pods");
    } else {
      status.unseen.insert("Node");
    }

    for (std::size_t index = 0; index < status.roles.size(); ++index) {
      candidate.gang.roles[index].minAvailable = std::max(status.roles[index].needed, 1);
    }
    std::set<std::string> unseen;  // They only leave a bar out.
    const Informant informant = facts_.informant(unseen);
    addQuotas(candidate, informant);
    if (scheduler != nullptr) {
      withPlugin(live, evidence, [&] {
        try {
          addQueues(candidate, candidate.gang, *scheduler, informant, room_);
        } catch (const Error& error) {
          if (!isObstacle(error)) throw;  // The gang's wait already tells of an obstacle.
        }
      });
    }
    addFullQueues(status, candidate.queues, lacking);
    std::ranges::move(candidate.queues, std::back_inserter(candidate.quotas));
    addQuotaUse(status, candidate.quotas, chargesOf(candidate.gang));
  }

  const Reader& reader_;
  const PlannerConfig& config_;
  FactCache facts_;
  EventLog events_;
  std::vector<Diagnostic>& warnings_;
  std::set<std::string> broken_;
  std::optional<NodeCapacity> room_;
  bool hasLookedAtNodes_ = false;
};

}  // namespace

StatusReport statusOf(const Reader& reader, const std::string& scope, const std::vector<ObjectId>& names,
                      const LabelSelector& selector, const PlannerConfig& config) {
  StatusReport report{.notFound = names};
  std::optional<StatusReader> caller;  // It reads the events, which should be newer than the pods.
  listGangs(reader, scope, config, report.warnings, [&](LiveGang live) {
    const auto isNamed = [&](const ObjectId& name) { return answersTo(live.gang, name); };
    if (!selector.matches(live.gang.workload) || !(names.empty() || std::ranges::any_of(names, isNamed))) {
      return;
    }
    std::erase_if(report.notFound, isNamed);
    if (!caller) caller.emplace(reader, scope, config, report.warnings);
    report.gangs.push_back(caller->call(std::move(live), !names.empty()));
  });
  std::ranges::stable_sort(
      report.gangs, {}, [](const GangStatus& gang) { return std::tie(gang.id.namespaceName, gang.id.name); });
  report.time = reader.now();
  return report;
}

}  // namespace gangline
