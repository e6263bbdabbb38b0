#include <algorithm>

#include <fmt/core.h>

#include "engines/spark.hpp"
#include "gangline/names.hpp"
#include "kinds/readers.hpp"
#include "reconcile/marks.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/pod_patch.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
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

GangMembership inClusterMode(const Json& driver, const Kinds& kinds, const Reader& reader) {
  EngineFiles files;
  std::string fault;
  const auto read = [&] {
    try {
      files = EngineFiles::of(driver, "spark-conf-volume-driver", driver, reader);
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
  GangMembership found = membershipOf(read(), driver, kinds);
  found.setPod(0, driver);
  found.awaited = files.missing;
  found.isAwaitedAfterPod = true;
  if (!fault.empty()) found.workload.whyNoGang = "its executors cannot be sized: " + fault;
  return found;
}

/// The driver runs elsewhere, and nothing on the cluster has its configuration.
GangMembership inClientMode(const Json& executor, const OwnerChain& owners, const Kinds& kinds) {
  const std::string id(textAt(executor, FieldPath::label(sparkIdLabel)));
  const Json head = {{"apiVersion", "v1"},
                     {"kind", "Pod"},
                     {"metadata",
                      {{"name", isDnsSubdomain(id) ? id : uniqueName(id, id)},
                       {"namespace", ObjectId::of(executor).namespaceName}}}};
  GangMembership found = membershipOf(workloadOfOne(executor), head, kinds);
  if (!owners.empty()) found.owner = headOf(owners.front());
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

GangMembership readSparkRun(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                            const Reader& reader) {
  const std::string_view id = textAt(pod, FieldPath::label(sparkIdLabel));
  if (isDriverOf(pod, id)) return inClusterMode(pod, kinds, reader);
  if (owners.empty() || !isDriverOf(owners.front(), id)) return inClientMode(pod, owners, kinds);
  Json driver = unserved(owners.front());
  erase(driver, FieldPath{"spec", "nodeName"});
  GangMembership found = inClusterMode(driver, kinds, reader);
  found.role = 1;
  return found;
}

}  // namespace gangline::webhook
