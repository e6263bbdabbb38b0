#include <algorithm>

#include <fmt/core.h>

#include "admission/engine_runs.hpp"
#include "admission/marks.hpp"
#include "admission/stated_workers.hpp"
#include "engines/spark.hpp"
#include "gangline/names.hpp"
#include "kinds/readers.hpp"
#include "launch/live.hpp"

namespace gangline::admission {
namespace {

bool isDriverOf(const Json& pod, std::string_view application) {
  return isPod(pod) && textAt(pod, FieldPath::label("spark-role")) == "driver" &&
         textAt(pod, FieldPath::label(sparkIdLabel)) == application;
}

Json sparkApplicationSpec(const EngineFiles& files) {
  Json conf = readJavaProperties(textAt(files.configuration, {"spark.properties"}));
  const auto isSet = [&](const char* key) { return !textAt(conf, {key}).empty(); };
  const bool isDynamic = Property{conf.value("spark.dynamicAllocation.enabled", "false")}.flag() == true;
  if (!isDynamic && !isSet("spark.executor.instances")) conf["spark.executor.instances"] = "2";
  for (const char* role : {"driver", "executor"}) {
    conf.erase(fmt::format("spark.kubernetes.{}.podTemplateFile", role));
  }

  Json executor = {{"template", files.workerTemplate}};
  // Without a name for it, Spark takes the first container for its own.
  if (Json* containers = find(executor, {"template", "spec", "containers"});
      containers != nullptr && containers->is_array()) {
    const std::string_view name = textAt(conf, {"spark.kubernetes.executor.podTemplateContainerName"});
    std::ranges::stable_partition(containers->get_ref<Json::array_t&>(),
                                  [&](const Json& container) { return textAt(container, {"name"}) == name; });
    if (Json* first = containers->empty() ? nullptr : reach(containers->front(), {"name"})) {
      *first = "spark-kubernetes-executor";
    }
  }
  const std::string_view language = textAt(conf, {"spark.kubernetes.resource.type"});
  Json spec = {{"mode", "cluster"}, {"dynamicAllocation", {{"enabled", isDynamic}}}, {"executor", executor}};
  if (language == "python" || language == "r") spec["type"] = language == "r" ? "R" : "Python";
  spec["sparkConf"] = std::move(conf);
  return spec;
}

Affiliation inClusterMode(const Json& driver, const Kinds& kinds, const Fetch& fetch) {
  EngineFiles files;
  std::string fault;
  const auto read = [&] {
    try {
      files = EngineFiles::of(driver, "spark-conf-volume-driver", driver, fetch);
      if (files.name.empty()) fault = "the driver mounts no configuration";
      if (fault.empty() && files.missing.empty()) {
        return readSparkApplication(files.asManifest(driver, sparkApplicationSpec(files)));
      }
    } catch (const Error& error) {
      // By now the driver is on the cluster, and a refusal would only strand it.
      if (error.cause() != Error::Cause::input) throw;
      fault = error.what();
    }
    return readSparkApplication(files.asManifest(driver, {{"executor", {{"instances", 0}}}}));
  };
  Affiliation found = affiliationOf(read(), driver, kinds);
  found.setPod(0, driver);
  found.awaited = files.missing;
  found.isAwaitedAfterPod = true;
  if (!fault.empty()) found.workload.whyNoGang = "its executors cannot be sized: " + fault;
  return found;
}

/// The driver runs elsewhere, and nothing on the cluster has its configuration.
Affiliation inClientMode(const Json& executor, const Lineage& lineage, const Kinds& kinds) {
  const std::string id(textAt(executor, FieldPath::label(sparkIdLabel)));
  const Json head = {{"apiVersion", "v1"},
                     {"kind", "Pod"},
                     {"metadata",
                      {{"name", isDnsSubdomain(id) ? id : uniqueName(id, id)},
                       {"namespace", ObjectId::of(executor).namespaceName}}}};
  Affiliation found = affiliationOf(workloadOfOne(executor), head, kinds);
  if (!lineage.empty()) found.owner = headOf(lineage.front().object);
  countOwnerlessPods(found, StatedWorkers::on(executor).count, "Spark runs in client mode");

  Role& role = found.workload.gang.roles.front();
  Properties conf;
  conf.set("spark.submit.deployMode", {"client"});
  conf.set("spark.executor.instances", {std::to_string(role.replicas)});
  role.name = "executor";
  role.later = sizeSpark(conf).workers.later;
  found.workload.laterBecause = "Spark creates its executors in batches";
  return found;
}

}  // namespace

Affiliation readSparkRun(const Json& pod, const Lineage& lineage, const Kinds& kinds, const Fetch& fetch) {
  const std::string_view id = textAt(pod, FieldPath::label(sparkIdLabel));
  if (isDriverOf(pod, id)) return inClusterMode(pod, kinds, fetch);
  if (lineage.empty() || !isDriverOf(lineage.front().object, id)) return inClientMode(pod, lineage, kinds);
  Json driver = unserved(lineage.front().object);
  erase(driver, FieldPath{"spec", "nodeName"});
  Affiliation found = inClusterMode(driver, kinds, fetch);
  found.role = 1;
  return found;
}

}  // namespace gangline::admission
