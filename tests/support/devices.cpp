#include "support/devices.hpp"

#include "support/checks.hpp"

namespace gangline::test {
namespace {

std::string deviceObject(const std::string& kind, const std::string& name, const Json& spec) {
  const Json object = {
      {"apiVersion", "resource.k8s.io/v1"}, {"kind", kind}, {"metadata", {{"name", name}}}, {"spec", spec}};
  return "---\n" + object.dump() + "\n";
}

}  // namespace

std::string deviceClasses() {
  const auto selecting = [](const std::string& name, const std::string& expression) {
    Json spec;
    spec["selectors"][0]["cel"]["expression"] = expression;
    return deviceObject("DeviceClass", name, spec);
  };
  return selecting("gpu", "device.driver == 'gpu.example.org'") +
         selecting(
             "large",
             R"(device.driver == "gpu.example.org" && device.capacity["gpu.example.org"].memory.compareTo(quantity("80Gi")) >= 0)");
}

std::string resourceSlice(const std::string& node, const std::vector<int>& sizes, const std::string& more) {
  Json spec = {{"driver", "gpu.example.org"},
               {"nodeName", node},
               {"pool", {{"name", node}, {"generation", 1}, {"resourceSliceCount", 1}}}};
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    Json device = {{"name", "d" + std::to_string(index)}};
    device["attributes"]["model"]["string"] = "m" + std::to_string(sizes[index]);
    device["capacity"]["memory"]["value"] = std::to_string(sizes[index]) + "Gi";
    device.merge_patch(yaml(more));
    spec["devices"].push_back(std::move(device));
  }
  return deviceObject("ResourceSlice", node, spec);
}

std::string claimTemplate(const std::string& name, const std::string& exactly) {
  return deviceObject("ResourceClaimTemplate", name,
                      yaml("spec: {devices: {requests: [{name: r, exactly: {" + exactly + "}}]}}"));
}

std::string claiming(const std::string& claimTemplate) {
  return "resourceClaims: [{name: devices, resourceClaimTemplateName: " + claimTemplate + "}]";
}

}  // namespace gangline::test
