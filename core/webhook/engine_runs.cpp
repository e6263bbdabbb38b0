#include "webhook/engine_runs.hpp"

#include <algorithm>

#include "gangline/names.hpp"
#include "kube/metadata.hpp"
#include "manifest/files.hpp"
#include "manifest/tree.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

std::string configMapOfVolume(const Json& pod, const char* volume) {
  return std::string(textAt(pod, {"spec", "volumes", FieldPath::where("name", volume), "configMap", "name"}));
}

bool isAnothers(const Json& object, const Json& owner) {
  const Json* controller = controllerOf(object);
  return controller != nullptr && textAt(*controller, {"kind"}) == textAt(owner, {"kind"}) &&
         textAt(*controller, {"uid"}) != uidOf(owner);
}

}  // namespace

bool isFlinksOwn(const Json& object) {
  return textAt(object, FieldPath::label("type")) == "flink-native-kubernetes";
}

const Json* deploymentAmong(const OwnerChain& owners) {
  const auto found =
      std::ranges::find_if(owners, [](const Json& one) { return textAt(one, {"kind"}) == "Deployment"; });
  return found == owners.end() ? nullptr : &*found;
}

std::optional<EngineRun> engineRunOf(const Json& pod, const OwnerChain& owners) {
  const auto label = [&](const char* key) { return textAt(pod, FieldPath::label(key)); };
  if (!label(sparkIdLabel).empty() &&
      (label("spark-role") == "driver" || label("spark-role") == "executor")) {
    return EngineRun{std::string(label(sparkIdLabel)), {sparkIdLabel}, "spark-role", readSparkRun};
  }
  // Flink's cluster id is the user's choice and may be reused, so the Deployment's uid tells the run.
  const Json* deployment = deploymentAmong(owners);
  if (!isFlinksOwn(pod) || deployment == nullptr) return std::nullopt;
  return EngineRun{std::string(uidOf(*deployment)), {"app", "type"}, "component", readFlinkRun};
}

GangMembership EngineRun::read(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                               const Reader& reader) const {
  GangMembership found = readAlone(pod, owners, kinds, reader);
  // The workers' template is from a ConfigMap.
  if (found.workload.gang.roles.size() > 1) found.workload.objects.back().origin.isConfidential = true;
  adopt(found);
  return found;
}

void EngineRun::adopt(GangMembership& membership) const {
  membership.run = id;
  membership.sharedLabels = sharedLabels;
  membership.roleLabels.push_back(roleLabel);
  membership.hasForecast = membership.workload.gang.roles.size() > 1;
  if (membership.hasForecast) applyStatedWorkers(membership);
}

Json parseConfigMapValue(const std::string& name, std::string text) try {
  return parseSingle({"ConfigMap/" + name, std::move(text)}).value;
} catch (const Error& error) {
  throw Error({.message = "is not one valid YAML document",
               .file = "ConfigMap/" + name,
               .line = error.diagnostic().line});
}

EngineFiles EngineFiles::of(const Json& pod, const char* volume, const Json& owner, const Reader& reader) {
  EngineFiles files{.missing = "", .name = configMapOfVolume(pod, volume)};
  const auto dataOf = [&](const std::string& name) {
    if (name.empty() || !files.missing.empty()) return Json::object();
    const Json found = reader.get({"", "ConfigMap", ObjectId::of(owner).namespaceName, name}).object;
    if (!found.is_null() && !isAnothers(found, owner)) return found.value("data", Json::object());
    files.missing = name;
    return Json::object();
  };
  files.configuration = dataOf(files.name);
  const std::string templates = configMapOfVolume(pod, "pod-template-volume");  // Both engines call it that.
  for (const Json& text : dataOf(templates)) {
    files.workerTemplate = parseConfigMapValue(templates, plainText(text));
  }
  return files;
}

Parsed EngineFiles::asManifest(const Json& owner, Json spec) const {
  Origin origin = Origin::named("ConfigMap/" + name);
  origin.isConfidential = true;
  origin.detour = std::make_shared<const Origin::Detour>([](const FieldPath& field) {
    const FieldPath wrapping = {"spec", "configuration"};
    return field.segments().size() > wrapping.segments().size() ? field.after(wrapping) : FieldPath();
  });
  const std::string stem = ObjectId::of(owner).name;
  return {
      {{"metadata", {{"name", isDnsLabel(stem) ? stem : uniqueName(stem, stem)}}}, {"spec", std::move(spec)}},
      std::move(origin)};
}

}  // namespace gangline::webhook
