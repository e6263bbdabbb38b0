#pragma once

#include <optional>
#include <string>

namespace gangline {

/// What a user said about a role whose pods each run `slots` tasks.
struct ParallelismRequest {
  std::optional<int> replicas;
  std::optional<int> parallelism;  ///< Zero counts as not given.
  int slots = 1;
  bool deriveFromReplicas = true;
};

struct ParallelismCounts {
  enum class Verdict {
    fine,
    overruled,    ///< The replicas won over a different parallelism.
    tooFewSlots,  ///< The parallelism is kept, and the replicas cannot run it.
  };

  int replicas;
  long long parallelism;
  int standby = 0;
  Verdict verdict = Verdict::fine;
  std::string arithmetic = {};

  /// The error message for the parallelism field when the verdict is `tooFewSlots`.
  [[nodiscard]] std::string whyTooFewSlots(int slots) const;
};

ParallelismCounts resolveParallelism(const ParallelismRequest& request);

}  // namespace gangline
