#pragma once

#include <functional>

#include "kinds/workload.hpp"

namespace gangline {

/// A part of a gang that has labels and annotations: the workload object, or a pod.
struct Holder {
  Json& value;
  Origin origin;
  std::optional<std::size_t> role;  ///< Empty for the workload object.
  std::size_t pod = 0;

  [[nodiscard]] Field root() const { return {value, origin}; }
};

inline void forEachHolder(Workload& workload, const std::function<void(const Holder&)>& visit) {
  visit({workload.gang.workload, workload.origin().at(workload.workloadPath.value_or(FieldPath())),
         std::nullopt});
  for (std::size_t role = 0; role < workload.gang.roles.size(); ++role) {
    auto& pods = workload.gang.roles[role].pods;
    for (std::size_t pod = 0; pod < pods.size(); ++pod) {
      visit({pods[pod], workload.podOrigin(role, pod), role, pod});
    }
  }
}

}  // namespace gangline
