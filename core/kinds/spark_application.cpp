// Kubeflow's SparkApplication. This turns it into the configuration that its operator would give Spark.

#include <fmt/core.h>

#include "engines/spark.hpp"
#include "kinds/operators.hpp"
#include "kinds/readers.hpp"
#include "kinds/spark_pods.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Spark reads every setting as text, but the API server refuses a field of the wrong type.
void checkSparkTypes(const Field& spec) {
  const Field dynamic = spec["dynamicAllocation"];
  checkWholeNumbers({spec["driver"]["cores"], spec["executor"]["cores"], spec["executor"]["instances"],
                     dynamic["initialExecutors"], dynamic["minExecutors"], dynamic["maxExecutors"]});
  std::vector<Field> texts = spec["sparkConf"].members();
  texts.insert(texts.end(), {spec["sparkVersion"], spec["memoryOverheadFactor"]});
  for (const char* role : {"driver", "executor"}) {
    for (const char* field : {"memory", "memoryOverhead", "coreRequest", "coreLimit"})
      texts.push_back(spec[role][field]);
  }
  for (const Field& field : texts) static_cast<void>(field.text());
}

/// The operator reads it as a quantity, once it has turned Java's units into Kubernetes' binary ones.
std::optional<Quantity> memoryLimitOf(const Field& field) {
  std::string text(trim(field.text()));
  const std::string lower = lowerCase(text);
  const auto unit = lower.find_first_of("kmgtp");
  if (unit != npos && (unit + 1 == lower.size() || lower.substr(unit + 1) == "b")) {
    text = upperCase(lower.substr(0, unit + 1)) + "i";
  }
  return text.empty() ? std::nullopt : Property{text, field.origin()}.quantity();
}

/// The engine and the operator add these after the template's `env`, and the last of a name wins.
void addEnvOverrides(PodRecipe& recipe, const Field& spec, const std::string& role) {
  const auto add = [&](const std::string& name, FieldPath inManifest) {
    recipe.overrides.push_back(
        {recipe.inEngineContainer("env") / FieldPath::where("name", name), std::move(inManifest)});
  };
  const Field own = spec[role];
  for (const Field& variable : own["env"].elements()) {
    const std::string name = variable["name"].text();
    add(name, own.path() / "env" / FieldPath::where("name", name));
  }
  for (const Field& variable : own["envVars"].members()) add(variable.key(), variable.path());
  addConfEnvOverrides(recipe, spec["sparkConf"], role);
}

Properties sparkConfOf(const Field& spec) {
  Properties conf(spec.origin());
  // The operator passes this one typed field before sparkConf, so sparkConf overrides it.
  conf.setIfGiven("spark.kubernetes.memoryOverheadFactor", spec["memoryOverheadFactor"]);
  conf.addAll(spec["sparkConf"]);
  conf.set("spark.submit.deployMode", Property{spec["mode"].choice({"cluster", "client"})});
  conf.set("spark.kubernetes.resource.type",
           Property{lowerCase(spec["type"].choice({"Java", "Python", "Scala", "R"}))});
  for (const char* role : {"driver", "executor"}) {
    for (const char* field : {"cores", "memory", "memoryOverhead"}) {
      conf.setIfGiven(fmt::format("spark.{}.{}", role, field), spec[role][field]);
    }
    conf.setIfGiven(fmt::format("spark.kubernetes.{}.request.cores", role), spec[role]["coreRequest"]);
    conf.setIfGiven(fmt::format("spark.kubernetes.{}.limit.cores", role), spec[role]["coreLimit"]);
  }
  conf.setIfGiven("spark.executor.instances", spec["executor"]["instances"]);

  const Field dynamic = spec["dynamicAllocation"];
  if (dynamic["enabled"].boolean().value_or(false)) {
    for (const char* field : {"enabled", "initialExecutors", "minExecutors"}) {
      conf.setIfGiven(fmt::format("spark.dynamicAllocation.{}", field), dynamic[field]);
    }
  } else if (!conf["spark.executor.instances"]) {
    conf.set("spark.executor.instances", Property{"1"});  // Even if sparkConf turns dynamic allocation on.
  }
  return conf;
}

/// In the order in which they reach a pod: its template, Spark's configuration, and the operator's webhook.
std::vector<PodLayer> sparkLayersOf(const Field& spec, const std::string& role, const Properties& conf) {
  const FieldPath own = spec[role].path();
  const FieldPath sparkConf = spec["sparkConf"].path();
  const std::string prefix = "spark.kubernetes." + role;
  std::vector<PodLayer> layers = PodRecipe::ofTemplate(own / "template").layers;
  const auto addHome = [&](FieldPath inPod, FieldPath inManifest) {
    layers.push_back({.inPod = std::move(inPod), .inManifest = std::move(inManifest), .isHome = true});
  };

  addConfLayers(layers, conf, prefix + ".label.", {"metadata", "labels"});
  addConfLayers(layers, conf, prefix + ".annotation.", {"metadata", "annotations"});
  addHome({"metadata", "labels"}, own / "labels");
  addHome({"metadata", "annotations"}, own / "annotations");

  const FieldPath nodeSelector = {"spec", "nodeSelector"};
  addConfLayers(layers, conf, "spark.kubernetes.node.selector.", nodeSelector);
  layers.push_back({nodeSelector, spec["nodeSelector"].path()});
  addConfLayers(layers, conf, prefix + ".node.selector.", nodeSelector);
  layers.push_back({nodeSelector, own / "nodeSelector"});

  // The key needs Spark 3.3, and the field needs the webhook. With both, either will do.
  const FieldPath schedulerName = {"spec", "schedulerName"};
  layers.push_back({schedulerName, sparkConf / "spark.kubernetes.scheduler.name"});
  addHome(schedulerName, sparkConf / (prefix + ".scheduler.name"));
  addHome(schedulerName, own / "schedulerName");

  addHome({"spec", "priorityClassName"}, own / "priorityClassName");
  layers.push_back({{"spec", "serviceAccountName"}, own / "serviceAccount"});
  layers.push_back({{"spec", "securityContext"}, own / "podSecurityContext", PodLayer::Merge::replace});
  for (const char* field :
       {"affinity", "dnsConfig", "hostNetwork", "shareProcessNamespace", "terminationGracePeriodSeconds"}) {
    layers.push_back({{"spec", field}, own / field, PodLayer::Merge::replace});
  }
  for (const char* field : {"hostAliases", "initContainers", "tolerations"}) {
    layers.push_back({{"spec", field}, own / field, PodLayer::Merge::listsAppended});
  }

  layers.push_back({{"spec", "containers"}, own / "sidecars", PodLayer::Merge::listsAppended});
  return layers;
}

void addSparkRole(Workload& workload, const std::string& role, EnginePods pods, const Properties& conf) {
  const Field spec = workload.root()["spec"];
  const Field own = spec[role];
  PodRecipe recipe{.layers = sparkLayersOf(spec, role, conf),
                   .ownLabels = {{"spark-role", role}},
                   .engineContainer = sparkContainerOf(own["template"], "spark-kubernetes-" + role)};
  recipe.layers.front().fallback["spec"]["containers"].push_back({{"name", recipe.engineContainer}});
  fixField(recipe, recipe.inEngineContainer("securityContext"), own["securityContext"]);
  fixField(recipe, recipe.inEngineContainer("image"), own["image"] ? own["image"] : spec["image"]);

  addEnvOverrides(recipe, spec, role);

  if (const auto limit = memoryLimitOf(own["memoryLimit"])) pods.limits.set("memory", *limit);
  const std::string device = own["gpu"]["name"].text();
  if (const int count = own["gpu"]["quantity"].count(0, INT32_MAX).value_or(0);
      count > 0 && !device.empty()) {
    pods.requests.set(device, Quantity::whole(count));
    pods.limits.set(device, Quantity::whole(count));
  }
  if (const Property& file = conf["spark.kubernetes." + role + ".podTemplateFile"]) {
    workload.warnings.push_back(file.origin.warning(fmt::format(
        "gangline cannot see this file, so its containers are not counted; move it to spec.{}.template",
        role)));
  }
  noteFeatureSteps(workload, spec["sparkConf"], role);
  addEngineRole(workload, role, std::move(pods), std::move(recipe));
}

}  // namespace

Workload readSparkApplication(Parsed object) {
  Workload workload = beginOperated(std::move(object), Lifetime::once);
  const Field spec = workload.root()["spec"];
  checkSparkTypes(spec);
  const Properties conf = sparkConfOf(spec);
  EngineSizing sizing = sizeSpark(conf);
  workload.warnings = std::move(sizing.warnings);
  addSparkRole(workload, "driver", std::move(sizing.coordinator), conf);
  addSparkRole(workload, "executor", std::move(sizing.workers), conf);

  Gang& gang = workload.gang;
  gang.elastic = sizing.isElastic;
  gang.suspended = spec["suspend"].boolean().value_or(false);
  const std::string restarts = spec["restartPolicy"]["type"].choice({"Never", "Always", "OnFailure"});
  gang.mayRestart = !restarts.empty() && restarts != "Never";
  workload.laterBecause = "the running driver creates the executors";
  noteOwnGang(workload, spec["batchScheduler"]);
  const Field options = spec["batchSchedulerOptions"];
  workload.own.queue = StatedValue::of(options["queue"]);
  workload.own.priorityClass = StatedValue::of(options["priorityClassName"]);
  if (!isBlank(options["resources"].json())) workload.own.resources = options["resources"].origin();
  return workload;
}

Kind sparkApplicationKind() {
  Kind kind{"sparkoperator.k8s.io", "SparkApplication", alone(readSparkApplication), true};
  kind.hasEnded = [](const Json& application) {
    const std::string_view state = textAt(application, {"status", "applicationState", "state"});
    return state == "COMPLETED" || state == "FAILED";
  };
  kind.runsAgain = [](const Json& before, const Json& after) {
    const auto workOf = [](const Json& application) {
      Json spec = application.value("spec", Json());
      for (const std::string_view field : {"suspend", "timeToLiveSeconds"}) erase(spec, field);
      return spec;
    };
    return !equivalent(workOf(before), workOf(after));
  };
  return kind;
}

}  // namespace gangline
