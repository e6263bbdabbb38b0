#include "support/shapes.hpp"

#include <algorithm>
#include <filesystem>

#include "manifest/text.hpp"

namespace gangline::test {
namespace {

std::string amountsIn(const Json& map) {
  ResourceList resources;
  for (const auto& entry : map.items()) {
    resources.set(entry.key(), Quantity::parse(entry.value().get<std::string>()).value_or(Quantity()));
  }
  return amountsOf(resources);
}

}  // namespace

std::string amountsOf(const ResourceList& resources) {
  constexpr std::int64_t mebibyte = std::int64_t{1} << 20U;
  const std::int64_t bytes = resources.get("memory").roundedUp();
  Words parts = {resources.get("cpu").toString(),
                 bytes % mebibyte == 0 ? std::to_string(bytes / mebibyte) + "Mi" : std::to_string(bytes)};
  for (const auto& [name, amount] : resources.amounts()) {
    if (name != "cpu" && name != "memory") parts.push_back(amount.toString() + " " + name);
  }
  return "(" + join(parts) + ")";
}

std::string shapeOf(const std::string& manifest, const Words& flags) {
  const Json plan = explain(manifest, under("volcano") + flags);
  Words roles;
  for (const Json& role : plan["roles"]) {
    const std::string some =
        role["minAvailable"] == role["replicas"] ? "" : at(role, "/minAvailable") + " of ";
    roles.push_back(some + at(role, "/replicas") + " x " + amountsIn(role["requests"]));
  }
  return join(roles, " + ") + " = " + amountsIn(plan["total"]) + ", " + at(plan, "/minMember") + " first";
}

std::string custom(const std::string& apiVersion, const std::string& kind, const std::string& spec,
                   const std::string& metadata) {
  return "---\napiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: w, namespace: ml, " +
         metadata + "}\nspec: {" + spec + "}\n";
}

std::string templateOf(const std::string& cpu, const std::string& memory) {
  return "{spec: {containers: [{name: main, image: i, resources: {requests: {cpu: " + cpu +
         ", memory: " + memory + "}}}]}}";
}

std::string example(const std::string& name) {
  return "---\n" + replaced(readFile(sourcePath("examples/kinds/" + name + ".yaml")), "namespace: default",
                            "namespace: ml");
}

Words operatorExamples() {
  return {"flink-standalone", "jobset",      "kubeflow-mpi", "kubeflow-pytorch", "kubeflow-tensorflow",
          "leaderworkerset",  "ray-cluster", "ray-job",      "ray-service",      "spark"};
}

Words portableExamples() {
  Words names = exampleNames();
  std::erase_if(names, [](const std::string& name) { return name == "trainjob" || name == "volcano-job"; });
  return names;
}

Words exampleNames() {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("examples/kinds"))) {
    names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace gangline::test
