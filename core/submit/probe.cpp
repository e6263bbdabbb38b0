#include "submit/probe.hpp"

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

/// An operator fills in the images of its own containers.
void standInForImages(Json& pod) {
  for (const char* list : {"initContainers", "containers"}) {
    if (Json* containers = find(pod, {"spec", list})) {
      for (auto& container : *containers) {
        if (textAt(container, {"image"}).empty()) member(container, "image") = "unknown";
      }
    }
  }
}

/// Empty if the size stays the manifest's.
std::optional<Json> tryProbe(const Json& probe, const std::string& role, bool isApproximate,
                             const Checks& checks, Remarks& remarks) {
  std::optional<Json> admitted;
  try {
    checks.rights.attempt(
        [&] { admitted = checks.cluster.client.tryCreate(probe, "create the pods of role " + role); });
  } catch (const ApiError& error) {
    // A controller's pods can wait for quota, and others meet the refusal soon enough.
    const bool isOverQuota = error.reason() == ApiError::Reason::overQuota;
    const bool isRefusal =
        error.reason() == ApiError::Reason::invalid || error.reason() == ApiError::Reason::refused;
    if (!isOverQuota && !(isApproximate && isRefusal)) throw;
    remarks.warnings.push_back(
        isOverQuota
            ? fmt::format(
                  "role {} is sized from the manifest, since a ResourceQuota has no room for a dry run", role)
            : fmt::format("{}; its real pods may be refused too, and it is sized from the manifest",
                          error.what()));
  }
  return admitted;
}

/// A pod of the role that admission will treat like the real ones, and that no scheduler takes for a member.
Json probeFor(const InputGang& gang, std::size_t role, const PlannerConfig& config) {
  const Workload& workload = gang.workload();
  const Gang& planned = gang.draft.gang;
  const Json pod = workload.completed(role, planned.roles[role].pods.front());
  Json probe = {{"apiVersion", "v1"}, {"kind", "Pod"}};
  probe["metadata"] = {{"generateName", planned.roles[role].name + "-"},
                       {"namespace", planned.namespaceName}};
  for (const FieldPath& path : {FieldPath{"metadata", "labels"}, {"metadata", "annotations"}, {"spec"}}) {
    if (const Json* value = find(pod, path)) assign(probe, path, *value);
  }
  erase(probe, FieldPath::label(keys::group));
  assign(probe, FieldPath::annotation(keys::skip), "true");
  if (const Scheduler* scheduler = gang.request.intake.scheduler) removeOwnKeys(probe, *scheduler, config);
  if (!planned.separatePods) standInForVolumes(probe);
  if (!workload.operated.empty()) {
    standInForImages(probe);
    // The operator's webhook would take it for one of its own, and miss the rest.
    for (const auto& label : workload.operated[role].ownLabels.items()) {
      erase(probe, FieldPath::label(label.key()));
    }
  }
  return probe;
}

}  // namespace

std::vector<std::optional<Json>> admitProbes(const InputGang& gang, const Checks& checks, Remarks& remarks) {
  const Workload& workload = gang.workload();
  const auto& roles = gang.draft.gang.roles;
  std::vector<std::optional<Json>> probes(roles.size());
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const Role& role = roles[index];
    const Json probe = probeFor(gang, index, checks.cluster.config);
    const bool isApproximate = workload.hasEngine(index);
    const auto& admitted = probes[index] = tryProbe(probe, role.name, isApproximate, checks, remarks);
    if (!admitted) continue;
    const std::string_view asked = textAt(probe, {"spec", "schedulerName"});
    const std::string_view given = textAt(*admitted, {"spec", "schedulerName"});
    if (!asked.empty() && given != asked) {
      remarks.whyNoGang = fmt::format(
          "a webhook changes the schedulerName of role {} from {} to {}; exempt this namespace from it",
          role.name, inQuotes(asked), inQuotes(given));
    }
  }
  return probes;
}

std::vector<std::optional<PodSize>> sizesOf(const std::vector<std::optional<Json>>& probes,
                                            const Origin& origin) {
  std::vector<std::optional<PodSize>> sizes;
  sizes.reserve(probes.size());
  for (const auto& probe : probes) {
    sizes.push_back(probe ? std::optional(sizeOf(Field(*probe, origin))) : std::nullopt);
  }
  return sizes;
}

std::vector<std::optional<PodSize>> measureRoles(const InputGang& gang, const Checks& checks,
                                                 Remarks& remarks) {
  return sizesOf(admitProbes(gang, checks, remarks), gang.workload().origin());
}

}  // namespace gangline
