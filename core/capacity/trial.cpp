#include "capacity/trial.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

using Verdict = Attempt::Verdict;
using Counter = int Role::*;

/// What the gangs so far have left.
struct Stock {
  std::optional<Room> room;
  /// By namespace and name; a queue has no namespace.
  std::map<std::pair<std::string, std::string>, ResourceList> charged = {};
};

std::string displayOf(const Gang& gang) { return gang.kind + "/" + gang.name; }

void addOnce(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

/// Some pods of a gang, against the quotas and then the nodes.
class Bid {
 public:
  Bid(const Candidate& candidate, Counter count, const Stock& stock) : candidate_(candidate), stock_(stock) {
    for (const Role& role : candidate.gang.roles) {
      const int queued = candidate.queuesChargeSpares ? role.replicas : role.*count;
      if (queued == 0) continue;
      demands_.push_back(demandFor(role, role.*count));
      const ResourceList each = chargesOf(role.pods.front(), role.size.requests);
      charges_.push_back(each * queued);
      queued_ = std::move(queued_) + charges_.back();
      total_ = std::move(total_) + each * (role.*count);
      attempt_.pods += role.*count;
    }
    for (const auto& obstacle : candidate.obstacles) refuse(obstacle);
    for (const Allowance& quota : candidate.quotas) chargeAll(quota, candidate.gang.namespaceName, total_);
    std::map<std::string, std::vector<const Allowance*>> choices;
    for (const Allowance& queue : candidate.queues) {
      if (queue.oneOf.empty()) chargeAll(queue, "", queued_);
      if (!queue.oneOf.empty()) choices[queue.oneOf].push_back(&queue);
    }
    for (const auto& [name, choice] : choices) chargeEach(choice);
    if (stock.room) placeOn(*stock.room);
    if (isCertain_) attempt_.doubts.clear();
    if (attempt_.verdict == Verdict::fits && !(stock.room && stock.room->hasAllPods)) {
      attempt_ = {attempt_.pods, Verdict::unknown};
    }
    if (attempt_.verdict != Verdict::fits) attempt_.placement.clear();
  }

  [[nodiscard]] const Attempt& attempt() const { return attempt_; }
  [[nodiscard]] bool isRefused() const { return attempt_.verdict == Verdict::doesNotFit; }
  [[nodiscard]] bool lacksNodes() const { return lacksNodes_; }
  [[nodiscard]] bool lacksQuota() const { return lacksQuota_; }
  [[nodiscard]] const std::vector<Demand>& demands() const { return demands_; }
  [[nodiscard]] const ResourceList& total() const { return total_; }

  [[nodiscard]] Allowance asItStands(Allowance allowance, const std::string& namespaceName) const {
    const auto earlier = stock_.charged.find({namespaceName, allowance.name});
    if (earlier != stock_.charged.end()) allowance.used = std::move(allowance.used) + earlier->second;
    return allowance;
  }

  void takeFrom(Stock& stock) const {
    for (const auto& [account, amounts] : charged_) stock.charged[account] = stock.charged[account] + amounts;
    if (stock.room) occupy(*stock.room, demands_, spots_, displayOf(candidate_.gang));
  }

 private:
  void refuse(const std::string& shortage, const std::string& doubt = "") {
    attempt_.verdict = Verdict::doesNotFit;
    addOnce(attempt_.shortages, shortage);
    isCertain_ = isCertain_ || doubt.empty();
    addOnce(attempt_.doubts, doubt);
  }

  void chargeAll(const Allowance& allowance, const std::string& namespaceName, const ResourceList& charges) {
    charged_[{namespaceName, allowance.name}] = charges;
    if (const auto shortfall = shortfallOf(asItStands(allowance, namespaceName), charges)) {
      lacksQuota_ = true;
      refuse(shortfall->text, allowance.whyNotFinal);
    }
  }

  [[nodiscard]] bool suits(const Allowance& allowance, Demand demand) const {
    demand.rules.add(allowance.nodeSelector, allowance.tolerations);
    const auto isAllowed = [&](const Node& node) { return demand.rules.objectionOf(node).empty(); };
    return demand.rules.firstIntolerable(allowance.taints) == nullptr &&
           (!stock_.room || std::ranges::any_of(stock_.room->nodes, isAllowed));
  }

  /// Each role goes to the first that suits it and has the quota.
  void chargeEach(const std::vector<const Allowance*>& choice) {
    for (std::size_t role = 0; role < demands_.size(); ++role) {
      const auto isCharged = [&](const auto& limit) { return charges_[role].get(limit.first) > Quantity(); };
      if (std::ranges::none_of(choice.front()->limit.amounts(), isCharged)) continue;
      std::vector<const Allowance*> suitable;
      std::ranges::copy_if(choice, std::back_inserter(suitable),
                           [&](const Allowance* one) { return suits(*one, demands_[role]); });
      if (suitable.empty()) suitable = choice;  // The nodes will say what is wrong.

      const auto shortfallIn = [&](const Allowance* one) {
        return shortfallOf(asItStands(*one, ""), charged_[{"", one->name}] + charges_[role]);
      };
      const auto found = std::ranges::find_if_not(
          suitable, [&](const Allowance* one) { return shortfallIn(one).has_value(); });
      const Allowance& chosen = found == suitable.end() ? *suitable.front() : **found;
      if (found == suitable.end()) {
        for (const Allowance* one : suitable) overdrawn_[one] = charged_[{"", one->name}] + charges_[role];
      }
      charged_[{"", chosen.name}] = charged_[{"", chosen.name}] + charges_[role];
      demands_[role].rules.add(chosen.nodeSelector, chosen.tolerations);
    }
    for (const auto& [allowance, charges] : std::exchange(overdrawn_, {})) {
      lacksQuota_ = true;
      if (const auto shortfall = shortfallOf(asItStands(*allowance, ""), charges))
        refuse(shortfall->text, allowance->whyNotFinal);
    }
  }

  void placeOn(const Room& room) {
    Placement placement = place(demands_, room);
    spots_ = std::move(placement.spots);
    for (const Spot& spot : spots_) {
      attempt_.placement.push_back({demands_[spot.demand].role, room.nodes[spot.node].name, spot.count});
    }
    if (placement.fits()) return;
    lacksNodes_ = true;
    const bool isTooLarge = place(demands_, emptied(room)).verdict == Arrangement::Verdict::doesNotFit;
    const auto preempts = [&](const Role& role) { return mayPreempt(role.pods.front(), room); };
    std::string doubt;
    if (!isTooLarge && std::ranges::any_of(candidate_.gang.roles, preempts)) {
      doubt = "preemption was not evaluated, and it may evict pods of lower priority";
    }
    if (!isTooLarge && placement.verdict == Arrangement::Verdict::notFound)
      doubt = "the search for a placement was cut short";
    for (const auto& shortage : placement.shortages) refuse(shortage, doubt);
    if (isTooLarge) refuse("it would not fit even if the nodes were empty");
  }

  const Candidate& candidate_;
  const Stock& stock_;
  std::vector<Demand> demands_;
  std::vector<ResourceList> charges_;  ///< To the queues, as `demands_` has the roles.
  ResourceList queued_;                ///< Their sum.
  ResourceList total_;                 ///< What the pods of `demands_` count for.

  Attempt attempt_;
  bool isCertain_ = false;
  bool lacksNodes_ = false;
  bool lacksQuota_ = false;
  std::vector<Spot> spots_;
  std::map<std::pair<std::string, std::string>, ResourceList> charged_;
  std::map<const Allowance*, ResourceList> overdrawn_;
};

class Trial {
 public:
  explicit Trial(const std::optional<Room>& room) : untouched_{room}, stock_{room} {}

  Fit next(Candidate candidate) {
    Fit fit{std::move(candidate)};
    const Gang& gang = fit.candidate.gang;
    const Bid minimum(fit.candidate, &Role::minAvailable, stock_);
    std::optional<Bid> more;
    const Bid& whole =
        gang.replicas() == gang.members() ? minimum : more.emplace(fit.candidate, &Role::replicas, stock_);
    fit.minimum = minimum.attempt();
    fit.whole = whole.attempt();
    addGauges(fit, whole);
    if (stock_.room) addWhatWasLeftOut(fit, *stock_.room);

    if (minimum.isRefused()) {
      addRivalry(fit, minimum);
      return fit;
    }
    addPlaceholders(fit, minimum);
    (whole.isRefused() ? minimum : whole).takeFrom(stock_);
    if (whole.isRefused() && !whole.lacksQuota()) takeSpares(gang, minimum, whole);
    earlier_.push_back(displayOf(gang));
    areEarlierWhole_ = areEarlierWhole_ && fit.candidate.guarantee.level == Guarantee::Level::whole;
    return fit;
  }

 private:
  void addGauges(Fit& fit, const Bid& bid) const {
    if (stock_.room) fit.gauges = gaugesOf(bid.demands(), *stock_.room);
    std::vector<Allowance> allowances;
    allowances.reserve(fit.candidate.quotas.size() + fit.candidate.queues.size());
    for (const auto& quota : fit.candidate.quotas)
      allowances.push_back(bid.asItStands(quota, fit.candidate.gang.namespaceName));
    for (const auto& queue : fit.candidate.queues) allowances.push_back(bid.asItStands(queue, ""));
    std::ranges::move(gaugesOf(allowances, bid.total()), std::back_inserter(fit.gauges));
  }

  static void addWhatWasLeftOut(Fit& fit, const Room& room) {
    const Gang& gang = fit.candidate.gang;
    for (const Role& role : gang.roles) {
      for (const auto& name : constraintsBeyondRules(role.pods.front(), gang.namespaceName, room)) {
        addOnce(fit.candidate.unevaluated, name);
      }
      if (fit.whole.verdict == Verdict::doesNotFit && mayPreempt(role.pods.front(), room)) {
        addOnce(fit.candidate.unevaluated, "preemption");
      }
    }
    const auto namesake = room.gangs.find({gang.namespaceName, asLabelValue(gang.name)});
    if (namesake == room.gangs.end()) return;
    fit.remarks.push_back(fmt::format("a gang of this name already has {} on the nodes, which count as taken",
                                      counted(static_cast<std::size_t>(namesake->second), "pod")));
  }

  static void addPlaceholders(Fit& fit, const Bid& bid) {
    if (!fit.candidate.usesPlaceholders) return;
    for (const Allowance& quota : fit.candidate.quotas) {
      const auto shortfall =
          shortfallOf(bid.asItStands(quota, fit.candidate.gang.namespaceName), bid.total() * 2);
      if (shortfall)
        fit.remarks.push_back("it would start, but not as a gang: with its placeholders " + shortfall->text);
    }
  }

  void addRivalry(Fit& fit, const Bid& bid) const {
    if (earlier_.empty() || Bid(fit.candidate, &Role::minAvailable, untouched_).isRefused()) return;
    const Guarantee::Level level = fit.candidate.guarantee.level;
    const auto isQueueShort = [&](const Allowance& queue) {
      return shortfallOf(bid.asItStands(queue, ""), bid.total()).has_value();
    };
    const bool takesItsTurn = level == Guarantee::Level::whole
                                  ? areEarlierWhole_
                                  : level == Guarantee::Level::quota && bid.lacksQuota() &&
                                        std::ranges::any_of(fit.candidate.queues, isQueueShort);
    fit.remarks.push_back(fmt::format(
        "it would fit without {}; {}", earlier_.size() > 3 ? "the gangs before it" : join(earlier_, " and "),
        takesItsTurn ? "submitted together, one would wait for the other to end"
                     : "submitted together, each could get part of its pods, and they would deadlock"));
  }

  /// Those for which there is room are placed too.
  void takeSpares(const Gang& gang, const Bid& minimum, const Bid& whole) {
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

std::vector<Fit> tryInOrder(std::vector<Candidate> candidates, const std::optional<Room>& room) {
  Trial trial(room);
  std::vector<Fit> fits;
  fits.reserve(candidates.size());
  for (auto& candidate : candidates) fits.push_back(trial.next(std::move(candidate)));
  return fits;
}

std::vector<Gauge> gaugesOf(const std::vector<Allowance>& allowances, const ResourceList& charges) {
  std::vector<Gauge> gauges;
  for (const Allowance& allowance : allowances) {
    const ResourceList left = allowance.left();
    for (const auto& [name, limit] : allowance.limit.amounts()) {
      if (charges.get(name) == Quantity()) continue;
      gauges.push_back({allowance.name, name, limit, {{"used", allowance.used.get(name)}}, left.get(name)});
      if (const Quantity promised = allowance.promised.get(name); promised > Quantity())
        gauges.back().held["promised"] = promised;
    }
  }
  return gauges;
}

}  // namespace gangline
