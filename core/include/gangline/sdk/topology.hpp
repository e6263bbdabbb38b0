#pragma once

// For a scheduler that lists the feature `topology`.
// sdk.hpp leaves this out, so that its names cannot clash with those of a plugin that does not want them.

#include <algorithm>
#include <string>
#include <vector>

#include "gangline/sdk/steps.hpp"

namespace gangline::sdk {

/// The constraints that a plugin is to write: those that its scheduler can express, and that the workload
/// does not have in the scheduler's own keys already.
class TopologyPlan {
 public:
  using Constraint = Gang::TopologyConstraint;
  /// Why the scheduler cannot express the constraint beside those that `soFar` has. Empty if it can.
  using WhyNot = std::string (*)(const Context&, const Constraint&, const TopologyPlan& soFar);

  /// Throws Refusal for a requirement that cannot be expressed.
  TopologyPlan(const Context& context, WhyNot whyNot) {
    for (const Constraint& one : context.gang.topology) {
      if (one.isInOwnKeys) continue;
      const std::string reason = whyNot(context, one, *this);
      if (reason.empty()) {
        constraints_.push_back(one);
      } else if (one.isRequired) {
        throw Refusal(("cannot require the topology " + textOf(one)).append(": ").append(reason));
      } else {
        warnings_.push_back(("cannot prefer the topology " + textOf(one)).append(": ").append(reason));
      }
    }
  }

  /// Warns of the preferences that were left out. Call it once, from `check`.
  void warn(const Context& context) const {
    for (const std::string& warning : warnings_) context.warn(warning);
  }

  [[nodiscard]] const std::vector<Constraint>& all() const { return constraints_; }

  /// Those of a role, or with "" of the whole gang.
  [[nodiscard]] std::vector<Constraint> of(const std::string& role) const {
    std::vector<Constraint> found = constraints_;
    std::erase_if(found, [&](const Constraint& one) { return one.role != role; });
    return found;
  }

  [[nodiscard]] bool hasAnyForRoles() const { return of("").size() < constraints_.size(); }

 private:
  static std::string textOf(const Constraint& one) {
    if (one.role.empty()) return one.nodeLabel;
    return one.role + (one.sliceSize > 0 ? "/" + std::to_string(one.sliceSize) : "") + "=" + one.nodeLabel;
  }

  std::vector<Constraint> constraints_;
  std::vector<std::string> warnings_;
};

/// Calls `visit` with the index of each slice of the role, and an editor for its pods. The gang must have
/// `separatePods`.
inline void forEachSlice(const Role& role, int sliceSize, const Editor& pods, const auto& visit) {
  for (int first = 0; first < role.replicas; first += sliceSize) {
    visit(first / sliceSize, pods.only(first, std::min(sliceSize, role.replicas - first)));
  }
}

}  // namespace gangline::sdk
