#pragma once

#include <string>
#include <vector>

#include "gangline/source.hpp"
#include "pipeline/planner.hpp"
#include "reconcile/client_factory.hpp"

namespace gangline {

struct InputGang {
  PlanRequest request;
  Plan draft;              ///< The plan as made without the cluster.
  bool isForPool = false;  ///< Then the launch ends before the pods, which are the pool's to create.

  [[nodiscard]] const Workload& workload() const { return request.intake.workload; }
  /// The origin of the gang as a whole, even where that is several pods.
  [[nodiscard]] Origin origin() const;
};

/// What the input asks to have on the cluster.
struct Input {
  std::vector<InputGang> gangs;
  std::vector<Parsed> others;
  std::vector<Diagnostic> warnings;  ///< Besides those of the plans.
};

/// Takes only what the factory's selector matches. Every object gets a name and a namespace.
Input readInputGangs(std::vector<Source> sources, const ClientFactory& factory);

/// Does `work`. An Error from it gets the file and the name of the object that the work was for.
void onBehalfOf(const Origin& origin, const std::function<void()>& work);

}  // namespace gangline
