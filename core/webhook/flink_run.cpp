#include <algorithm>

#include "kinds/readers.hpp"
#include "manifest/files.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "webhook/engine_runs.hpp"
#include "webhook/stated_workers.hpp"

namespace gangline::webhook {
namespace {

/// Before Flink 1.19 the configuration only looks like YAML: each line is a key, and a value that runs to the
/// end.
Json readLegacyFlinkConfiguration(std::string_view text) {
  Json conf = Json::object();
  for (const std::string_view line : split(text, '\n')) {
    const auto colon = line.find(": ");
    if (colon == npos || line.starts_with('#')) continue;
    member(conf, trim(line.substr(0, colon))) = trim(line.substr(colon + 2));
  }
  return conf;
}

Json flinkDeploymentSpec(const EngineFiles& files, const Json& deployment) {
  const Origin origin;
  const std::string text(textAt(files.configuration, {"config.yaml"}));
  Json spec = {
      {"flinkConfiguration",
       text.empty() ? readLegacyFlinkConfiguration(textAt(files.configuration, {"flink-conf.yaml"}))
                    : parseConfigMapValue(files.name, text)},
      {"podTemplate", Json::object()},
      {"jobManager",
       {{"replicas",
         std::max(Field(deployment, origin)["spec"]["replicas"].count(0, limits::replicas).value_or(1), 1)}}},
      {"taskManager", {{"podTemplate", files.workerTemplate}}}};
  const Json& command = listAt(deployment, {"spec", "template", "spec", "containers",
                                            FieldPath::where("name", "flink-main-container"), "args"});
  if (command.dump().find("kubernetes-session") == npos) spec["job"] = Json::object();
  return spec;
}

}  // namespace

GangMembership readFlinkRun(const Json& pod, const OwnerChain& owners, const Kinds& kinds,
                            const Reader& reader) {
  const Json& deployment = *deploymentAmong(owners);
  const Origin origin;
  const Json& manager = Field(deployment, origin)["spec"]["template"].json();
  const EngineFiles files = EngineFiles::of(manager, "flink-config-volume", deployment, reader);
  Workload read = readFlinkDeployment(files.asManifest(deployment, flinkDeploymentSpec(files, deployment)));
  // The warnings would be about settings that are unknown yet, or that the annotations replace.
  if (!files.missing.empty() || StatedWorkers::on(manager).isWhole()) read.warnings.clear();
  if (!read.whyNoGang.empty()) {
    read.whyNoGang =
        "nothing tells how many TaskManagers it needs; give it the annotation gangline.dev/workers";
  }

  GangMembership found = membershipOf(std::move(read), deployment, kinds);
  found.setPod(0, manager);
  found.role = textAt(pod, FieldPath::label("component")) == "taskmanager" ? 1 : 0;
  found.awaited = files.missing;
  found.workload.laterBecause = "the running JobManager creates the TaskManagers";
  return found;
}

}  // namespace gangline::webhook
