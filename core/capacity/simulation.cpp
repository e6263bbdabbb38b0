#include "capacity/simulation.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "capacity/pod_filters.hpp"
#include "capacity/request.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

using Verdict = Attempt::Verdict;

std::string displayOf(const Gang& gang) { return gang.kind + "/" + gang.name; }

class Simulation {
 public:
  explicit Simulation(const std::optional<NodeCapacity>& capacity) : initial_{capacity}, assumed_{capacity} {}

  Fit next(Candidate candidate) {
    Fit fit{atHardestStage(std::move(candidate))};
    const Gang& gang = fit.candidate.gang;
    if (assumed_.capacity) addSkippedRules(fit.candidate, *assumed_.capacity);
    const GangRequest minimum(fit.candidate, &Role::minAvailable, assumed_);
    std::optional<GangRequest> more;
    const int replicas = gang.replication ? std::max(gang.replication->count, 1) : 1;
    const GangRequest& whole = gang.replicas() * replicas == gang.members()
                                   ? minimum
                                   : more.emplace(fit.candidate, &Role::replicas, assumed_, replicas);
    fit.minimum = minimum.attempt();
    fit.whole = whole.attempt();
    addGauges(fit, whole);
    addUnstatedAmounts(fit);
    if (assumed_.capacity) addUnevaluated(fit, *assumed_.capacity);

    if (minimum.isRefused()) {
      addContention(fit, minimum);
      return fit;
    }
    addPlaceholders(fit, minimum);
    if (gang.replication) {
      assumeReplicas(fit, gang.replication->count);
    } else {
      (whole.isRefused() ? minimum : whole).assumeIn(assumed_, displayOf(gang));
      if (whole.isRefused() && !whole.lacksQuota()) assumeSpares(gang, minimum, whole);
    }
    earlier_.push_back(displayOf(gang));
    areEarlierWhole_ = areEarlierWhole_ && fit.candidate.guarantee.level == Guarantee::Level::whole;
    return fit;
  }

 private:
  /// Roles that never run together need no room at the same time, unless the scheduler holds it for all.
  [[nodiscard]] Candidate atHardestStage(Candidate candidate) const {
    if (candidate.gang.stages() == 1 || candidate.usesPlaceholders || candidate.queuesChargeSpares)
      return candidate;
    const Gang whole = candidate.gang;
    std::vector<std::pair<bool, int>> hardness;
    for (int stage = 0; stage < whole.stages(); ++stage) {
      candidate.gang = whole.during(stage);
      hardness.emplace_back(GangRequest(candidate, &Role::minAvailable, assumed_).isRefused(),
                            candidate.gang.members());
    }
    candidate.gang = whole.during(static_cast<int>(std::ranges::max_element(hardness) - hardness.begin()));
    return candidate;
  }

  void addGauges(Fit& fit, const GangRequest& request) const {
    if (assumed_.capacity) fit.gauges = gaugesOf(request.demands(), *assumed_.capacity);
    std::vector<Quota> quotas;
    quotas.reserve(fit.candidate.quotas.size() + fit.candidate.queues.size());
    for (const auto& quota : fit.candidate.quotas) {
      quotas.push_back(assumed_.withCharges(quota, fit.candidate.gang.namespaceName));
    }
    for (const auto& queue : fit.candidate.queues) quotas.push_back(assumed_.withCharges(queue));
    std::ranges::move(gaugesOf(quotas, request.total()), std::back_inserter(fit.gauges));
  }

  static void addSkippedRules(Candidate& candidate, const NodeCapacity& capacity) {
    for (const Role& role : candidate.gang.roles) {
      if (role.replicas == 0) continue;
      for (const auto& rule : skippedRulesOf(role.pods.front(), capacity)) addSkippedRule(candidate, rule);
    }
  }

  static void addUnevaluated(Fit& fit, const NodeCapacity& capacity) {
    const Gang& gang = fit.candidate.gang;
    for (const Role& role : gang.roles) {
      if (fit.whole.verdict == Verdict::doesNotFit && mayPreempt(role.pods.front(), capacity)) {
        addOnce(fit.candidate.unevaluated, "preemption");
      }
    }
    if (fit.candidate.boundPods == 0) return;
    fit.remarks.push_back(fmt::format("a gang of this name already has {} on the nodes, which count as taken",
                                      counted(fit.candidate.boundPods, "pod")));
  }

  void addPlaceholders(Fit& fit, const GangRequest& request) const {
    if (!fit.candidate.usesPlaceholders) return;
    for (const Quota& quota : fit.candidate.quotas) {
      const auto shortfall =
          shortfallOf(assumed_.withCharges(quota, fit.candidate.gang.namespaceName), request.total() * 2);
      if (shortfall) {
        fit.remarks.push_back("it would start, but not as a gang: with its placeholders " + shortfall->text);
      }
    }
  }

  /// Whether the gang would wait with no pod on a node, and so could not deadlock.
  [[nodiscard]] bool waitsUnbound(const Candidate& candidate, const GangRequest& request) const {
    if (request.attempt().pods == 1) return true;
    if (candidate.guarantee.level == Guarantee::Level::whole) return areEarlierWhole_;
    const auto holdsItBack = [&](const Quota& queue) {
      const Quota charged = assumed_.withCharges(queue);
      return (request.lacksQuota() && shortfallOf(charged, request.total())) ||
             shortfallOf({queue.name, queue.ceiling, charged.used, charged.promised}, request.total());
    };
    return candidate.guarantee.level == Guarantee::Level::quota &&
           std::ranges::any_of(candidate.queues, holdsItBack);
  }

  void addContention(Fit& fit, const GangRequest& request) const {
    if (earlier_.empty() || GangRequest(fit.candidate, &Role::minAvailable, initial_).isRefused()) return;
    fit.remarks.push_back(fmt::format("it would fit without {}; submitted together, {}",
                                      earlier_.size() > 3 ? "the gangs before it" : join(earlier_, " and "),
                                      waitsUnbound(fit.candidate, request)
                                          ? "one would wait for the other to end"
                                          : "each could get part of its pods, and deadlock"));
  }

  /// A ResourceQuota refuses pods that omit a resource that it limits. On a cluster, the dry run finds that.
  static void addUnstatedAmounts(Fit& fit) {
    for (const Role& role : fit.candidate.gang.roles) {
      const ResourceList stated = chargesOf(role);
      for (const Quota& quota : fit.candidate.quotas) {
        for (const char* name :
             {"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}) {
          if (!quota.limit.has(name) || stated.has(name)) continue;
          addOnce(fit.remarks,
                  fmt::format("the {} refuses pods that state no {}, unless a LimitRange gives them one",
                              quota.name, name));
        }
      }
    }
  }

  /// One request takes one flavor of a queue, so it goes on for as long as another takes any.
  void assumeReplicas(Fit& fit, int count) {
    while (const int more = mostReplicas(fit.candidate, count - fit.startingReplicas)) {
      GangRequest(fit.candidate, &Role::replicas, assumed_, more)
          .assumeIn(assumed_, displayOf(fit.candidate.gang));
      fit.startingReplicas += more;
    }
    if (fit.startingReplicas == count && fit.whole.verdict == Verdict::doesNotFit) {
      fit.whole = {.pods = fit.whole.pods, .verdict = fit.minimum.verdict, .doubts = fit.minimum.doubts};
    }
  }

  [[nodiscard]] int mostReplicas(const Candidate& candidate, int bound) const {
    const auto starts = [&](int replicas) {
      return !GangRequest(candidate, &Role::replicas, assumed_, replicas).isRefused();
    };
    const auto counts = std::views::iota(1, bound + 1);
    return static_cast<int>(std::ranges::partition_point(counts, starts) - counts.begin());
  }

  /// The scheduler also places the spare pods that fit, so later gangs cannot have their nodes.
  void assumeSpares(const Gang& gang, const GangRequest& minimum, const GangRequest& whole) {
    if (!assumed_.capacity) return;
    std::vector<Demand> spares = whole.demands();
    for (Demand& spare : spares) {
      const auto needed = std::ranges::find(minimum.demands(), spare.role, &Demand::role);
      if (needed != minimum.demands().end()) spare.count -= needed->count;
    }
    occupy(*assumed_.capacity, spares, placeSome(spares, *assumed_.capacity), displayOf(gang));
  }

  const AssumedState initial_;
  AssumedState assumed_;
  std::vector<std::string> earlier_;
  bool areEarlierWhole_ = true;
};

}  // namespace

Demand Candidate::demandFor(const Role& role, int count) const {
  Demand demand = gangline::demandFor(gang, role, count);
  if (devices.contains(role.name)) demand.size = std::move(demand.size) + devices.at(role.name);
  return demand;
}

void addSkippedRule(Candidate& candidate, const std::string& rule) {
  addOnce(candidate.unevaluated, rule);
  addOnce(candidate.skippedRules, rule);
}

std::vector<Fit> tryInOrder(std::vector<Candidate> candidates, const std::optional<NodeCapacity>& capacity) {
  Simulation simulation(capacity);
  std::vector<Fit> fits;
  fits.reserve(candidates.size());
  for (auto& candidate : candidates) fits.push_back(simulation.next(std::move(candidate)));
  return fits;
}

std::vector<Gauge> gaugesOf(const std::vector<Quota>& quotas, const ResourceList& charges) {
  std::vector<Gauge> gauges;
  for (const Quota& quota : quotas) {
    const ResourceList left = quota.left();
    for (const auto& [name, limit] : quota.limit.amounts()) {
      if (charges.get(name) == Quantity()) continue;
      gauges.push_back({quota.name, name, limit, {{"used", quota.used.get(name)}}, left.get(name)});
      if (const Quantity promised = quota.promised.get(name); promised > Quantity()) {
        gauges.back().held["promised"] = promised;
      }
    }
  }
  return gauges;
}

}  // namespace gangline
