// The SparkApplication of Apache's own operator, whose counts and sizes are all in `sparkConf`.

#include <fmt/core.h>

#include "engines/spark.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "kinds/spark_pods.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

std::string languageOf(const Field& spec) {
  if (!spec["jars"].text().empty()) return "java";
  if (!spec["pyFiles"].text().empty()) return "python";
  return spec["sparkRFiles"].text().empty() ? "java" : "r";
}

Properties apacheConfOf(const Field& spec) {
  for (const Field& setting : spec["sparkConf"].members()) static_cast<void>(setting.text());
  Properties conf(spec.origin());
  conf.addAll(spec["sparkConf"]);
  conf.set("spark.submit.deployMode", Property{"cluster"});
  conf.set("spark.kubernetes.resource.type", Property{languageOf(spec)});
  return conf;
}

void addApacheRole(Workload& workload, const std::string& role, EnginePods pods, const Properties& conf) {
  const Field spec = workload.root()["spec"];
  const Field sparkConf = spec["sparkConf"];
  const Field podTemplate = spec[role + "Spec"]["podTemplateSpec"];
  const std::string prefix = "spark.kubernetes." + role;

  PodRecipe recipe = PodRecipe::ofTemplate(podTemplate.path());
  recipe.ownLabels = {{"spark-role", role}};
  const std::string named = sparkConf[prefix + ".podTemplateContainerName"].text();
  const Field first = podTemplate["spec"]["containers"].at({"0", "name"});
  recipe.engineContainer =
      sparkContainerOf(podTemplate, !named.empty() || first ? named : "spark-kubernetes-" + role);
  recipe.layers.front().fallback["spec"]["containers"].push_back({{"name", recipe.engineContainer}});
  if (const Property& file = conf[prefix + ".podTemplateFile"]; file && !podTemplate) {
    // The operator would use a template that gangline wrote instead of the file.
    recipe.layers.front().isHome = false;
    recipe.remedy = fmt::format("move its podTemplateFile to spec.{}Spec.podTemplateSpec", role);
    workload.warnings.push_back(file.origin.warning(
        "gangline cannot see this file, so its containers are not counted; " + recipe.remedy));
  }

  addConfLayers(recipe.layers, conf, prefix + ".label.", {"metadata", "labels"});
  addConfLayers(recipe.layers, conf, prefix + ".annotation.", {"metadata", "annotations"});
  for (const std::string& start : {std::string("spark.kubernetes"), prefix}) {
    addConfLayers(recipe.layers, conf, start + ".node.selector.", {"spec", "nodeSelector"});
    recipe.layers.push_back({{"spec", "schedulerName"}, sparkConf.path() / (start + ".scheduler.name")});
  }
  const Field image = sparkConf[prefix + ".container.image"];
  fixField(recipe, recipe.inEngineContainer("image"),
           image ? image : sparkConf["spark.kubernetes.container.image"]);
  addConfEnvOverrides(recipe, sparkConf, role);
  noteFeatureSteps(workload, sparkConf, role);
  addEngineRole(workload, role, std::move(pods), std::move(recipe));
}

Workload readApacheSparkApplication(Parsed object) {
  Workload workload = beginOperated(std::move(object), Lifetime::once);
  const Field spec = workload.root()["spec"];
  if (const Field versions = spec["runtimeVersions"]; !versions)
    versions.fail("is required; add Spark's version");
  const Properties conf = apacheConfOf(spec);
  EngineSizing sizing = sizeSpark(conf);
  workload.warnings = std::move(sizing.warnings);
  addApacheRole(workload, "driver", std::move(sizing.coordinator), conf);
  addApacheRole(workload, "executor", std::move(sizing.workers), conf);
  workload.gang.elastic = sizing.isElastic;
  const std::string restarts = spec["applicationTolerations"]["restartConfig"]["restartPolicy"].text();
  workload.gang.mayRestart = !restarts.empty() && restarts != "Never";
  workload.laterBecause = "the running driver creates the executors";
  return workload;
}

bool apacheSparkApplicationHasEnded(const Json& application) {
  const std::string_view state = textAt(application, {"status", "currentState", "currentStateSummary"});
  return state == "ResourceReleased" || state == "TerminatedWithoutReleaseResources";
}

}  // namespace

Kind apacheSparkApplicationKind() {
  return {"spark.apache.org", "SparkApplication", alone(readApacheSparkApplication), true,
          apacheSparkApplicationHasEnded};
}

}  // namespace gangline
