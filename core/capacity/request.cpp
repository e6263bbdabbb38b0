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

Quota AssumedState::withCharges(const Quota& quota, const std::string& namespaceName) const {
  Quota result = quota.without(victims);
  const auto earlier = charged.find({namespaceName, quota.name});
  if (earlier != charged.end()) result.used = std::move(result.used) + earlier->second;
  return result;
}

GangRequest::GangRequest(const Candidate& candidate, int Role::* count, const AssumedState& assumed,
                         int replicas) {
  std::vector<ResourceList> queued;  // In the order of `demands_`.
  ResourceList allQueued;
  for (const Role& role : candidate.gang.roles) {
    const int pods = (candidate.queuesChargeSpares ? role.replicas : role.*count) * replicas;
    if (pods == 0) continue;
    Demand& demand = demands_.emplace_back(candidate.demandFor(role, role.*count));
    demand.count *= replicas;
    const ResourceList each = chargesOf(role);
    allQueued = std::move(allQueued) + queued.emplace_back(each * pods);
    total_ = std::move(total_) + each * demand.count;
    attempt_.pods += demand.count;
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
  if (assumed.capacity && attempt_.victims.empty()) {
    placeOn(*assumed.capacity, candidate);
  } else if (assumed.capacity) {
    NodeCapacity cleared = *assumed.capacity;
    evict(cleared, attempt_.victims);
    placeOn(cleared, candidate);
  }
  settleVerdict(candidate, assumed);
}

void GangRequest::settleVerdict(const Candidate& candidate, const AssumedState& assumed) {
  if (isCertain_) attempt_.doubts.clear();
  if (!isRefused()) {
    attempt_.doubts.clear();
    if (!candidate.whyNoSign.empty()) attempt_.doubts.push_back(candidate.whyNoSign);
    for (const std::string& rule : candidate.skippedRules) attempt_.doubts.push_back("it depends on " + rule);
    if (!assumed.capacity || !assumed.capacity->hasAllPods) {
      attempt_.doubts.emplace_back("not all nodes and pods were seen");
    }
    if (!attempt_.doubts.empty()) attempt_.verdict = Attempt::Verdict::unknown;
  }
  if (attempt_.verdict == Attempt::Verdict::fits) return;
  attempt_.placement.clear();
  attempt_.domains.clear();
}

void GangRequest::assumeIn(AssumedState& assumed, const std::string& holder) const {
  for (const auto& [quota, amounts] : charged_) assumed.charged[quota] = assumed.charged[quota] + amounts;
  assumed.victims.insert(attempt_.victims.begin(), attempt_.victims.end());
  if (!assumed.capacity) return;
  evict(*assumed.capacity, attempt_.victims);
  occupy(*assumed.capacity, demands_, assignments_, holder);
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
  const Quota current = assumed.withCharges(quota, namespaceName).without(attempt_.victims);
  const auto shortfall = shortfallOf(current, sum);
  if (!shortfall) return;
  if (auto victims = victimsFor(current, sum); !victims.empty()) {
    attempt_.victims.merge(victims);
    return;
  }
  lacksQuota_ = true;
  refuse(shortfall->text, quota.whyNotFinal);
}

/// Charges the role to the first alternative that suits it and has enough quota left, or else to the first
/// in which preemption makes enough.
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
  const auto byPreemption = std::ranges::find_if(tried, [&](const Quota* one) {
    return !victimsFor(assumed.withCharges(*one), charged_[{"", one->name}] + charges).empty();
  });
  if (byPreemption != tried.end()) tried = {*byPreemption};
  for (const Quota* one : tried) charge(*one, "", charges, assumed);
  demand.rules.add(tried.front()->nodeSelector, tried.front()->tolerations);
}

void GangRequest::placeOn(const NodeCapacity& capacity, const Candidate& candidate) {
  Placement placement = place(demands_, capacity);
  assignments_ = std::move(placement.assignments);
  attempt_.domains = std::move(placement.domains);
  for (const Assignment& assignment : assignments_) {
    attempt_.placement.push_back(
        {demands_[assignment.demand].role, capacity.nodes[assignment.node].name, assignment.count});
  }
  if (placement.fits()) return;
  const bool isTooLarge = whyOtherNodes_.empty() && isTooLargeFor(demands_, capacity);
  std::string doubt = whyOtherNodes_;
  if (!isTooLarge && !candidate.whyMayEvict.empty()) doubt = candidate.whyMayEvict;
  if (!isTooLarge && !attempt_.victims.empty()) {
    doubt = "its queue would preempt other work, of which not all pods may have been found";
  }
  if (!isTooLarge && std::ranges::any_of(candidate.gang.roles, [&](const Role& role) {
        return mayPreempt(role.pods.front(), capacity);
      })) {
    doubt = "preemption was not evaluated, and it may evict pods of lower priority";
  }
  if (!isTooLarge && placement.verdict == Arrangement::Verdict::notFound) {
    doubt = "the search for a placement was not exhaustive";
  }
  for (const auto& shortage : placement.shortages) refuse(shortage, doubt);
  if (isTooLarge) refuse(tooLargeForNodes);
}

void addOnce(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

}  // namespace gangline
