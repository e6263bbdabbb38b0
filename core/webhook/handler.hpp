#pragma once

#include <optional>

#include "webhook/review.hpp"
#include "webhook/serve_context.hpp"

namespace gangline::webhook {

/// Answers reviews: at once where it can, and otherwise from a thread that may wait for the cluster.
///
/// It creates no object, since the API server may yet refuse the pod. A pod whose gang lacks something gets a
/// scheduling gate, which the controller lifts once it has made that.
class Handler {
 public:
  static constexpr std::size_t mostLookups = 64;

  explicit Handler(ServeContext& context);

  web::Outcome answer(const web::Request& request, web::Respond respond);

  /// Waits for the lookups under way. No review may come after it.
  void finish() { lookups_.reset(); }

 private:
  struct Call;

  [[nodiscard]] std::optional<AdmissionResponse> fromMemory(const AdmissionRequest& review) const;
  [[nodiscard]] AdmissionResponse fromCluster(Call& call);
  [[nodiscard]] AdmissionResponse admitPod(Call& call, const Lookups& lookups);
  /// Whether the gang's objects are there as planned. Throws Error if another object has the name of one.
  [[nodiscard]] bool isGangReady(const PodPlan& podPlan, const Lookups& lookups) const;
  /// Keeps the pod's patch for its siblings.
  void remember(const Json& pod, const PodPlan& podPlan, bool isGated);
  [[nodiscard]] AdmissionResponse failure(const std::exception& error) const;
  [[nodiscard]] web::Response finishCall(Call& call, const AdmissionResponse& answer, bool isLate = false);

  ServeContext& context_;
  std::optional<WorkQueue> lookups_;
};

}  // namespace gangline::webhook
