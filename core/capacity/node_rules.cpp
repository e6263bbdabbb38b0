#include "capacity/node_rules.hpp"

#include <algorithm>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

std::vector<Requirement> requirementsFor(const Labels& labels) {
  std::vector<Requirement> requirements;
  for (const auto& [key, value] : labels) requirements.push_back({key, "In", {value}});
  return requirements;
}

std::string reasonFor(const Taint& taint) {
  if (taint.key == cordonTaint) return "cordoned";
  if (taint.key == notReadyTaint || taint.key == unreachableTaint) return "not ready";
  return "tainted " + taint.key + (taint.value.empty() ? "" : "=" + taint.value) + ":" + taint.effect;
}

bool termMatches(const Json& term, const Labels& labels, const std::string& namespaceName) {
  const Json* selector = child(term, "labelSelector");
  const Json& namespaces = listAt(term, {"namespaces"});
  const bool mayReach = child(term, "namespaceSelector") != nullptr ||
                        std::ranges::find(namespaces, Json(namespaceName)) != namespaces.end();
  return selector != nullptr && mayReach &&
         areMetBy(requirementsFor(readLabels(child(*selector, "matchLabels"))), labels) &&
         areMetBy(readRequirements(listAt(*selector, {"matchExpressions"})), labels);
}

bool usesHostPorts(const Json& pod) {
  const Json* onHost = find(pod, {"spec", "hostNetwork"});
  const char* const field = onHost != nullptr && *onHost == true ? "containerPort" : "hostPort";
  for (const char* list : {"containers", "initContainers"}) {
    for (const Json& container : listAt(pod, {"spec", list})) {
      for (const Json& port : listAt(container, {"ports"})) {
        if (const Json* number = child(port, field); number != nullptr && *number != 0) return true;
      }
    }
  }
  return false;
}

bool bindsToNodes(const Json& volume) {
  constexpr std::array local = {"name",     "configMap", "downwardAPI", "emptyDir",
                                "hostPath", "image",     "projected",   "secret"};
  return volume.is_object() &&
         std::ranges::any_of(volume.get_ref<const Json::object_t&>(), [&](const auto& entry) {
           return std::ranges::find(local, entry.first) == local.end();
         });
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

std::string NodeRules::whyRejected(const Node& node) const {
  if (!nodeName_.empty() && nodeName_ != node.name) return "not its nodeName";
  if (!areMetBy(selector_, node.labels)) return "outside its nodeSelector";
  const auto isMet = [&](const Term& term) {
    return areMetBy(term.labels, node.labels) &&
           (term.fields.empty() || areMetBy(term.fields, {{"metadata.name", node.name}}));
  };
  if (affinity_ && std::ranges::none_of(*affinity_, isMet)) return "outside its node affinity";
  const Taint* taint = firstIntolerable(node.taints);
  // A pod with a nodeName bypasses the scheduler, so `NoSchedule` does not stop it.
  return taint == nullptr || (!nodeName_.empty() && taint->effect == "NoSchedule") ? "" : reasonFor(*taint);
}

std::vector<std::string> constraintsBeyondRules(const Json& pod, const std::string& namespaceName,
                                                const NodeCapacity& capacity) {
  const Labels labels = labelsOf(pod);
  const auto has = [&](const FieldPath& list) { return !listAt(pod, FieldPath{"spec"} / list).empty(); };
  const auto isHard = [](const Json& spread) {
    return textAt(spread, {"whenUnsatisfiable"}) != "ScheduleAnyway";
  };
  const auto matchesPod = [&](const std::string& term) {
    return termMatches(Json::parse(term), labels, namespaceName);
  };
  const std::array<std::pair<const char*, bool>, 8> constraints = {{
      {"pod affinity", has({"affinity", "podAffinity", requiredRules})},
      {"pod anti-affinity", has({"affinity", "podAntiAffinity", requiredRules})},
      {"other pods' anti-affinity", std::ranges::any_of(capacity.antiAffinityTerms, matchesPod)},
      {"topology spread", std::ranges::any_of(listAt(pod, {"spec", "topologySpreadConstraints"}), isHard)},
      {"volumes", std::ranges::any_of(listAt(pod, {"spec", "volumes"}), bindsToNodes)},
      {"resource claims", has({"resourceClaims"})},
      {"scheduling gates", has({"schedulingGates"})},
      {"host ports", usesHostPorts(pod)},
  }};
  std::vector<std::string> names;
  for (const auto& [name, applies] : constraints) {
    if (applies) names.emplace_back(name);
  }
  return names;
}

bool mayPreempt(const Json& pod, const NodeCapacity& capacity) {
  if (textAt(pod, {"spec", "preemptionPolicy"}) == "Never") return false;
  // Only admission knows the value of a PriorityClass, so a pod with one may outrank any other.
  return priorityOf(pod).value_or(textAt(pod, {"spec", "priorityClassName"}).empty() ? 0 : INT_MAX) >
         capacity.lowestPriority;
}

}  // namespace gangline
