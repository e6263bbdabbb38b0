#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gang/step.hpp"
#include "kinds/workload.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// A workload while templates and steps change it, with a ledger of who wrote what.
class Draft {
 public:
  struct Added {
    std::string by;
    Json object;
  };

  explicit Draft(Workload& workload) : workload_(workload) { ledger_.reserve(16); }

  void merge(const PodTemplate& podTemplate);

  /// Runs the step and applies its contribution. Returns the contribution, because the draft does not keep
  /// the scheduler's guarantee and queue.
  Contribution run(const Step& step);

  /// The newest string written to any of `fields`, or nothing.
  [[nodiscard]] std::optional<std::string> lastWritten(const std::vector<FieldPath>& fields) const;

  /// The name of the step that changed `field`, a path in the written objects.
  [[nodiscard]] std::string authorOf(const FieldPath& field) const;

  /// Whether a changed field of the written objects may be one part of a move between a recipe's layers.
  [[nodiscard]] bool isTied(const FieldPath& field) const;

  /// Throws if a template or step has changed a label by which the workload finds its pods.
  void checkSelector() const;

  /// Warns if a template or step has set a field that the operator will overwrite.
  void warnOfIdleChanges();

  [[nodiscard]] std::vector<StepReport> reports() const;
  std::vector<Added>& before() { return before_; }
  std::vector<Added>& after() { return after_; }

 private:
  struct Entry {
    std::size_t step;  ///< In `reports()`.
    Edit edit;         ///< If the step edited this field in several of a role's pods, the first edit.
    bool perPod = false;
    bool replaced = false;
  };

  struct Ran {
    StepReport report;
    bool isTemplate;
  };

  void apply(Edit edit);
  void note(Edit edit);
  void resize(const Origin& blamed);
  void reportOverwrites();

  Workload& workload_;
  std::vector<Ran> steps_;
  std::vector<Entry> ledger_;
  std::vector<Added> before_;
  std::vector<Added> after_;
};

}  // namespace gangline
