#pragma once

#include <optional>

#include "admission/office.hpp"
#include "admission/review.hpp"

namespace gangline::admission {

/// Answers reviews: at once where it can, and otherwise from a thread that may wait for the cluster.
class Reviewer {
 public:
  static constexpr std::size_t mostLookups = 64;

  explicit Reviewer(Office& office);

  web::Outcome answer(const web::Request& request, web::Respond respond);

  /// Waits for the lookups under way. No review may come after it.
  void finish() { lookups_.reset(); }

 private:
  struct Hearing;

  [[nodiscard]] std::optional<Verdict> fromMemory(const Review& review) const;
  [[nodiscard]] Verdict fromCluster(Hearing& hearing);
  [[nodiscard]] Verdict admitPod(Hearing& hearing, const Site& site);
  [[nodiscard]] Verdict failing(const std::exception& error) const;
  [[nodiscard]] web::Response conclude(Hearing& hearing, const Verdict& verdict, bool isLate = false);

  Office& office_;
  std::optional<WorkQueue> lookups_;
};

}  // namespace gangline::admission
