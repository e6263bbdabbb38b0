#include "status/status.hpp"

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/intake.hpp"
#include "status/fact_cache.hpp"
#include "status/gang_lister.hpp"
#include "status/limits.hpp"
#include "submit/gang_names.hpp"

namespace gangline {
namespace {

/// A recurring workload's name stands for its runs too.
bool matchesName(const Gang& gang, const ObjectId& name) {
  const bool isRun = gang.lifetime == Lifetime::recurring &&
                     labelOf(gang.roles.front().pods.front(), keys::gang) == name.name;
  return (gang.name == name.name || isRun) && (name.kind.empty() || name.kind == gang.kind);
}

/// The part of the gang that still lacks nodes. Each role has the size and the constraints of its current
/// pods.
Gang remainderOf(const LiveGang& live, const GangStatus& status, const Diagnosis& diagnosis) {
  Gang gang = live.gang;
  gang.queue = status.queue;
  for (std::size_t index = 0; index < gang.roles.size(); ++index) {
    Role& role = gang.roles[index];
    const RoleSummary& now = status.roles[index];
    role.minAvailable =
        std::max(now.needed - now.members.bound - diagnosis.reservationFor(role.name).held, 0);
    role.size.requests = now.size;
    const auto waits = [&](const Json& pod) {
      return roleOfPod(pod) == role.name && stageOfPod(pod) == PodStage::waiting;
    };
    if (const auto pod = std::ranges::find_if(live.pods, waits); pod != live.pods.end()) {
      role.pods.front() = *pod;
    } else if (!uidOf(role.pods.front()).empty()) {
      erase(role.pods.front(), FieldPath{"spec", "nodeName"});  // The scheduler chose that node.
    }
  }
  return gang;
}

/// Says what the nodes lack. If they lack nothing, it names the constraints that may keep the pods out.
void explainPlacement(GangStatus& status, const Gang& remainder, const Placement& placement,
                      const NodeCapacity& capacity) {
  for (const auto& shortage : placement.shortages) {
    status.remarks.push_back("of the pods that lack a node, " + shortage);
  }
  if (!placement.fits() || !capacity.hasAllPods || !status.waitsFor(Wait::Cause::noRoom)) return;
  std::set<std::string> constraints;
  for (const Role& role : remainder.roles) {
    const auto names = constraintsBeyondRules(role.pods.front(), remainder.namespaceName, capacity);
    constraints.insert(names.begin(), names.end());
  }
  status.remarks.push_back(
      "the nodes have room for its requests now" +
      (constraints.empty() ? "" : "; not evaluated: " + join({constraints.begin(), constraints.end()})));
}

void addNodeUsage(GangStatus& status, const Gang& remainder, const NodeCapacity& capacity) {
  std::vector<Demand> demands;
  demands.reserve(remainder.roles.size());
  for (const Role& role : remainder.roles) demands.push_back(demandFor(role, role.minAvailable));
  status.gauges = gaugesOf(demands, capacity);
  if (!capacity.hasAllPods) status.unseen.insert("other namespaces' pods");
  if (!status.wait) return;
  if (remainder.members() > 0) explainPlacement(status, remainder, place(demands, capacity), capacity);

  // Waiting does not help if the whole minimum is too large for empty nodes.
  for (std::size_t index = 0; index < demands.size(); ++index) {
    demands[index].count = status.roles[index].needed;
  }
  if (!isTooLargeFor(demands, capacity)) return;
  status.remarks.emplace_back(tooLargeForNodes);
  if (status.wait->cause == Wait::Cause::noRoom) status.wait->remedy = "add nodes, or ask for less";
}

void addQuotaUsage(GangStatus& status, const std::vector<Quota>& quotas, const ResourceList& charges) {
  std::ranges::move(gaugesOf(quotas, charges), std::back_inserter(status.gauges));
  if (!status.wait || status.wait->cause != Wait::Cause::overQuota) return;
  for (const Quota& quota : quotas) {
    const auto shortfall = shortfallOf(quota, charges);
    if (!shortfall || !shortfall->isPermanent) continue;
    status.remarks.push_back(shortfall->text + " in all");
    // Waiting may still help if another flavor can take the gang, or if its queue can borrow.
    if (quota.oneOf.empty() && quota.whyNotFinal.empty()) {
      status.wait->remedy = "ask for less, or have the quota raised";
    }
  }
}

/// A scheduler may blame the nodes when it is its queue that takes no more pods.
void addFullQueues(GangStatus& status, const std::vector<Quota>& queues, const ResourceList& lacking) {
  if (!status.waitsFor(Wait::Cause::noRoom)) return;
  for (const Quota& queue : queues) {
    if (!queue.oneOf.empty()) continue;  // A flavor is charged on admission, so `used` includes this gang.
    if (const auto shortfall = shortfallOf({queue.name, queue.limit, queue.used}, lacking)) {
      status.remarks.push_back(shortfall->text);
    }
  }
}

/// Reads what the gangs of one scope share, such as events and nodes, only once.
class StatusReader {
 public:
  StatusReader(const Reader& reader, const std::string& scope, const PlannerConfig& config,
               std::vector<Diagnostic>& warnings)
      : reader_(reader),
        config_(config),
        cache_(reader, scope),
        events_(reader, scope),
        warnings_(warnings) {}

  GangStatus read(LiveGang live, bool withUsage) {
    const std::string& namespaceName = live.gang.namespaceName;
    std::vector<ObjectReference> involved = live.controllers;
    std::ranges::transform(live.pods, std::back_inserter(involved), ObjectReference::of);
    GangFacts facts{.live = live, .events = events_.about(namespaceName, involved), .unseen = live.unseen};
    if (!events_.isSeen()) facts.unseen.insert("Event");

    Informant informant = cache_.informant(&facts.unseen);
    informant.events = [&](const ObjectId& id) {
      return events_.isSeen() ? Fact{Fact::State::found, events_.about(namespaceName, {{id.kind, id.name}})}
                              : Fact();
    };
    const Scheduler* scheduler = nullptr;
    const bool hasAnswered = tryPlugin(live.scheduler, [&] {
      scheduler = &config_.scheduler(live.scheduler);
      live.gang.queue = queueStatedBy(live.gang, scheduler->traits);
      live.gang.schedulerName = schedulerNameFor(*scheduler, config_);
      facts.isOtherScheduler = [&](std::string_view name) {
        return !scheduler->traits.schedulerName.empty() && name != live.gang.schedulerName &&
               namesAnotherScheduler(name, *scheduler, config_);
      };
      facts.diagnosis = diagnose(*scheduler, live, facts.events, informant);
    });
    if (!hasAnswered) facts.unseen.insert("the plugin's answer");
    GangStatus status = assess(facts);
    if (withUsage && !live.hasEnded && !live.gang.roles.empty()) addUsage(status, facts, scheduler);
    return status;
  }

 private:
  /// Returns false if the plugin is missing or broken, and warns of that once.
  bool tryPlugin(const std::string& plugin, const std::function<void()>& work) {
    if (plugin.empty() || plugin == noScheduler) return true;
    const auto fault = faultIn(work);
    if (fault && brokenPlugins_.insert(plugin).second) warnings_.push_back(*fault);
    return !fault;
  }

  void addUsage(GangStatus& status, const GangFacts& facts, const Scheduler* scheduler) {
    const LiveGang& live = facts.live;
    if (!std::exchange(hasReadNodes_, true)) {
      capacity_ = readNodeCapacity(reader_, {live.gang.namespaceName}, config_);
    }
    Candidate candidate{remainderOf(live, status, facts.diagnosis)};
    const ResourceList lacking = chargesOf(candidate.gang);
    status.holder = holderFor(live.gang, scheduler, config_);
    if (capacity_) {
      addNodeUsage(status, candidate.gang, *capacity_);
    } else {
      status.unseen.insert("Node");
    }

    // Quotas are compared with the gang's whole minimum. A quota that cannot be read only loses its bar.
    for (std::size_t index = 0; index < status.roles.size(); ++index) {
      candidate.gang.roles[index].minAvailable = std::max(status.roles[index].needed, 1);
    }
    addQuotas(candidate, cache_.informant());
    tryPlugin(live.scheduler, [&] {
      try {
        if (scheduler != nullptr) {
          addQueues(candidate, candidate.gang, *scheduler, cache_.informant(), capacity_);
        }
      } catch (const Error& error) {
        if (!isObstacle(error)) throw;  // The gang's Wait already reports an obstacle.
      }
    });
    addFullQueues(status, candidate.queues, lacking);
    std::ranges::move(candidate.queues, std::back_inserter(candidate.quotas));
    addQuotaUsage(status, candidate.quotas, chargesOf(candidate.gang));
  }

  const Reader& reader_;
  const PlannerConfig& config_;
  FactCache cache_;
  EventLog events_;
  std::vector<Diagnostic>& warnings_;
  std::set<std::string> brokenPlugins_;
  std::optional<NodeCapacity> capacity_;
  bool hasReadNodes_ = false;
};

StatusReport readStatus(const StatusQuery& query, const ClientFactory& factory, const Reader& reader) {
  StatusReport report;
  for (const auto& entry : query) {
    const std::string& scope = entry.first;
    const std::vector<ObjectId>& names = entry.second;
    std::vector<ObjectId> notFound = names;
    std::optional<StatusReader> statuses;  // It is made late, so that the events are newer than the pods.
    listGangs(reader, scope, factory.config(), report.warnings, [&](LiveGang live) {
      const auto isNamed = [&](const ObjectId& name) { return matchesName(live.gang, name); };
      if (!factory.selector().matches(live.gang.workload)) return;
      if (!names.empty() && std::ranges::none_of(names, isNamed)) return;
      std::erase_if(notFound, isNamed);
      if (!statuses) statuses.emplace(reader, scope, factory.config(), report.warnings);
      report.gangs.push_back(statuses->read(std::move(live), !names.empty()));
    });
    std::ranges::move(notFound, std::back_inserter(report.notFound));
  }
  std::ranges::stable_sort(
      report.gangs, {}, [](const GangStatus& gang) { return std::tie(gang.id.namespaceName, gang.id.name); });
  report.time = reader.now();
  return report;
}

}  // namespace

StatusQuery queryForNames(const std::vector<std::string>& names, bool allNamespaces,
                          const ClientFactory& factory) {
  const std::string scope = allNamespaces ? "" : factory.usualNamespace();
  return {{scope, readGangNames(names, scope, factory.config().settings.kinds)}};
}

StatusQuery queryForManifests(std::vector<Source> sources, const ClientFactory& factory) {
  StatusQuery query;
  for (const ObjectId& gang :
       gangsDescribedBy(std::move(sources), factory.selector(), factory.usualNamespace(), factory.config())) {
    query[gang.namespaceName].push_back(gang);
  }
  return query;
}

StatusReport statusOf(const StatusQuery& query, ClientFactory& factory, const Reader* snapshot) {
  if (snapshot != nullptr) return readStatus(query, factory, *snapshot);
  MissingRights rights;
  const ApiReader reader(factory.cluster({}).client, &rights);
  StatusReport report = readStatus(query, factory, reader);
  if (auto warning = rights.warning("not all was seen")) report.warnings.push_back(std::move(*warning));
  // A list in a missing namespace is merely empty. Few users may get a Namespace, so this comes after the
  // warning about rights.
  for (const auto& [scope, names] : query) {
    if (report.gangs.empty() && !scope.empty() &&
        reader.get({"", "Namespace", "", scope}).state == Fact::State::missing) {
      report.warnings.push_back({"the namespace " + scope + " does not exist"});
    }
  }
  return report;
}

}  // namespace gangline
