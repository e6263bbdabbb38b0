#pragma once

#include <optional>
#include <vector>

#include "submit/preflight.hpp"

namespace gangline {

/// Each role's probe after a dry run, where one could be made. Throws if the cluster would refuse the pods.
std::vector<std::optional<Json>> admitProbes(const InputGang& gang, const Checks& checks, Remarks& remarks);

std::vector<std::optional<PodSize>> sizesOf(const std::vector<std::optional<Json>>& probes,
                                            const Origin& origin);

/// The sizes of the admitted probes.
std::vector<std::optional<PodSize>> measureRoles(const InputGang& gang, const Checks& checks,
                                                 Remarks& remarks);

}  // namespace gangline
