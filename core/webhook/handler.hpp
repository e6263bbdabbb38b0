#pragma once

#include <optional>

#include "webhook/office.hpp"
#include "webhook/review.hpp"

namespace gangline::webhook {

/// Answers reviews: at once where it can, and otherwise from a thread that may wait for the cluster.
class Handler {
 public:
  static constexpr std::size_t mostLookups = 64;

  explicit Handler(Office& office);

  web::Outcome answer(const web::Request& request, web::Respond respond);

  /// Waits for the lookups under way. No review may come after it.
  void finish() { lookups_.reset(); }

 private:
  struct Hearing;

  [[nodiscard]] std::optional<AdmissionResponse> fromMemory(const AdmissionRequest& review) const;
  [[nodiscard]] AdmissionResponse fromCluster(Hearing& hearing);
  [[nodiscard]] AdmissionResponse admitPod(Hearing& hearing, const ClusterContext& cluster);
  [[nodiscard]] AdmissionResponse failing(const std::exception& error) const;
  [[nodiscard]] web::Response conclude(Hearing& hearing, const AdmissionResponse& answer,
                                       bool isLate = false);

  Office& office_;
  std::optional<WorkQueue> lookups_;
};

}  // namespace gangline::webhook
