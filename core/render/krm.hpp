#pragma once

#include "gangline/source.hpp"
#include "settings/settings.hpp"

namespace gangline {

/// The settings in a ResourceList's `functionConfig`. Throws if the input is anything else.
FunctionConfig readFunctionConfig(Source input);

bool isResourceList(const Json& object);

/// Removes the annotations by which kustomize knows its own objects. If a new object inherited them,
/// kustomize would mistake it for the object that it was made from.
void dropBookkeeping(Json& object);

}  // namespace gangline
