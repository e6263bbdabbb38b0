// Apache's FlinkDeployment. This turns it into the configuration that its operator would give Flink.

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "engines/flink.hpp"
#include "engines/flink_values.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// The operator tries Flink's syntax first, so `2048m` is 2 GiB even among Kubernetes' `resources`.
Property typedMemoryOf(const Field& field, Workload& workload) {
  Property memory = Property::of(field);
  const std::string given = memory.text.value_or("");
  if (parseFlinkMemory(given)) return memory;

  std::string text;
  for (const char c : lowerCase(given)) {
    if (c != ' ') text += c >= 'a' && c <= 'z' && c != 'i' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  if (text.ends_with('B')) text.pop_back();
  try {
    const auto amount = Quantity::parse(text);
    if (!amount || *amount <= Quantity()) memory.fail("a size such as 2048m, 2g or 2Gi");
    if (text.find('.') != npos) {
      workload.warn("the operator may refuse a size with a fraction; use a smaller unit", field.path());
    }
    return {std::to_string(amount->roundedUp()), field.origin()};
  } catch (const std::overflow_error&) {
    memory.fail("at most 2^63 - 1");
  }
}

/// Puts a role's cpu and memory into `conf`. Returns the rest, which goes to its container as it is.
ResourceList applyTypedResources(const Field& own, std::string_view role, Properties& conf,
                                 Workload& workload) {
  ResourceList others;
  const auto apply = [&](const std::string& resource, const Field& field) {
    if (isBlank(field.json())) return;
    if (resource == "memory") {
      conf.set(fmt::format("{}.memory.process.size", role), typedMemoryOf(field, workload));
    } else if (resource == "cpu") {
      conf.setIfGiven(fmt::format("kubernetes.{}.cpu.amount", role), field);
    } else {
      others.set(resource, Property::of(field).quantity().value_or(Quantity()));
    }
  };
  const Field requests = own["resources"]["requests"];
  const Field most = own["resources"]["limits"];
  if (requests.members().empty() && most.members().empty()) {
    apply("cpu", own["resource"]["cpu"]);
    apply("memory", own["resource"]["memory"]);
    apply("ephemeral-storage", own["resource"]["ephemeralStorage"]);
  }
  for (const auto& limit : most.members()) {
    if (!requests[limit.key()]) apply(limit.key(), limit);
  }
  for (const auto& request : requests.members()) apply(request.key(), request);
  return others;
}

Json unpackMap(const Property& packed) {
  Json map = Json::object();
  for (const auto& [key, value] : splitFlinkMap(packed)) member(map, key) = value.text.value_or("");
  return map;
}

Json unpackTolerations(const Field& field) {
  Json list = Json::array();
  for (auto& text : splitFlinkList(plainText(field.json()))) {
    Json& toleration = list.emplace_back(unpackMap({std::move(text), field.origin()}));
    if (const auto seconds = Property{std::string(textAt(toleration, {"tolerationSeconds"})), field.origin()};
        !seconds.text->empty()) {
      toleration["tolerationSeconds"] = seconds.count(0, INT32_MAX).value_or(0);
    }
  }
  return list;
}

/// What `flinkConfiguration` says about a role's pods beats their templates.
void addConfLayers(PodRecipe& recipe, const std::string& role, const Properties& conf, const Origin& object) {
  const auto pathOf = [&](const Property& property) { return property.origin.path.after(object.path); };
  const auto asText = [](const Field& field) { return Json(plainText(field.json())); };
  const auto asMap = [](const Field& field) { return unpackMap(Property::of(field)); };
  for (const auto& [option, inPod] : {std::pair<std::string, FieldPath>{"labels", {"metadata", "labels"}},
                                      {"annotations", {"metadata", "annotations"}},
                                      {"node-selector", {"spec", "nodeSelector"}}}) {
    const std::string key = fmt::format("kubernetes.{}.{}", role, option);
    if (const Property& packed = conf[key]) {
      recipe.layers.push_back({.inPod = inPod, .inManifest = pathOf(packed), .unpack = asMap});
      continue;
    }
    for (const auto& [entry, value] : conf.under(key + ".")) {
      recipe.layers.push_back({.inPod = inPod / entry, .inManifest = pathOf(value), .unpack = asText});
    }
  }
  if (const Property& tolerations = conf["kubernetes." + role + ".tolerations"]) {
    recipe.layers.push_back({.inPod = {"spec", "tolerations"},
                             .inManifest = pathOf(tolerations),
                             .merge = PodLayer::Merge::listsAppended,
                             .unpack = unpackTolerations});
  }
}

void checkNoTemplateFile(const Field& spec, const Field& own, const std::string& role,
                         const Properties& conf) {
  const std::string key = "kubernetes.pod-template-file";
  const Property& file = conf.firstOf({key + "." + role, key + ".default", key});
  if (file && !spec["podTemplate"] && !own["podTemplate"]) {
    throw file.origin.error(
        "the podTemplate that gangline writes would displace this file; move its contents to "
        "spec.podTemplate");
  }
}

void addFlinkRole(Workload& workload, const Field& own, EnginePods pods, const ResourceList& others,
                  const Properties& conf) {
  const Field spec = workload.root()["spec"];
  const std::string role = lowerCase(own.key());
  checkNoTemplateFile(spec, own, role, conf);
  const bool byName = conf["kubernetes.operator.pod-template.merge-arrays-by-name"].flag().value_or(false);
  const bool isStandalone = spec["mode"].text() == "standalone";

  PodRecipe recipe{
      .layers = {{{}, spec["podTemplate"].path()},
                 {.inPod = {},
                  .inManifest = own["podTemplate"].path(),
                  .merge = byName ? PodLayer::Merge::listsByName : PodLayer::Merge::listsByPosition,
                  .isHome = true}},
      .ownLabels = {{"app", workload.gang.name},
                    {"component", role},
                    {"type", isStandalone ? "flink-standalone-kubernetes" : "flink-native-kubernetes"}},
      .engineContainer = "flink-main-container"};
  addConfLayers(recipe, role, conf, workload.origin());
  fixField(recipe, {"spec", "serviceAccountName"}, spec["serviceAccount"]);
  fixField(recipe, recipe.inEngineContainer("image"), spec["image"]);
  pods.limits = pods.requests = largerOf(std::move(pods.requests), others);
  addEngineRole(workload, role, std::move(pods), std::move(recipe));
}

}  // namespace

Workload readFlinkDeployment(Parsed object) {
  Workload workload = beginOperated(std::move(object), Lifetime::service);
  const Field spec = workload.root()["spec"];
  const Field managers = spec["jobManager"];
  const Field workers = spec["taskManager"];

  checkWholeNumbers({managers["replicas"], workers["replicas"], spec["job"]["parallelism"]});
  for (const Field& resource : {managers["resource"], workers["resource"]}) {
    if (resource["cpu"].json().is_string())
      resource["cpu"].fail("must be a number, such as 0.5; use no quotes");
    static_cast<void>(resource["memory"].text());
  }

  Properties conf(spec.origin());
  conf.addAll(spec["flinkConfiguration"]);
  const ResourceList managersOthers = applyTypedResources(managers, "jobmanager", conf, workload);
  const ResourceList workersOthers = applyTypedResources(workers, "taskmanager", conf, workload);
  // Wherever there is a `jobManager`, its default of 1 beats the configuration.
  if (const Property& stated = conf["kubernetes.jobmanager.replicas"];
      !managers && stated.count(1, INT32_MAX) > 1) {
    throw stated.origin.error(
        "the `jobManager` that gangline writes would override this; move it to spec.jobManager.replicas");
  }
  conf.unset("kubernetes.jobmanager.replicas");
  conf.setIfGiven("kubernetes.jobmanager.replicas", managers["replicas"]);

  const FlinkShape shape{.isStandalone = spec["mode"].choice({"native", "standalone"}) == "standalone",
                         .isSession = !spec["job"],
                         .replicas = Property::of(workers["replicas"])};
  if (shape.replicas) conf.unset("parallelism.default");
  conf.setIfGiven("parallelism.default", spec["job"]["parallelism"]);

  EngineSizing sizing = sizeFlink(conf, shape);
  std::ranges::move(sizing.warnings, std::back_inserter(workload.warnings));
  if (sizing.workers.replicas == 0) {
    workload.whyNoGang = "the manifest does not tell how many TaskManagers it needs";
  }
  addFlinkRole(workload, managers, std::move(sizing.coordinator), managersOthers, conf);
  addFlinkRole(workload, workers, std::move(sizing.workers), workersOthers, conf);

  workload.gang.elastic = sizing.isElastic;
  workload.gang.suspended = spec["job"]["state"].choice({"running", "suspended"}) == "suspended";
  workload.laterBecause =
      "the running JobManager creates the TaskManagers; `mode: standalone` starts them together";
  return workload;
}

}  // namespace gangline
