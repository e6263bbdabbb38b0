#include "gang/topology.hpp"

#include "manifest/limits.hpp"
#include "manifest/text.hpp"

namespace gangline {

Json toJson(const Topology& topology) {
  Json constraints = Json::array();
  for (const TopologyConstraint& one : topology.constraints) {
    Json& entry = constraints.emplace_back(Json{{"nodeLabel", one.nodeLabel}, {"required", one.isRequired}});
    if (!one.role.empty()) entry["role"] = one.role;
    if (one.sliceSize > 0) entry["sliceSize"] = one.sliceSize;
    if (!one.sliceLabel.empty()) entry["sliceLabel"] = one.sliceLabel;
    if (one.isInOwnKeys) entry["inOwnKeys"] = true;
  }
  return {{"name", topology.name}, {"constraints", std::move(constraints)}};
}

Topology readTopology(const Field& field) {
  Topology topology{field["name"].text()};
  for (const Field& entry : field["constraints"].elements()) {
    topology.constraints.push_back({.nodeLabel = entry["nodeLabel"].requiredText(),
                                    .isRequired = entry["required"].boolean().value_or(true),
                                    .role = entry["role"].text(),
                                    .sliceSize = entry["sliceSize"].count(0, limits::replicas).value_or(0),
                                    .sliceLabel = entry["sliceLabel"].text(),
                                    .isInOwnKeys = entry["inOwnKeys"].boolean().value_or(false)});
  }
  return topology;
}

std::string toString(const std::vector<TopologyConstraint>& constraints, bool areRequired) {
  std::vector<std::string> entries;
  for (const TopologyConstraint& one : constraints) {
    if (one.isRequired == areRequired) entries.push_back(one.toString());
  }
  return join(entries, ",");
}

}  // namespace gangline
