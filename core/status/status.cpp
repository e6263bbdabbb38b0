#include "status/status.hpp"

#include <fmt/core.h>

#include "capacity/shortage.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/intake.hpp"
#include "status/fact_cache.hpp"
#include "status/gang_lister.hpp"
#include "status/informer_cache.hpp"
#include "status/limits.hpp"
#include "status/trimming.hpp"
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
    assign(role.pods.front(), {"metadata", "namespace"}, gang.namespaceName);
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

bool competes(const GangStatus& status) {
  return status.waitsFor(Wait::Cause::noRoom) || status.waitsFor(Wait::Cause::overQuota);
}

/// The first few, and how many more there are.
std::string someOf(std::vector<std::string> names) {
  constexpr std::size_t most = 4;
  if (names.size() <= most) return join(names);
  const std::size_t more = names.size() - most;
  names.resize(most);
  return fmt::format("{} and {} more", join(names), more);
}

void addBlockers(GangStatus& status, const std::string& what, const std::vector<Blocker>& blockers) {
  std::vector<std::string> texts;
  for (const auto& [name, amount] : blockers) {
    texts.push_back(amount.empty() ? name : fmt::format("{} ({})", name, amount));
    status.behind.insert(name);
  }
  if (!texts.empty())
    status.remarks.push_back(fmt::format("{} is held by {}", what, someOf(std::move(texts))));
}

/// Names the users of each queue that is too full for the gang, and the gangs that wait ahead of it.
void addQueueBlockers(GangStatus& status, const Candidate& candidate, const ResourceList& charges) {
  if (!competes(status) && !status.waitsFor(Wait::Cause::unseen)) return;
  for (const Quota& queue : candidate.queues) {
    const auto shortfall = shortfallOf(queue, charges);
    if (!status.waitsFor(Wait::Cause::overQuota) || !shortfall || shortfall->isPermanent) continue;
    std::vector<Blocker> blockers;
    blockers.reserve(queue.users.size());
    for (const Quota::User& user : queue.users) {
      blockers.push_back({user.name, user.used.empty() ? "" : user.used.toString()});
    }
    addBlockers(status, "the quota of the " + queue.name, blockers);
  }
  if (!candidate.ahead) return;
  status.position = static_cast<int>(candidate.ahead->size()) + 1;
  status.remarks.push_back(candidate.ahead->empty()
                               ? "it is first in its queue"
                               : fmt::format("it is number {} in its queue, after {}", *status.position,
                                             someOf(*candidate.ahead)));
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
    const auto names = skippedRulesOf(role.pods.front(), capacity);
    constraints.insert(names.begin(), names.end());
  }
  status.remarks.push_back(
      "the nodes have room for its pods now" +
      (constraints.empty() ? "" : "; not evaluated: " + join({constraints.begin(), constraints.end()})));
}

void addNodeUsage(GangStatus& status, const Gang& remainder, const NodeCapacity& capacity) {
  std::vector<Demand> demands;
  demands.reserve(remainder.roles.size());
  for (const Role& role : remainder.roles) demands.push_back(demandFor(role, role.minAvailable));
  status.gauges = gaugesOf(demands, capacity);
  if (!capacity.hasAllPods) status.unseen.insert("other namespaces' pods");
  if (!status.wait) return;
  if (remainder.members() > 0) {
    const Placement placement = place(demands, capacity);
    explainPlacement(status, remainder, placement, capacity);
    if (!placement.fits() && !isTooLargeFor(demands, capacity) && competes(status)) {
      const std::string own = remainder.namespaceName + "/" + asLabelValue(remainder.name);
      addBlockers(status, "the nodes' room", largestUsersOf(demands, capacity, own));
    }
  }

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
    if (facts.diagnosis.preemption.empty())
      facts.diagnosis.preemption = events_.preemptionOf(namespaceName, involved);
    facts.missingPriorityClass = missingPriorityClassOf(live);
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

  /// A class is looked up only for a role without pods, since a stored pod no longer needs it.
  std::string missingPriorityClassOf(const LiveGang& live) {
    for (const Role& role : live.gang.roles) {
      std::string name(textAt(role.pods.front(), {"spec", "priorityClassName"}));
      if (name.empty() || live.hasEnded || std::ranges::count(live.pods, role.name, roleOfPod) > 0) continue;
      const Fact found =
          cache_.informant().find({"scheduling.k8s.io", "PriorityClass", live.gang.namespaceName, name});
      if (found.state == Fact::State::missing) return name;
    }
    return "";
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
    if (!candidate.whyNoSign.empty() && status.wait) status.remarks.push_back(candidate.whyNoSign);
    addQueueBlockers(status, candidate, chargesOf(candidate.gang));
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
  std::ranges::stable_sort(report.gangs, {}, [](const GangStatus& gang) {
    // Replicas are numbers, so a shorter one is a smaller one.
    return std::tuple_cat(std::tie(gang.id.namespaceName, gang.id.name), std::tuple(gang.replica.size()),
                          std::tie(gang.replica));
  });
  report.time = reader.now();
  return report;
}

void addRightsWarning(StatusReport& report, const MissingRights& rights) {
  if (auto warning = rights.warning("not all was seen")) report.warnings.push_back(std::move(*warning));
}

/// A list in a missing namespace is merely empty. Few users may get a Namespace, so this comes after the
/// warning about rights.
void addMissingNamespaces(StatusReport& report, const StatusQuery& query, const Reader& reader) {
  for (const auto& [scope, names] : query) {
    if (report.gangs.empty() && !scope.empty() &&
        reader.get({"", "Namespace", "", scope}).state == Fact::State::missing) {
      report.warnings.push_back({"the namespace " + scope + " does not exist"});
    }
  }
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
  addRightsWarning(report, rights);
  addMissingNamespaces(report, query, reader);
  return report;
}

void watchStatus(const StatusQuery& query, ClientFactory& factory,
                 const std::function<void(const StatusReport&)>& onReport,
                 const std::function<void(const Diagnostic&)>& onWarning) {
  MissingRights rights;
  const Client client = factory.cluster({}).client;
  InformerCache cache(client, rights, trimmed);
  StatusReport first = readStatus(query, factory, cache);
  addRightsWarning(first, rights);
  MissingRights ignored;
  addMissingNamespaces(first, query, ApiReader(client, &ignored));
  onReport(first);

  // Changes come in bursts and through several watches. On a busy cluster, the pause also limits the CPU
  // time.
  constexpr Duration shortestPause = std::chrono::milliseconds(200);
  for (Duration pass{};;) {
    std::ranges::for_each(cache.awaitChange(std::max(shortestPause, pass * 4)), onWarning);
    const Deadline start = deadlineIn({});
    try {
      StatusReport report = readStatus(query, factory, cache);
      addRightsWarning(report, rights);
      onReport(report);
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::noAnswer) throw;
      onWarning(error.diagnostic());
    }
    pass = std::chrono::duration_cast<Duration>(deadlineIn({}) - start);
  }
}

}  // namespace gangline
