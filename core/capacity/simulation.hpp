#pragma once

// Would these gangs start, one after another? All of this is pure.

#include <optional>
#include <string>
#include <vector>

#include "capacity/placement.hpp"
#include "capacity/quota.hpp"
#include "gangline/plan.hpp"

namespace gangline {

/// A gang, and what the cluster has said of it.
struct Candidate {
  /// Each role has one pod: as admission leaves it, where that is known.
  Gang gang;
  std::string scheduler = {};
  Guarantee guarantee = {};
  std::string holder = {};  ///< What the Room calls the pods of its scheduler.

  std::vector<Quota> quotas = {};  ///< Its namespace's.
  std::vector<Quota> queues = {};
  bool queuesChargeSpares = false;  ///< Even its minimum needs their quota for all its pods.
  bool usesPlaceholders = false;
  std::size_t boundPods = 0;                ///< How many pods a gang of its name already has on the nodes.
  std::vector<std::string> obstacles = {};  ///< What keeps it out, however much room there is.
  std::vector<std::string> unevaluated = {};
};

/// For some of a gang's pods.
struct Attempt {
  enum class Verdict {
    fits,
    doesNotFit,
    unknown,  ///< Nothing speaks against it, but the nodes or their pods were not seen.
  };
  struct Seat {
    std::string role;
    std::string node;
    int pods;
  };

  int pods = 0;
  Verdict verdict = Verdict::fits;
  std::vector<Seat> placement = {};
  std::vector<std::string> shortages = {};
  /// Why it may start although it does not fit. If there is nothing here, it will not.
  std::vector<std::string> doubts = {};
};

struct Fit {
  Candidate candidate;
  Attempt minimum = {};
  Attempt whole = {};
  std::vector<Gauge> gauges = {};  ///< As it found them.
  std::vector<std::string> remarks = {};
};

/// Each gang whose minimum fits takes its share of the room and of the quotas from those after it.
std::vector<Fit> tryInOrder(std::vector<Candidate> candidates, const std::optional<NodeCapacity>& room);

/// For the limits that `charges` count against.
std::vector<Gauge> gaugesOf(const std::vector<Quota>& quotas, const ResourceList& charges);

}  // namespace gangline
