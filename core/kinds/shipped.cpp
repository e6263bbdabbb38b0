#include "kinds/shipped.hpp"

#include <algorithm>
#include <array>
#include <kind_files.hpp>
#include <mutex>

#include <fmt/core.h>

#include "kinds/declared.hpp"
#include "kinds/readers.hpp"
#include "manifest/files.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Spark and Flink take their pod templates in this form.
std::string_view whyPodIsNoWorkload(const Json& pod) {
  const bool isFragment = find(pod, {"metadata", "name"}) == nullptr &&
                          find(pod, {"metadata", "generateName"}) == nullptr &&
                          find(pod, {"spec", "containers"}) == nullptr;
  return isFragment ? "has neither a name nor containers, so it is left as it is" : "";
}

Kind suspendedBy(SuspendField field, Kind kind) {
  kind.suspend = std::move(field);
  return kind;
}

SuspendField specSuspend() { return {.path = {"spec", "suspend"}}; }
SuspendField noReplicas() { return {.path = {"spec", "replicas"}, .suspended = 0, .running = nullptr}; }
SuspendField flinkJobState() {
  return {.path = {"spec", "job", "state"},
          .suspended = "suspended",
          .running = "running",
          .onlyWith = {"spec", "job"}};
}

/// These need arithmetic or a lookup, or are Kubernetes' own controllers.
const std::vector<Kind>& kindsInCode() {
  static const std::vector<Kind> kinds = {
      {"", "Pod", alone(readPod), true, podHasEnded, whyPodIsNoWorkload, true},
      suspendedBy(noReplicas(), {"apps", "Deployment", alone(readDeployment)}),
      suspendedBy(noReplicas(), {"apps", "StatefulSet", alone(readStatefulSet)}),
      suspendedBy(specSuspend(), {"batch", "Job", alone(readJob), false, jobHasEnded}),
      {"gangline.dev", "Application", alone(readApplication)},
      suspendedBy(flinkJobState(), {"flink.apache.org", "FlinkDeployment", alone(readFlinkDeployment), true}),
      suspendedBy(noReplicas(), leaderWorkerSetKind()),
      suspendedBy(specSuspend(), {"ray.io", "RayCluster", alone(readRayCluster), true}),
      suspendedBy(specSuspend(),
                  {"ray.io", "RayJob", alone(readRayJob), true, rayJobHasEnded, whyRayJobIsNoGang}),
      suspendedBy(specSuspend(), sparkApplicationKind()),
      apacheSparkApplicationKind(),
      jobSetKind(),
      suspendedBy(specSuspend(), trainJobKind()),
  };
  return kinds;
}

const Kind& kindOfFile(std::size_t index) {
  static std::array<std::once_flag, kindFiles.size()> parsed;
  static std::array<Kind, kindFiles.size()> kinds;
  std::call_once(parsed.at(index), [&] {
    const auto& [reference, text] = kindFiles.at(index);
    const Parsed file = parseSingleManifest({fmt::format("kinds/{}.yaml", reference), std::string(text)});
    kinds.at(index) = readDeclaredKind(file.root()["kinds"][reference], Kinds(), Author::gangline);
  });
  return kinds.at(index);
}

}  // namespace

std::vector<const Kind*> shippedKinds() {
  std::vector<const Kind*> kinds;
  for (const Kind& kind : kindsInCode()) kinds.push_back(&kind);
  for (std::size_t index = 0; index < kindFiles.size(); ++index) kinds.push_back(&kindOfFile(index));
  return kinds;
}

const Kind* shippedKind(std::string_view apiGroup, std::string_view name) {
  for (const Kind& kind : kindsInCode()) {
    if (kind.name == name && kind.apiGroup == apiGroup) return &kind;
  }
  for (std::size_t index = 0; index < kindFiles.size(); ++index) {
    const std::string_view reference = kindFiles.at(index).first;
    const std::size_t dot = reference.find('.');
    if (reference.substr(0, dot) == name && reference.substr(dot + 1) == apiGroup) return &kindOfFile(index);
  }
  return nullptr;
}

}  // namespace gangline
