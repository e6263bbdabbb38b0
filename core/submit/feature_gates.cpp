#include "submit/feature_gates.hpp"

#include <fmt/core.h>

#include "kube/metadata.hpp"
#include "reconcile/amendment.hpp"

namespace gangline {
namespace {

bool hasFeatureGates(const Scheduler* scheduler) {
  return scheduler != nullptr && scheduler->traits.hasFeatureGates;
}

void requireKept(const Json& sent, const Json& stored, const FieldPath& field, std::string_view kind) {
  if (fulfils(stored, onlyFields(sent, {field}))) return;
  throw ClusterError(
      fmt::format("the API server drops {} from a {}, so the scheduler would never see it; turn on its "
                  "feature gate, or choose another scheduler",
                  field.display(), kind));
}

Json trialOf(Json object, const std::string& namespaceName) {
  object["metadata"] = {{"generateName", "gangline-"}, {"namespace", namespaceName}};
  return object;
}

}  // namespace

void checkPodKeepsGroup(const Json& sent, const Json& stored, const Scheduler* scheduler) {
  if (!hasFeatureGates(scheduler)) return;
  for (const FieldPath& field : scheduler->traits.groupFields) requireKept(sent, stored, field, "pod");
}

void tryPodTemplate(const Plan& plan, const Scheduler* scheduler, const Client& client) {
  if (!hasFeatureGates(scheduler)) return;
  Json pod = {{"spec", {{"containers", Json::array({Json{{"name", "main"}, {"image", "unknown"}}})}}}};
  for (const FieldPath& field : scheduler->traits.groupFields) assign(pod, field, plan.gang.group);
  const Json stored = client.tryCreate(
      trialOf({{"apiVersion", "v1"}, {"kind", "PodTemplate"}, {"template", pod}}, plan.gang.namespaceName),
      "try the scheduler's fields in a pod");
  checkPodKeepsGroup(pod, stored.value("template", Json()), scheduler);
}

void tryGroups(const Plan& plan, const Scheduler* scheduler, const Client& client) {
  if (!hasFeatureGates(scheduler)) return;
  for (const Json& group : plan.before) {
    const ObjectId id = ObjectId::of(group);
    if (id.apiGroup != scheduler->traits.groupApiGroup || id.kind != scheduler->traits.groupKind) continue;
    const Json stored = client.tryCreate(trialOf(group, id.namespaceName), "create " + id.display());
    for (const auto& member : membersAt(group, {"spec"}))
      requireKept(group, stored, {"spec", member.first}, id.kind);
  }
}

}  // namespace gangline
