#pragma once

// What Spark itself does to a role's pods, whichever operator runs it.

#include <string>
#include <vector>

#include "engines/properties.hpp"
#include "kinds/workload.hpp"

namespace gangline {

/// Adds a layer for each key of `sparkConf` that starts with `start`, whose rest is a key of the pod's `map`.
void addConfLayers(std::vector<PodLayer>& layers, const Properties& conf, const std::string& start,
                   const FieldPath& map);

/// Spark adds the variables of `sparkConf` after the template's `env`, and the last of a name wins.
void addConfEnvOverrides(PodRecipe& recipe, const Field& sparkConf, const std::string& role);

void noteFeatureSteps(Workload& workload, const Field& sparkConf, const std::string& role);

/// Spark's container is the one of that name, or else the template's first.
std::string sparkContainerOf(const Field& podTemplate, const std::string& usual);

}  // namespace gangline
