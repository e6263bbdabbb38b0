#include "status/fit.hpp"

#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/observe.hpp"
#include "reconcile/stamp.hpp"
#include "status/devices.hpp"
#include "status/expected_pod.hpp"
#include "status/fact_cache.hpp"
#include "status/limits.hpp"
#include "submit/feature_gates.hpp"
#include "submit/preflight.hpp"

namespace gangline {
namespace {

struct Fitter {
  const Input& input;
  const Reader& reader;
  const PlannerConfig& config;
  MissingRights& rights;
  const Client* client = nullptr;  ///< Null for a snapshot.

  /// Plans the gang as `submit` would, sized by a dry run.
  Plan planOnCluster(const InputGang& gang, Preflight& preflight, Probes& probes) const {
    PlanRequest request = gang.request;
    PlanContext& context = request.context.emplace(preflight.contextFor(gang, *client));
    context.runId = newRunId();
    // The input's other objects, such as a ServiceAccount or a CRD, do not exist yet.
    const bool mayLackObjects = !input.others.empty();
    if (!mayLackObjects && !gang.workload().createsPods) {
      preflight.attempt(
          [&] { static_cast<void>(client->resourceOf(gang.workload().objects.front().value)); });
    }
    preflight.attempt([&] {
      try {
        probes = preflight.probe(gang, *client, rights);
      } catch (const Error& error) {
        if (!mayLackObjects || !isObstacle(error)) throw;
        preflight.warn(
            std::string("sized from the manifest, since the input's other objects do not exist yet: ") +
            error.what());
      }
    });
    context.sizes = sizesOf(probes, gang.workload().origin());
    return plan(std::move(request), config);
  }

  /// Takes the gang through the checks of `submit`. What would stop that command is an obstacle here.
  [[nodiscard]] Candidate check(const InputGang& gang, const Informant& informant, FitReport& report) const {
    Candidate candidate;
    Preflight preflight(config, informant, [&](const Error& error) {
      if (isObstacle(error)) candidate.obstacles.emplace_back(error.what());
      return isObstacle(error);
    });
    Probes probes(gang.draft.gang.roles.size());
    Plan planned = client != nullptr ? planOnCluster(gang, preflight, probes) : gang.draft;
    if (client != nullptr) preflight.offerDryRun(planned, *client, rights);
    preflight.findClaims(planned.gang);
    setExpectedPods(candidate, planned.gang, gang.workload(), probes, informant);
    addQuotas(candidate, informant);
    const Scheduler* scheduler = gang.request.intake.scheduler;
    if (client != nullptr) {
      preflight.attempt([&] { rights.attempt([&] { tryGroups(planned, scheduler, *client); }); });
    }
    if (preflight.inspect(planned, scheduler) && scheduler != nullptr) {
      preflight.attempt([&] { addQueues(candidate, planned.gang, *scheduler, informant, report.capacity); });
    }
    std::ranges::move(planned.warnings, std::back_inserter(report.warnings));
    for (const auto& warning : preflight.finish(planned.guarantee)) {
      report.warnings.push_back(gang.origin().warning(warning));
    }

    candidate.scheduler = planned.scheduler;
    candidate.guarantee = planned.guarantee;
    candidate.holder = holderFor(planned.gang, scheduler, config);
    candidate.usesPlaceholders = needsPlaceholders(planned, scheduler);
    const auto occupiesNode = [](const Json& pod) { return isBound(pod) && !podHasEnded(pod); };
    if (report.capacity) {
      candidate.boundPods =
          observe(reader, {workloadOf(planned.gang)}, {.filter = occupiesNode}).objects.size();
    }
    return candidate;
  }

  [[nodiscard]] FitReport run() const {
    std::set<std::string> namespaces;
    for (const auto& gang : input.gangs) namespaces.insert(gang.draft.gang.namespaceName);
    FitReport report{.capacity = readNodeCapacity(reader, namespaces, config), .warnings = input.warnings};
    if (report.capacity) std::ranges::copy(report.capacity->warnings, std::back_inserter(report.warnings));

    FactCache facts(reader, namespaces.size() == 1 ? *namespaces.begin() : "", input.others);
    std::vector<Candidate> candidates;
    for (const auto& gang : input.gangs) {
      onBehalfOf(gang.origin(), [&] { candidates.push_back(check(gang, facts.informant(), report)); });
    }
    if (report.capacity) addDevices(candidates, *report.capacity, reader);
    report.fits = tryInOrder(std::move(candidates), report.capacity);
    return report;
  }
};

}  // namespace

FitReport fitOf(std::vector<Source> sources, ClientFactory& factory, CachingReader* snapshot) {
  factory.useSnapshot(snapshot);
  const PlannerConfig& config = factory.config();
  const Input input = readInputGangs(std::move(sources), factory);
  MissingRights rights;
  if (snapshot == nullptr) {
    const Client client = factory.cluster({}).client;
    FitReport report = Fitter{input, ApiReader(client, &rights), config, rights, &client}.run();
    if (auto warning = rights.warning("not all was evaluated")) {
      report.warnings.push_back(std::move(*warning));
    }
    return report;
  }
  // Asking for the store makes pods visible, even if the snapshot has none.
  const bool hasNoPods = snapshot->storeOf("", "Pod").size() == 0;
  FitReport report = Fitter{input, *snapshot, config, rights}.run();
  if (!report.capacity) {
    throw Error({"the snapshot has no nodes; save it with `kubectl get nodes,pods -A -o json`"});
  }
  if (hasNoPods) report.warnings.push_back({"the snapshot has no pods, so the nodes count as empty"});
  return report;
}

}  // namespace gangline
