#include "capacity/node_rules.hpp"

#include <algorithm>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

std::string reasonFor(const Taint& taint) {
  if (taint.key == cordonTaint) return "cordoned";
  if (taint.key == notReadyTaint || taint.key == unreachableTaint) return "not ready";
  return "tainted " + taint.key + (taint.value.empty() ? "" : "=" + taint.value) + ":" + taint.effect;
}

}  // namespace

NodeRules::NodeRules(const Json& pod) : nodeName_(textAt(pod, {"spec", "nodeName"})) {
  add(readLabels(find(pod, {"spec", "nodeSelector"})), readTolerations(listAt(pod, {"spec", "tolerations"})));
  const Json* required = find(pod, {"spec", "affinity", "nodeAffinity", requiredRules});
  if (required == nullptr) return;
  affinity_.emplace();
  for (const Json& term : listAt(*required, {"nodeSelectorTerms"})) {
    Term read{readRequirements(listAt(term, {"matchExpressions"})),
              readRequirements(listAt(term, {"matchFields"}))};
    if (!read.labels.empty() || !read.fields.empty()) {
      affinity_->push_back(std::move(read));  // An empty term matches nothing.
    }
  }
}

void NodeRules::add(const Labels& selector, const std::vector<Toleration>& tolerations) {
  std::ranges::move(requirementsFor(selector), std::back_inserter(selector_));
  std::ranges::copy(tolerations, std::back_inserter(tolerations_));
}

const Taint* NodeRules::firstIntolerable(const std::vector<Taint>& taints) const {
  const auto found = std::ranges::find_if(taints, [&](const Taint& taint) {
    return std::ranges::none_of(tolerations_, [&](const Toleration& one) { return one.tolerates(taint); });
  });
  return found == taints.end() ? nullptr : &*found;
}

bool NodeRules::agreesWith(const Labels& labels) const {
  const auto agree = [&](const std::vector<Requirement>& requirements) {
    return std::ranges::all_of(requirements, [&](const Requirement& one) {
      return !labels.contains(one.key) || one.isMetBy(labels);
    });
  };
  return agree(selector_) && (!affinity_ || std::ranges::any_of(*affinity_, agree, &Term::labels));
}

std::string NodeRules::whyNotSelected(const Node& node) const {
  if (!areMetBy(selector_, node.labels)) return "outside its nodeSelector";
  const auto isMet = [&](const Term& term) {
    return areMetBy(term.labels, node.labels) &&
           (term.fields.empty() || areMetBy(term.fields, {{"metadata.name", node.name}}));
  };
  return affinity_ && std::ranges::none_of(*affinity_, isMet) ? "outside its node affinity" : "";
}

std::string NodeRules::whyRejected(const Node& node) const {
  if (!nodeName_.empty() && nodeName_ != node.name) return "not its nodeName";
  if (std::string reason = whyNotSelected(node); !reason.empty()) return reason;
  const Taint* taint = firstIntolerable(node.taints);
  // A pod with a nodeName bypasses the scheduler, so `NoSchedule` does not stop it.
  return taint == nullptr || (!nodeName_.empty() && taint->effect == "NoSchedule") ? "" : reasonFor(*taint);
}

bool mayPreempt(const Json& pod, const NodeCapacity& capacity) {
  if (textAt(pod, {"spec", "preemptionPolicy"}) == "Never") return false;
  // Only admission knows the value of a PriorityClass, so a pod with one may outrank any other.
  return priorityOf(pod).value_or(textAt(pod, {"spec", "priorityClassName"}).empty() ? 0 : INT_MAX) >
         capacity.lowestPriority;
}

}  // namespace gangline
