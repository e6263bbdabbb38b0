#include "submit/wait.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kube/informer.hpp"
#include "manifest/text.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

int sizeAsInt(const std::set<std::string>& names) { return static_cast<int>(names.size()); }

std::string_view whyUnbound(const Json& pod) {
  const FieldPath scheduled = {"status", "conditions", FieldPath::where("type", "PodScheduled"), "message"};
  for (const FieldPath& path : {FieldPath{"status", "reason"}, scheduled}) {
    if (const auto text = textAt(pod, path); !text.empty()) return text;
  }
  return "";
}

}  // namespace

BindingTally::BindingTally(const Gang& gang) : separatePods_(gang.separatePods) {
  // Loose pods of several shapes may share one role label.
  for (const auto& role : gang.roles) {
    roles_[roleOfPod(role.pods.front())].needed += role.minAvailable;
  }
}

void BindingTally::see(const Json& pod, bool isGone) {
  const auto role = roles_.find(roleOfPod(pod));
  if (role == roles_.end()) return;
  auto& [needed, bound, waiting] = role->second;
  const std::string uid(uidOf(pod));
  bound.erase(uid);
  waiting.erase(uid);
  if (!isBound(pod) && !whyUnbound(pod).empty()) reason_ = whyUnbound(pod);
  if (isGone || isTerminating(pod)) return;
  // A controller replaces a failed pod, and the two must not both count.
  const bool hasFailed = textAt(pod, {"status", "phase"}) == "Failed";
  if (isBound(pod) && (separatePods_ || !hasFailed)) bound.insert(uid);
  if (!isBound(pod) && !hasFailed) waiting.insert(uid);
}

Binding BindingTally::binding() const {
  Binding binding;
  for (const auto& [name, role] : roles_) {
    binding.needed += role.needed;
    if (separatePods_ && sizeAsInt(role.bound) + sizeAsInt(role.waiting) < role.needed) {
      binding.isHopeless = true;
    }
    binding.bound += std::min(sizeAsInt(role.bound), role.needed);
  }
  if (!binding.isWhole()) binding.reason = reason_;
  return binding;
}

Binding awaitBinding(const Gang& gang, const ClusterContext& cluster, Deadline deadline) {
  const GangKey key{workloadOf(gang), gang.group};
  BindingTally tally(gang);
  Store pods;
  Informer informer(cluster.client, pods,
                    {.list = {"", "Pod", gang.namespaceName,
                              fmt::format("{},{}={}", key.selector(), keys::group, asLabelValue(gang.group))},
                     .transform =
                         [](const Json& pod) {
                           return onlyFields(pod, {{"apiVersion"},
                                                   {"kind"},
                                                   {"metadata", "uid"},
                                                   {"metadata", "deletionTimestamp"},
                                                   FieldPath::label(keys::role),
                                                   {"spec", "nodeName"},
                                                   {"status"}});
                         },
                     .onEvent =
                         [&](const Informer::Event& event) {
                           tally.see(event.after.is_null() ? event.before : event.after,
                                     event.after.is_null());
                         },
                     .longestPause = std::chrono::seconds(1)});
  informer.runUntil(deadline, [&] {
    const Binding binding = tally.binding();
    cluster.reporter.progress({key.workload.display(), "pods bound", binding.bound, binding.needed});
    return binding.isWhole() || binding.isHopeless;
  });
  return tally.binding();
}

std::size_t countPodsLeft(const GangKey& key, const std::function<bool(const Json&)>& counts,
                          const ClusterContext& cluster, Deadline deadline) {
  Store pods;
  Informer informer(cluster.client, pods,
                    {.list = {"", "Pod", key.workload.namespaceName, key.selector()},
                     .transform = [&](const Json& pod) { return counts(pod) ? identityOf(pod) : Json(); },
                     .longestPause = std::chrono::seconds(1)});
  informer.runUntil(deadline, [&] { return pods.size() == 0; });
  return pods.size();
}

}  // namespace gangline
