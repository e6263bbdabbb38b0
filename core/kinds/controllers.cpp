// Kubernetes' own controllers, which each make one role's pods from one template.

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

/// Reads an object that has `spec.template`, and its count in `spec.<countField>`.
Workload readController(Parsed object, std::string_view countField) {
  Workload workload = beginWorkload(std::move(object));
  const Field controller = workload.root();
  const Field spec = controller["spec"];
  const Field pod = spec["template"];
  if (!pod) pod.fail("is required; add the pod template");

  const auto count = spec[countField].count(0, limits::replicas);
  Role role{.name = roleNameOf(pod), .pods = std::vector<Json>(1, pod.json()), .size = checkPod(pod)};
  role.replicas = role.minAvailable = count.value_or(1);
  role.counting.push_back(count ? fmt::format("{} is {}", countField, *count)
                                : fmt::format("{} defaults to 1", countField));

  Gang& gang = workload.gang;
  gang.roles.push_back(std::move(role));
  gang.selectorKeys = selectorKeysOf(spec["selector"]);
  gang.workload["metadata"] = controller["metadata"].json();
  workload.workloadPath = FieldPath();
  workload.podPlaces = {{{0, pod.path()}}};

  const Field gangLabel = pod.at(FieldPath::label(keys::gang));
  if (gangLabel && gangLabel.text() != asLabelValue(gang.name)) {
    workload.warn("joins only ownerless Pods; this workload is a gang of its own, under its own name",
                  gangLabel.path());
  }
  return workload;
}

std::optional<Completions> completionsOfJob(const Field& job) {
  const auto wanted = job["spec"]["completions"].count(0, INT32_MAX);
  if (!wanted) return std::nullopt;
  // The indexes that have failed for good, written like `1,3-5`, get no pod again either.
  std::int64_t done = job["status"]["succeeded"].count(0, INT32_MAX).value_or(0);
  for (const std::string_view span : split(job["status"]["failedIndexes"].text(), ',')) {
    const auto first = parseNumber<std::uint32_t>(span.substr(0, span.find('-')));
    const auto last = parseNumber<std::uint32_t>(span.substr(span.find('-') + 1));
    if (first && last && *first <= *last) done += std::int64_t{*last - *first} + 1;
  }
  return Completions{*wanted, static_cast<int>(std::min<std::int64_t>(done, INT32_MAX))};
}

}  // namespace

Workload readJob(Parsed object) {
  Workload workload = readController(std::move(object), "parallelism");
  const Field spec = workload.root()["spec"];
  Role& role = workload.gang.roles.front();
  if (const auto completions = spec["completions"].count(0, INT32_MAX);
      completions && *completions < role.replicas) {
    role.replicas = role.minAvailable = *completions;
    role.counting.push_back(fmt::format("completions caps it at {}", *completions));
  }
  workload.gang.suspended = spec["suspend"].boolean().value_or(false);
  workload.inheritsPodLabels = true;
  noteJobsOwnGang(workload, spec);
  noteJobsTail(workload, spec);
  if (const auto work = completionsOfJob(workload.root())) workload.completions[0] = *work;
  return workload;
}

bool jobHasEnded(const Json& job) { return hasCondition(job, {"Complete", "Failed"}); }

Workload readDeployment(Parsed object) {
  Workload workload = readController(std::move(object), "replicas");
  workload.gang.lifetime = Lifetime::service;
  return workload;
}

Workload readStatefulSet(Parsed object) {
  Workload workload = readDeployment(std::move(object));
  const Field policy = workload.root()["spec"]["podManagementPolicy"];
  Role& role = workload.gang.roles.front();
  if (policy.choice({"OrderedReady", "Parallel"}) != "Parallel" && role.replicas > 1) {
    role.later = role.replicas - 1;
    role.counting.emplace_back("podManagementPolicy is OrderedReady");
    workload.laterBecause =
        "a StatefulSet creates each once the one before is ready; set `podManagementPolicy: Parallel` to "
        "start them together";
  }
  return workload;
}

}  // namespace gangline
