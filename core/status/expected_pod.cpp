#include "status/expected_pod.hpp"

#include <algorithm>
#include <array>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// The labels that Kubernetes' own controllers give all pods of a new workload. A value that is not known yet
/// is one that no other pod has.
Labels labelsAddedTo(const Gang& gang) {
  const std::string unique = "new/" + gang.name;
  if (gang.kind == "Deployment") return {{"pod-template-hash", unique}};
  if (gang.kind == "StatefulSet") return {{"controller-revision-hash", unique}};
  if (apiGroupOf(gang.apiVersion) != "batch") return {};
  const std::string& job = gang.kind == "Job" ? gang.name : unique;
  return {{"job-name", job},
          {"batch.kubernetes.io/job-name", job},
          {"controller-uid", unique},
          {"batch.kubernetes.io/controller-uid", unique}};
}

/// Whether a controller might add the label. Operators prefix theirs, and users mostly do not.
bool mayBeControllersLabel(const std::string& key, bool hasOperator) {
  constexpr std::array perPod = {"apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
                                 "statefulset.kubernetes.io/pod-name"};
  constexpr std::array unprefixed = {"controller-revision-hash", "controller-uid", "job-name",
                                     "pod-template-hash",        "spark-app-name", "spark-app-selector"};
  if (std::ranges::count(perPod, key) > 0) return true;
  return hasOperator && (std::ranges::count(unprefixed, key) > 0 ||
                         (key.find('/') != std::string::npos && !key.starts_with("app.kubernetes.io/")));
}

/// A label that the term reads, and that the pod lacks now and may have later. Empty if there is none.
std::string unforeseenLabelOf(const Json& term, const Labels& labels, bool hasOperator) {
  std::vector<std::string> keys;
  for (auto& one : readSelector(child(term, "labelSelector")).value_or(std::vector<Requirement>())) {
    keys.push_back(std::move(one.key));
  }
  for (const char* list : {"matchLabelKeys", "mismatchLabelKeys"}) {
    std::ranges::transform(listAt(term, {list}), std::back_inserter(keys), plainText);
  }
  const auto found = std::ranges::find_if(keys, [&](const std::string& key) {
    return !labels.contains(key) && mayBeControllersLabel(key, hasOperator);
  });
  return found == keys.end() ? "" : *found;
}

/// Without a whole list of terms, a pod can only use more nodes. So `does not fit` stays certain.
void skipUnforeseeableRules(Json& pod, bool hasOperator, Candidate& candidate) {
  const Labels labels = labelsOf(pod);
  for (const auto& [name, path] :
       {std::pair{"pod affinity", FieldPath{"spec", "affinity", "podAffinity", requiredRules}},
        {"pod anti-affinity", {"spec", "affinity", "podAntiAffinity", requiredRules}},
        {"topology spread", {"spec", "topologySpreadConstraints"}}}) {
    std::string key;
    for (const Json& term : listAt(pod, path)) {
      if (key.empty() && textAt(term, {"whenUnsatisfiable"}) != "ScheduleAnyway") {
        key = unforeseenLabelOf(term, labels, hasOperator);
      }
    }
    if (key.empty()) continue;
    addSkippedRule(candidate, std::string(name) + " by the label " + key + ", which a controller may add");
    erase(pod, path);
  }
}

/// Whether the claim is bound to a volume that any number of nodes can mount, wherever they are.
bool isSharedClaim(const std::string& name, const std::string& namespaceName, const Informant& informant) {
  const Json claim = informant.find({"", "PersistentVolumeClaim", namespaceName, name}).object;
  const std::string volumeName(textAt(claim, {"spec", "volumeName"}));
  const auto isForMany = [](const Json& mode) { return mode == "ReadWriteMany" || mode == "ReadOnlyMany"; };
  if (volumeName.empty() || std::ranges::none_of(listAt(claim, {"spec", "accessModes"}), isForMany))
    return false;
  const Json volume = informant.find({"", "PersistentVolume", namespaceName, volumeName}).object;
  const auto isZone = [](const auto& label) {
    return label.first.ends_with("/zone") || label.first.ends_with("/region");
  };
  return !volume.is_null() && find(volume, {"spec", "nodeAffinity"}) == nullptr &&
         std::ranges::none_of(labelsOf(volume), isZone);
}

/// They rule out no node, and so are no rule that was skipped.
void dropSharedClaims(Json& pod, const std::string& namespaceName, const Informant& informant) {
  Json volumes = listAt(pod, {"spec", "volumes"});
  std::erase_if(volumes.get_ref<Json::array_t&>(), [&](const Json& volume) {
    const std::string claim(textAt(volume, {"persistentVolumeClaim", "claimName"}));
    return !claim.empty() && isSharedClaim(claim, namespaceName, informant);
  });
  assign(pod, {"spec", "volumes"}, std::move(volumes));
}

/// A dry run's pod has its own name and lacks some labels, and a queue may have gated it.
Json expectedPod(const Json& given, const std::optional<Json>& probe, const Gang& gang, const Labels& added) {
  Json pod = probe.value_or(given);
  Labels labels = added;
  labels.merge(labelsOf(pod));
  labels.merge(labelsOf(given));
  assign(pod, {"metadata", "labels"}, labels);
  assign(pod, {"metadata", "namespace"}, gang.namespaceName);
  assign(pod, {"spec", "schedulingGates"}, listAt(given, {"spec", "schedulingGates"}));
  return pod;
}

}  // namespace

void setExpectedPods(Candidate& candidate, Gang planned, const Workload& workload, const Probes& probes,
                     const Informant& informant) {
  if (!std::ranges::all_of(probes, &std::optional<Json>::has_value)) {
    candidate.unevaluated.emplace_back("what admission adds to the pods");
  }
  if (!listAt(workload.objects.front().value, {"spec", "volumeClaimTemplates"}).empty()) {
    addSkippedRule(candidate, "volumes");
  }
  for (const std::string& field : workload.unevaluated) addSkippedRule(candidate, field);
  const bool hasOperator = !workload.operated.empty();
  for (std::size_t index = 0; index < planned.roles.size(); ++index) {
    std::vector<Json>& pods = planned.roles[index].pods;
    const Labels added =
        hasOperator ? readLabels(&workload.operated[index].ownLabels) : labelsAddedTo(planned);
    Json pod = expectedPod(workload.completed(index, pods.front()), probes[index], planned, added);
    const auto nodeOf = [](const Json& one) { return textAt(one, {"spec", "nodeName"}); };
    if (std::ranges::adjacent_find(pods, std::not_equal_to(), nodeOf) != pods.end()) {
      erase(pod, FieldPath{"spec", "nodeName"});
      addSkippedRule(candidate, "each pod's own nodeName");
    }
    if (!planned.separatePods) skipUnforeseeableRules(pod, hasOperator, candidate);
    dropSharedClaims(pod, planned.namespaceName, informant);
    pods.assign(1, pod);
  }
  candidate.gang = std::move(planned);
}

}  // namespace gangline
