#include "launch/probe.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

/// A StatefulSet, for one, adds volumes that its template only mounts.
void standInForVolumes(Json& pod) {
  std::set<std::string> missing;
  for (const char* list : {"initContainers", "containers"}) {
    for (const auto& container : listAt(pod, {"spec", list})) {
      for (const char* uses : {"volumeMounts", "volumeDevices"}) {
        for (const auto& use : listAt(container, {uses})) missing.emplace(textAt(use, {"name"}));
      }
    }
  }
  for (const auto& volume : listAt(pod, {"spec", "volumes"})) {
    missing.erase(std::string(textAt(volume, {"name"})));
  }
  for (const auto& name : missing) {
    if (Json* volume = reach(pod, {"spec", "volumes", "-"})) {
      *volume = {{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}};
    }
  }
}

}  // namespace

Json probeFor(const OrderedGang& gang, const Role& role, const Toolbox& toolbox) {
  const Json& pod = role.pods.front();
  const Gang& planned = gang.draft.gang;
  Json probe = {{"apiVersion", "v1"}, {"kind", "Pod"}};
  probe["metadata"] = {{"generateName", role.name + "-"}, {"namespace", planned.namespaceName}};
  for (const FieldPath& path : {FieldPath{"metadata", "labels"}, {"metadata", "annotations"}, {"spec"}}) {
    if (const Json* value = find(pod, path)) assign(probe, path, *value);
  }
  erase(probe, FieldPath::label(keys::group));
  assign(probe, FieldPath::annotation(keys::skip), "true");
  if (const Scheduler* scheduler = gang.request.intake.scheduler) removeOwnKeys(probe, *scheduler, toolbox);
  if (!planned.separatePods) standInForVolumes(probe);
  return probe;
}

std::vector<std::optional<PodSize>> measureRoles(const OrderedGang& gang, const Checks& checks,
                                                 Remarks& remarks) {
  const Site& site = checks.site;
  const Origin& origin = gang.workload().origin();
  std::vector<std::optional<PodSize>> sizes;
  for (const auto& role : gang.draft.gang.roles) {
    auto& size = sizes.emplace_back();
    const Json probe = probeFor(gang, role, site.toolbox);
    Json admitted;
    try {
      if (!checks.rights.attempt(
              [&] { admitted = site.client.tryCreate(probe, "create the pods of role " + role.name); })) {
        continue;
      }
    } catch (const ApiError& error) {
      // A controller's pods can wait for quota, and others meet the refusal soon enough.
      if (error.reason() != ApiError::Reason::overQuota) throw;
      remarks.warnings.push_back(
          "role " + role.name +
          " is sized from the manifest, since a ResourceQuota has no room for a dry run");
      continue;
    }
    size = sizeOf(Field(admitted, origin));
    const std::string_view asked = textAt(probe, {"spec", "schedulerName"});
    const std::string_view given = textAt(admitted, {"spec", "schedulerName"});
    if (!asked.empty() && given != asked) {
      remarks.whyNoGang = fmt::format(
          "a webhook changes the schedulerName of role {} from {} to {}; exempt this namespace from it",
          role.name, inQuotes(asked), inQuotes(given));
    }
  }
  return sizes;
}

}  // namespace gangline
