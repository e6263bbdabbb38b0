#pragma once

namespace gangline {

/// In the order of creation. Removal goes the other way.
enum class Stage {
  record,  ///< An Application's, which owns all the rest.
  before,
  workload,  ///< Or the pods. Where there is no record, these own the rest.
  spares,    ///< Pods in further groups, which must not take the queue's room ahead of their gang.
  after,
};

constexpr bool isWorkloadStage(Stage stage) { return stage == Stage::workload || stage == Stage::spares; }

}  // namespace gangline
