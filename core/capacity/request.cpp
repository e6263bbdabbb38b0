#include "capacity/request.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/text.hpp"

namespace gangline {
namespace {

/// A queue decides this without looking at any node.
bool suits(const Quota& quota, NodeRules rules) {
  rules.add({}, quota.tolerations);
  return rules.firstIntolerable(quota.taints) == nullptr && rules.agreesWith(quota.nodeSelector);
}

}  // namespace

Quota Stock::asItStands(Quota quota, const std::string& namespaceName) const {
  const auto earlier = charged.find({namespaceName, quota.name});
  if (earlier != charged.end()) quota.used = std::move(quota.used) + earlier->second;
  return quota;
}

GangRequest::GangRequest(const Candidate& candidate, int Role::* count, const Stock& stock) {
  std::vector<ResourceList> queued;  // As `demands_` has the roles.
  ResourceList allQueued;
  for (const Role& role : candidate.gang.roles) {
    const int pods = candidate.queuesChargeSpares ? role.replicas : role.*count;
    if (pods == 0) continue;
    demands_.push_back(demandFor(role, role.*count));
    const ResourceList each = chargesOf(role.pods.front(), role.size.requests);
    allQueued = std::move(allQueued) + queued.emplace_back(each * pods);
    total_ = std::move(total_) + each * (role.*count);
    attempt_.pods += role.*count;
  }

  for (const auto& obstacle : candidate.obstacles) refuse(obstacle);
  for (const Quota& quota : candidate.quotas) charge(quota, candidate.gang.namespaceName, total_, stock);
  std::map<std::string, std::vector<const Quota*>> choices;
  for (const Quota& queue : candidate.queues) choices[queue.oneOf].push_back(&queue);
  for (const Quota* queue : std::exchange(choices[""], {})) charge(*queue, "", allQueued, stock);
  choices.erase("");
  for (const auto& [name, choice] : choices) {
    for (std::size_t role = 0; role < demands_.size(); ++role) {
      choose(choice, demands_[role], queued[role], stock);
    }
  }
  if (stock.room) placeOn(*stock.room, candidate.gang);

  if (isCertain_) attempt_.doubts.clear();
  if (!isRefused() && !(stock.room && stock.room->hasAllPods)) attempt_.verdict = Attempt::Verdict::unknown;
  if (attempt_.verdict != Attempt::Verdict::fits) attempt_.placement.clear();
}

void GangRequest::takeFrom(Stock& stock, const std::string& holder) const {
  for (const auto& [account, amounts] : charged_) stock.charged[account] = stock.charged[account] + amounts;
  if (stock.room) occupy(*stock.room, demands_, spots_, holder);
}

void GangRequest::refuse(const std::string& shortage, const std::string& doubt) {
  attempt_.verdict = Attempt::Verdict::doesNotFit;
  isCertain_ = isCertain_ || doubt.empty();
  addOnce(attempt_.shortages, shortage);
  addOnce(attempt_.doubts, doubt);
}

void GangRequest::charge(const Quota& quota, const std::string& namespaceName, const ResourceList& charges,
                         const Stock& stock) {
  ResourceList& sum = charged_[{namespaceName, quota.name}];
  sum = std::move(sum) + charges;
  if (const auto shortfall = shortfallOf(stock.asItStands(quota, namespaceName), sum)) {
    lacksQuota_ = true;
    refuse(shortfall->text, quota.whyNotFinal);
  }
}

/// The role goes to the first that suits it and has the quota.
void GangRequest::choose(const std::vector<const Quota*>& choice, Demand& demand, const ResourceList& charges,
                         const Stock& stock) {
  const auto isCharged = [&](const auto& limit) { return charges.get(limit.first) > Quantity(); };
  if (std::ranges::none_of(choice.front()->limit.amounts(), isCharged)) return;
  std::vector<const Quota*> tried;  // In the end the chosen one, or else all that were too small.
  std::vector<std::string> names;
  for (const Quota* one : choice) {
    names.push_back(one->name);
    if (!suits(*one, demand.rules)) continue;
    if (!tried.empty()) whyOtherNodes_ = tried.back()->whyNotFinal;
    if (shortfallOf(stock.asItStands(*one), charged_[{"", one->name}] + charges)) {
      tried.push_back(one);
      continue;
    }
    tried = {one};
    break;
  }
  if (tried.empty()) {
    refuse(fmt::format("{}: its tolerations and node selectors rule out the {}", demand.role,
                       join(names, " and the ")));
    return;
  }
  for (const Quota* one : tried) charge(*one, "", charges, stock);
  demand.rules.add(tried.front()->nodeSelector, tried.front()->tolerations);
}

void GangRequest::placeOn(const NodeCapacity& room, const Gang& gang) {
  Placement placement = place(demands_, room);
  spots_ = std::move(placement.spots);
  for (const Spot& spot : spots_) {
    attempt_.placement.push_back({demands_[spot.demand].role, room.nodes[spot.node].name, spot.count});
  }
  if (placement.fits()) return;
  const bool isTooLarge = whyOtherNodes_.empty() && isTooLargeFor(demands_, room);
  std::string doubt = whyOtherNodes_;
  if (!isTooLarge && std::ranges::any_of(
                         gang.roles, [&](const Role& role) { return mayPreempt(role.pods.front(), room); })) {
    doubt = "preemption was not evaluated, and it may evict pods of lower priority";
  }
  if (!isTooLarge && placement.verdict == Arrangement::Verdict::notFound) {
    doubt = "the search for a placement was cut short";
  }
  for (const auto& shortage : placement.shortages) refuse(shortage, doubt);
  if (isTooLarge) refuse(tooLargeForNodes);
}

void addOnce(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

}  // namespace gangline
