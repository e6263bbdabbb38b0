#include "capacity/simulation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "capacity/request.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

using Verdict = Attempt::Verdict;

std::string displayOf(const Gang& gang) { return gang.kind + "/" + gang.name; }

class Simulation {
 public:
  explicit Simulation(const std::optional<NodeCapacity>& room) : untouched_{room}, stock_{room} {}

  Fit next(Candidate candidate) {
    Fit fit{std::move(candidate)};
    const Gang& gang = fit.candidate.gang;
    const GangRequest minimum(fit.candidate, &Role::minAvailable, stock_);
    std::optional<GangRequest> more;
    const GangRequest& whole =
        gang.replicas() == gang.members() ? minimum : more.emplace(fit.candidate, &Role::replicas, stock_);
    fit.minimum = minimum.attempt();
    fit.whole = whole.attempt();
    addGauges(fit, whole);
    addUnstatedAmounts(fit);
    if (stock_.room) addWhatWasLeftOut(fit, *stock_.room);

    if (minimum.isRefused()) {
      addRivalry(fit, minimum);
      return fit;
    }
    addPlaceholders(fit, minimum);
    (whole.isRefused() ? minimum : whole).takeFrom(stock_, displayOf(gang));
    if (whole.isRefused() && !whole.lacksQuota()) takeSpares(gang, minimum, whole);
    earlier_.push_back(displayOf(gang));
    areEarlierWhole_ = areEarlierWhole_ && fit.candidate.guarantee.level == Guarantee::Level::whole;
    return fit;
  }

 private:
  void addGauges(Fit& fit, const GangRequest& request) const {
    if (stock_.room) fit.gauges = gaugesOf(request.demands(), *stock_.room);
    std::vector<Quota> quotas;
    quotas.reserve(fit.candidate.quotas.size() + fit.candidate.queues.size());
    for (const auto& quota : fit.candidate.quotas) {
      quotas.push_back(stock_.asItStands(quota, fit.candidate.gang.namespaceName));
    }
    for (const auto& queue : fit.candidate.queues) quotas.push_back(stock_.asItStands(queue));
    std::ranges::move(gaugesOf(quotas, request.total()), std::back_inserter(fit.gauges));
  }

  static void addWhatWasLeftOut(Fit& fit, const NodeCapacity& room) {
    const Gang& gang = fit.candidate.gang;
    for (const Role& role : gang.roles) {
      for (const auto& name : constraintsBeyondRules(role.pods.front(), gang.namespaceName, room)) {
        addOnce(fit.candidate.unevaluated, name);
      }
      if (fit.whole.verdict == Verdict::doesNotFit && mayPreempt(role.pods.front(), room)) {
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
          shortfallOf(stock_.asItStands(quota, fit.candidate.gang.namespaceName), request.total() * 2);
      if (shortfall) {
        fit.remarks.push_back("it would start, but not as a gang: with its placeholders " + shortfall->text);
      }
    }
  }

  /// Whether it would wait with no pod on a node.
  [[nodiscard]] bool takesItsTurn(const Candidate& candidate, const GangRequest& request) const {
    if (request.attempt().pods == 1) return true;
    if (candidate.guarantee.level == Guarantee::Level::whole) return areEarlierWhole_;
    const auto holdsItBack = [&](const Quota& queue) {
      const Quota standing = stock_.asItStands(queue);
      return (request.lacksQuota() && shortfallOf(standing, request.total())) ||
             shortfallOf({queue.name, queue.ceiling, standing.used, standing.promised}, request.total());
    };
    return candidate.guarantee.level == Guarantee::Level::quota &&
           std::ranges::any_of(candidate.queues, holdsItBack);
  }

  void addRivalry(Fit& fit, const GangRequest& request) const {
    if (earlier_.empty() || GangRequest(fit.candidate, &Role::minAvailable, untouched_).isRefused()) return;
    fit.remarks.push_back(fmt::format("it would fit without {}; submitted together, {}",
                                      earlier_.size() > 3 ? "the gangs before it" : join(earlier_, " and "),
                                      takesItsTurn(fit.candidate, request)
                                          ? "one would wait for the other to end"
                                          : "each could get part of its pods, and deadlock"));
  }

  /// On a cluster, the dry run has already met that refusal.
  static void addUnstatedAmounts(Fit& fit) {
    for (const Role& role : fit.candidate.gang.roles) {
      const ResourceList stated = chargesOf(role.pods.front(), role.size.requests);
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

  /// Those for which there is room are placed too.
  void takeSpares(const Gang& gang, const GangRequest& minimum, const GangRequest& whole) {
    if (!stock_.room) return;
    std::vector<Demand> spares = whole.demands();
    for (Demand& spare : spares) {
      const auto needed = std::ranges::find(minimum.demands(), spare.role, &Demand::role);
      if (needed != minimum.demands().end()) spare.count -= needed->count;
    }
    occupy(*stock_.room, spares, placeSome(spares, *stock_.room), displayOf(gang));
  }

  const Stock untouched_;
  Stock stock_;
  std::vector<std::string> earlier_;
  bool areEarlierWhole_ = true;
};

}  // namespace

std::vector<Fit> tryInOrder(std::vector<Candidate> candidates, const std::optional<NodeCapacity>& room) {
  Simulation trial(room);
  std::vector<Fit> fits;
  fits.reserve(candidates.size());
  for (auto& candidate : candidates) fits.push_back(trial.next(std::move(candidate)));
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
