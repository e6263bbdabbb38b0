#include "capacity/request.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/text.hpp"

namespace gangline {
namespace {

/// A queue matches a role to a flavor by labels and taints alone, without looking at any node.
bool suits(const Quota& quota, NodeRules rules) {
  rules.add({}, quota.tolerations);
  return rules.firstIntolerable(quota.taints) == nullptr && rules.agreesWith(quota.nodeSelector);
}

}  // namespace

Quota AssumedState::withCharges(Quota quota, const std::string& namespaceName) const {
  const auto earlier = charged.find({namespaceName, quota.name});
  if (earlier != charged.end()) quota.used = std::move(quota.used) + earlier->second;
  return quota;
}

GangRequest::GangRequest(const Candidate& candidate, int Role::* count, const AssumedState& assumed) {
  std::vector<ResourceList> queued;  // In the order of `demands_`.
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
  for (const Quota& quota : candidate.quotas) charge(quota, candidate.gang.namespaceName, total_, assumed);
  std::map<std::string, std::vector<const Quota*>> choices;
  for (const Quota& queue : candidate.queues) choices[queue.oneOf].push_back(&queue);
  for (const Quota* queue : std::exchange(choices[""], {})) charge(*queue, "", allQueued, assumed);
  choices.erase("");
  for (const auto& [name, choice] : choices) {
    for (std::size_t role = 0; role < demands_.size(); ++role) {
      choose(choice, demands_[role], queued[role], assumed);
    }
  }
  if (assumed.capacity) placeOn(*assumed.capacity, candidate.gang);

  if (isCertain_) attempt_.doubts.clear();
  if (!isRefused() && !(assumed.capacity && assumed.capacity->hasAllPods))
    attempt_.verdict = Attempt::Verdict::unknown;
  if (attempt_.verdict != Attempt::Verdict::fits) attempt_.placement.clear();
}

void GangRequest::assumeIn(AssumedState& assumed, const std::string& holder) const {
  for (const auto& [quota, amounts] : charged_) assumed.charged[quota] = assumed.charged[quota] + amounts;
  if (assumed.capacity) occupy(*assumed.capacity, demands_, assignments_, holder);
}

void GangRequest::refuse(const std::string& shortage, const std::string& doubt) {
  attempt_.verdict = Attempt::Verdict::doesNotFit;
  isCertain_ = isCertain_ || doubt.empty();
  addOnce(attempt_.shortages, shortage);
  addOnce(attempt_.doubts, doubt);
}

void GangRequest::charge(const Quota& quota, const std::string& namespaceName, const ResourceList& charges,
                         const AssumedState& assumed) {
  ResourceList& sum = charged_[{namespaceName, quota.name}];
  sum = std::move(sum) + charges;
  if (const auto shortfall = shortfallOf(assumed.withCharges(quota, namespaceName), sum)) {
    lacksQuota_ = true;
    refuse(shortfall->text, quota.whyNotFinal);
  }
}

/// Charges the role to the first alternative that suits it and has enough quota left.
void GangRequest::choose(const std::vector<const Quota*>& choice, Demand& demand, const ResourceList& charges,
                         const AssumedState& assumed) {
  const auto isCharged = [&](const auto& limit) { return charges.get(limit.first) > Quantity(); };
  if (std::ranges::none_of(choice.front()->limit.amounts(), isCharged)) return;
  std::vector<const Quota*> tried;  // Ends as the chosen quota, or else all that were too small.
  std::vector<std::string> names;
  for (const Quota* one : choice) {
    names.push_back(one->name);
    if (!suits(*one, demand.rules)) continue;
    if (!tried.empty()) whyOtherNodes_ = tried.back()->whyNotFinal;
    if (shortfallOf(assumed.withCharges(*one), charged_[{"", one->name}] + charges)) {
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
  for (const Quota* one : tried) charge(*one, "", charges, assumed);
  demand.rules.add(tried.front()->nodeSelector, tried.front()->tolerations);
}

void GangRequest::placeOn(const NodeCapacity& capacity, const Gang& gang) {
  Placement placement = place(demands_, capacity);
  assignments_ = std::move(placement.assignments);
  for (const Assignment& assignment : assignments_) {
    attempt_.placement.push_back(
        {demands_[assignment.demand].role, capacity.nodes[assignment.node].name, assignment.count});
  }
  if (placement.fits()) return;
  const bool isTooLarge = whyOtherNodes_.empty() && isTooLargeFor(demands_, capacity);
  std::string doubt = whyOtherNodes_;
  if (!isTooLarge && std::ranges::any_of(gang.roles, [&](const Role& role) {
        return mayPreempt(role.pods.front(), capacity);
      })) {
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
