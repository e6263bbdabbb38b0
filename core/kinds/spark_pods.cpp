#include "kinds/spark_pods.hpp"

#include "manifest/tree.hpp"

namespace gangline {

void addConfLayers(std::vector<PodLayer>& layers, const Properties& conf, const std::string& start,
                   const FieldPath& map) {
  for (const auto& [key, value] : conf.under(start)) {
    layers.push_back({map / key, {"spec", "sparkConf", start + key}});
  }
}

void addConfEnvOverrides(PodRecipe& recipe, const Field& sparkConf, const std::string& role) {
  const std::string prefix = role == "driver" ? "spark.kubernetes.driverEnv." : "spark.executorEnv.";
  for (const Field& setting : sparkConf.members()) {
    if (!setting.key().starts_with(prefix)) continue;
    recipe.overrides.push_back(
        {recipe.inEngineContainer("env") / FieldPath::where("name", setting.key().substr(prefix.size())),
         setting.path()});
  }
}

void noteFeatureSteps(Workload& workload, const Field& sparkConf, const std::string& role) {
  if (const Field steps = sparkConf["spark.kubernetes." + role + ".pod.featureSteps"]) {
    workload.ownGang.hookLists.push_back(steps.path());
  }
}

std::string sparkContainerOf(const Field& podTemplate, const std::string& usual) {
  const auto containers = podTemplate["spec"]["containers"].elements();
  const bool hasUsual =
      find(podTemplate.json(), {"spec", "containers", FieldPath::where("name", usual)}) != nullptr;
  return hasUsual || containers.empty() ? usual : containers.front()["name"].requiredText();
}

}  // namespace gangline
