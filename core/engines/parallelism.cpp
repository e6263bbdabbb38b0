#include "engines/parallelism.hpp"

#include <fmt/core.h>

namespace gangline {

std::string ParallelismCounts::whyTooFewSlots(int slots) const {
  return fmt::format("{} is above replicas {} x slots {}; lower it, or raise either of those", parallelism,
                     replicas, slots);
}

ParallelismCounts resolveParallelism(const ParallelismRequest& request) {
  using Verdict = ParallelismCounts::Verdict;
  const int wanted = request.parallelism.value_or(0);
  const int needed = (wanted + request.slots - 1) / request.slots;
  const auto division = fmt::format("ceil(parallelism {} / slots {}) = {}", wanted, request.slots, needed);
  if (wanted > 0 && !request.replicas) {
    return {.replicas = needed, .parallelism = wanted, .arithmetic = division};
  }

  const int replicas = request.replicas.value_or(1);
  const std::string given =
      request.replicas ? fmt::format("replicas is {}", replicas) : "replicas defaults to 1";
  const long long capacity = static_cast<long long>(replicas) * request.slots;
  if (wanted <= 0 || request.deriveFromReplicas) {
    return {replicas, capacity, 0, wanted > 0 && wanted != capacity ? Verdict::overruled : Verdict::fine,
            given};
  }
  if (needed > replicas) return {replicas, wanted, 0, Verdict::tooFewSlots, division};
  return {replicas, wanted, replicas - needed, Verdict::fine, fmt::format("{}; {} needed", given, division)};
}

}  // namespace gangline
