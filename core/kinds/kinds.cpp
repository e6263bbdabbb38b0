#include "kinds/kinds.hpp"

#include <algorithm>
#include <array>

#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr std::array<Kind, 7> kinds = {{
    {"", "Pod", readPod, true, true, podHasEnded},
    {"apps", "Deployment", readDeployment},
    {"apps", "ReplicaSet", readDeployment, true},
    {"apps", "StatefulSet", readStatefulSet},
    {"batch", "CronJob", readCronJob},
    {.apiGroup = "batch", .name = "Job", .read = readJob, .hasEnded = jobHasEnded},
    {"gangline.dev", "Application", readApplication},
}};

const Kind* lookUp(const Json& object) {
  const auto apiGroup = apiGroupOf(textAt(object, {"apiVersion"}));
  const auto name = textAt(object, {"kind"});
  const auto* found = std::ranges::find_if(
      kinds, [&](const Kind& kind) { return kind.apiGroup == apiGroup && kind.name == name; });
  return found == kinds.end() ? nullptr : found;
}

/// Spark and Flink take their pod templates in this form.
bool isPodFragment(const Json& object) {
  return textAt(object, {"kind"}) == "Pod" && find(object, {"metadata", "name"}) == nullptr &&
         find(object, {"metadata", "generateName"}) == nullptr &&
         find(object, {"spec", "containers"}) == nullptr;
}

}  // namespace

std::span<const Kind> knownKinds() { return kinds; }

bool hasEnded(const Json& object) {
  const Kind* kind = lookUp(object);
  return kind != nullptr && kind->hasEnded != nullptr && kind->hasEnded(object);
}

bool hasController(const Json& object) {
  return std::ranges::any_of(listAt(object, {"metadata", "ownerReferences"}), [](const Json& owner) {
    const Json* controller = child(owner, "controller");
    return controller != nullptr && *controller == true;
  });
}

bool holdsPods(const Json& value) {
  if (!value.is_structured()) return false;
  const Json* containers = child(value, "containers");
  return (containers != nullptr && containers->is_array()) || std::ranges::any_of(value, holdsPods);
}

const Kind* findKind(const Json& object) {
  const Kind* kind = lookUp(object);
  if (kind == nullptr || (kind->madeByControllers && hasController(object)) || isPodFragment(object)) {
    return nullptr;
  }
  return kind;
}

std::optional<std::string> whyLeftAlone(const Json& object) {
  if (isPodFragment(object)) return "has neither a name nor containers, so it is left as it is";
  // A DaemonSet's pods each have their own node, so they are never a gang.
  const Json* spec = child(object, "spec");
  if (lookUp(object) != nullptr || textAt(object, {"kind"}) == "DaemonSet" || spec == nullptr ||
      !holdsPods(*spec)) {
    return std::nullopt;
  }
  return "holds pods, but gangline does not know this kind of " +
         std::string(textAt(object, {"apiVersion"})) + ", so they are not a gang";
}

}  // namespace gangline
