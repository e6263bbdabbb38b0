#pragma once

#include <vector>

#include "submit/precedent.hpp"
#include "submit/preflight.hpp"

namespace gangline {

class Applier;

/// One gang on its way to the cluster.
class GangSubmission {
 public:
  /// Finds what is there, checks and sizes what is not, and changes nothing. Throws Error.
  GangSubmission(const InputGang& gang, const Checks& checks, bool skipChecks);

  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }
  [[nodiscard]] bool hasPrecedent() const { return !precedent_.observed.objects.empty(); }
  /// It is on the cluster, or after a failure may be.
  [[nodiscard]] bool mayStand() const { return precedent_.hasStarted || isLeft_; }

  /// Makes it whole, or takes back this run and throws.
  Submitted run();

 private:
  void replan();
  void check();
  [[nodiscard]] bool hasCreationsLeft() const;
  void accountForLostPods();
  void warnOfStrays();
  /// Empty if nothing is left; otherwise why something may be.
  [[nodiscard]] std::string rollBack(const Applier& applier) const;

  const InputGang* gang_;
  const Checks* checks_;
  Stamp stamp_;
  Precedent precedent_;
  PlanContext context_;
  Plan plan_;
  Wanted wanted_;
  std::vector<Diagnostic> warnings_;
  bool isLeft_ = false;
};

}  // namespace gangline
