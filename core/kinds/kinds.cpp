#include "kinds/kinds.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "kinds/declared.hpp"
#include "kinds/shipped.hpp"
#include "manifest/object_id.hpp"
#include "manifest/objects.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Kinds that run pods without holding a pod's spec. Vendors offer Spark's kinds under API groups of their
/// own.
bool isKnownToRunPods(const Json& object) {
  constexpr std::array<std::string_view, 10> known = {"CronWorkflow.argoproj.io",
                                                      "Workflow.argoproj.io",
                                                      "Experiment.kubeflow.org",
                                                      "FlinkBlueGreenDeployment.flink.apache.org",
                                                      "FlinkCluster.flinkoperator.k8s.io",
                                                      "InferenceService.serving.kserve.io",
                                                      "LLMInferenceService.serving.kserve.io",
                                                      "PipelineRun.tekton.dev",
                                                      "TaskRun.tekton.dev",
                                                      "SparkConnect.sparkoperator.k8s.io"};
  const ObjectId id = ObjectId::of(object);
  return id.kind.ends_with("SparkApplication") || std::ranges::count(known, id.kind + "." + id.apiGroup) > 0;
}

/// What a TrainJob's pods are made from.
bool isRuntime(const Json& object) {
  return apiGroupOf(textAt(object, {"apiVersion"})) == "trainer.kubeflow.org" &&
         textAt(object, {"kind"}).ends_with("TrainingRuntime");
}

bool describesPods(const Json& object) {
  const Json* spec = child(object, "spec");
  return spec != nullptr && (holdsPods(*spec) || isKnownToRunPods(object));
}

}  // namespace

void Kinds::declare(Kind kind) {
  std::erase_if(declared_, [&](const auto& old) { return old->reference() == kind.reference(); });
  declared_.push_back(std::make_shared<const Kind>(std::move(kind)));
}

std::vector<std::reference_wrapper<const Kind>> Kinds::all() const {
  std::vector<std::reference_wrapper<const Kind>> kinds;
  for (const Kind* kind : shippedKinds()) {
    if (named(kind->apiGroup, kind->name) == kind) kinds.emplace_back(*kind);
  }
  for (const auto& kind : declared_) kinds.emplace_back(*kind);
  return kinds;
}

const Kind* Kinds::named(std::string_view apiGroup, std::string_view name) const {
  const auto found = std::ranges::find_if(
      declared_, [&](const auto& kind) { return kind->name == name && kind->apiGroup == apiGroup; });
  return found == declared_.end() ? shippedKind(apiGroup, name) : found->get();
}

const Kind* Kinds::kindOf(const Json& object) const {
  return named(apiGroupOf(textAt(object, {"apiVersion"})), textAt(object, {"kind"}));
}

const Kind* Kinds::readerOf(const Json& object) const {
  const Kind* kind = kindOf(object);
  if (kind == nullptr) return nullptr;
  if (const Json* controller = kind->madeByControllers ? controllerOf(object) : nullptr) {
    const Kind* maker = kindOf(*controller);
    if (maker == nullptr || !maker->makesGangs) return nullptr;
  }
  return kind->objectionTo(object).empty() ? kind : nullptr;
}

/// The last known kind that has the object's name, and can read it.
const Kind* Kinds::originalOf(const Json& fork) const {
  const Kind* original = nullptr;
  for (const Kind& kind : all()) {
    if (kind.name != textAt(fork, {"kind"}) || !kind.objectionTo(fork).empty()) continue;
    try {
      if (!kind.needsOthers) kind.read({fork, {}}, *this);
      original = &kind;
    } catch (const Error&) {
      continue;
    }
  }
  return original;
}

std::optional<std::string> Kinds::whyLeftAlone(const Json& object) const {
  if (const Kind* kind = kindOf(object)) {
    const std::string_view reason = kind->objectionTo(object);
    return reason.empty() ? std::nullopt : std::optional<std::string>(reason);
  }
  // A DaemonSet's pods each have their own node, so they are never a gang.
  if (textAt(object, {"kind"}) == "DaemonSet" || isRuntime(object) || !describesPods(object))
    return std::nullopt;
  const ObjectId id = ObjectId::of(object);
  std::string remedy = holdsPods(object) ? "; the config's `kinds` can describe it" : "";
  if (const Kind* original = isCustomKind(id.withoutName()) ? originalOf(object) : nullptr) {
    remedy = fmt::format("; if it works like {0}, add to the config: kinds: {{{1}.{2}: {{like: {0}}}}}",
                         original->reference(), id.kind, id.apiGroup);
  }
  return fmt::format("holds pods, but gangline does not know this kind of {}, so they are not a gang{}",
                     textAt(object, {"apiVersion"}), remedy);
}

bool Kinds::hasEnded(const Json& object) const {
  const Kind* kind = kindOf(object);
  return kind != nullptr && kind->hasEnded && kind->hasEnded(object);
}

bool hasCondition(const Json& object, const std::vector<std::string>& types) {
  return std::ranges::any_of(listAt(object, {"status", "conditions"}), [&](const Json& condition) {
    return std::ranges::count(types, textAt(condition, {"type"})) > 0 &&
           textAt(condition, {"status"}) == "True";
  });
}

Workload Kinds::read(Parsed object) const {
  const Kind* kind = kindOf(object.value);
  return kind != nullptr ? kind->read(std::move(object), *this) : Workload();
}

Workload Kinds::readStored(const Json& object) const {
  return read({object, Origin::named(ObjectId::of(object).display())});
}

Json Kinds::lookUp(const ObjectId& id) const {
  for (const Lookup& lookup : lookups_) {
    if (Json found = lookup(id); !found.is_null()) return found;
  }
  return nullptr;
}

}  // namespace gangline
