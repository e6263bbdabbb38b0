#pragma once

#include <optional>

#include "webhook/review.hpp"
#include "webhook/serve_context.hpp"

namespace gangline::webhook {

/// Answers reviews: at once where it can, and otherwise from a thread that may wait for the cluster.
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
  /// Creates or resizes what must exist before the pod is stored, and remembers the patch for its siblings.
  void prepareGang(const Json& pod, const PodPlan& podPlan, const Lookups& lookups);
  [[nodiscard]] AdmissionResponse failure(const std::exception& error) const;
  [[nodiscard]] web::Response finishCall(Call& call, const AdmissionResponse& answer, bool isLate = false);

  ServeContext& context_;
  std::optional<WorkQueue> lookups_;
};

}  // namespace gangline::webhook
