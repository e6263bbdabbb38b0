#include "status/status.hpp"

#include <atomic>
#include <variant>

#include <fmt/core.h>

#include "capacity/shortage.hpp"
#include "gang/devices.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kube/controller.hpp"
#include "kube/informer_cache.hpp"
#include "manifest/text.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/intake.hpp"
#include "status/devices.hpp"
#include "status/fact_cache.hpp"
#include "status/gang_lister.hpp"
#include "status/limits.hpp"
#include "status/trimming.hpp"
#include "status/usage.hpp"
#include "submit/gang_names.hpp"

namespace gangline {
namespace {

/// A recurring workload's name stands for its runs too.
bool matchesName(const Gang& gang, const ObjectId& name) {
  const bool isRun = gang.lifetime == Lifetime::recurring &&
                     labelOf(gang.roles.front().pods.front(), keys::gang) == name.name;
  return (gang.name == name.name || isRun) && (name.kind.empty() || name.kind == gang.kind) &&
         (name.apiGroup.empty() || name.apiGroup == apiGroupOf(gang.apiVersion));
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
    if (facts.diagnosis.preemption.empty()) {
      // Without its workload, a controller's gang may be older than all of its pods.
      const auto since = live.hasWorkload || live.gang.separatePods ? live.created : std::nullopt;
      facts.diagnosis.preemption = events_.preemptionOf(namespaceName, involved, since.value_or(Timestamp()));
    }
    facts.missingPriorityClass = missingPriorityClassOf(live);
    if (std::ranges::any_of(live.gang.topology.constraints, &TopologyConstraint::isRequired)) {
      facts.nodeLabels = &nodeLabels();
      if (facts.nodeLabels->empty()) facts.unseen.insert("Node");
    }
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

  using LabelsByNode = std::map<std::string, Labels, std::less<>>;

  const LabelsByNode& nodeLabels() {
    if (nodeLabels_) return *nodeLabels_;
    LabelsByNode& labels = nodeLabels_.emplace();
    reader_.list({"", "Node"}, [&](const Json& node) { labels[ObjectId::of(node).name] = labelsOf(node); });
    return labels;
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
    resolveClaims(candidate.gang, [&](const ObjectId& id) { return cache_.informant().find(id).object; });
    const ResourceList lacking = chargesOf(candidate.gang);
    status.holder = holderFor(live.gang, scheduler, config_);
    if (capacity_) {
      addDevices({&candidate, 1}, *capacity_, reader_);
      addNodeUsage(status, candidate, *capacity_);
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
  std::optional<LabelsByNode> nodeLabels_;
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
  for (const ObjectId& gang : gangsDescribedBy(std::move(sources), factory)) {
    query[gang.namespaceName].push_back(gang);
  }
  return query;
}

StatusReport statusOf(const StatusQuery& query, ClientFactory& factory, const Reader* snapshot) {
  factory.useSnapshot(snapshot);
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
  // Changes come in bursts and through several watches. On a busy cluster, the pause also limits the CPU
  // time.
  constexpr Duration shortestPause = std::chrono::milliseconds(200);
  std::atomic<Duration> settlingTime = shortestPause;
  // No informer tells of a CRD that is installed later.
  constexpr Duration discoveryPeriod = std::chrono::seconds(30);

  Reporter& reporter = factory.reporter();
  const auto warn = [&](const std::exception& error) { reporter.tell(onWarning, Diagnostic{error.what()}); };
  Controller<std::monostate> controller;
  MissingRights rights;
  const Client client = factory.cluster({}).client;
  const InformerCache cache(client, rights,
                            {trimmed, [&] { controller.enqueue({}, settlingTime); }, warn, discoveryPeriod});
  StatusReport first = readStatus(query, factory, cache);
  addRightsWarning(first, rights);
  addMissingNamespaces(first, query, ApiReader(client, &MissingRights::ignored()));
  reporter.tell(onReport, first);

  controller.enqueue({}, discoveryPeriod);
  controller.run(1, {}, [&](std::monostate /*key*/) -> Result {
    const Deadline start = deadlineIn({});
    try {
      StatusReport report = readStatus(query, factory, cache);
      addRightsWarning(report, rights);
      reporter.tell(onReport, report);
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::noAnswer) throw;
      warn(error);
      return {.requeue = true};
    }
    settlingTime = std::max(shortestPause, 4 * std::chrono::ceil<Duration>(deadlineIn({}) - start));
    return {discoveryPeriod};
  });
}

}  // namespace gangline
