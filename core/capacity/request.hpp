#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capacity/simulation.hpp"

namespace gangline {

/// The nodes and the quotas, on the assumption that the earlier gangs have been placed.
struct AssumedState {
  /// By the quota's namespace and name. A queue has no namespace.
  using Charges = std::map<std::pair<std::string, std::string>, ResourceList>;

  std::optional<NodeCapacity> capacity;
  Charges charged = {};
  std::set<std::string> victims = {};

  /// The quota with the earlier gangs' charges, and without what they preempt.
  [[nodiscard]] Quota withCharges(const Quota& quota, const std::string& namespaceName = "") const;
};

/// Checks `count` pods of each role, for so many replicas of the gang, against the quotas, and then against
/// the nodes.
class GangRequest {
 public:
  GangRequest(const Candidate& candidate, int Role::* count, const AssumedState& assumed, int replicas = 1);

  [[nodiscard]] const Attempt& attempt() const { return attempt_; }
  [[nodiscard]] bool isRefused() const { return attempt_.verdict == Attempt::Verdict::doesNotFit; }
  [[nodiscard]] bool lacksQuota() const { return lacksQuota_; }
  [[nodiscard]] const std::vector<Demand>& demands() const { return demands_; }
  /// What the pods are charged in a quota.
  [[nodiscard]] const ResourceList& total() const { return total_; }

  /// Charges the pods to their quotas and nodes, so that later gangs see them.
  void assumeIn(AssumedState& assumed, const std::string& holder) const;

 private:
  /// `doubt` says why the gang may start all the same. Without one, the refusal is certain.
  void refuse(const std::string& shortage, const std::string& doubt = "");
  void charge(const Quota& quota, const std::string& namespaceName, const ResourceList& charges,
              const AssumedState& assumed);
  void choose(const std::vector<const Quota*>& choice, Demand& demand, const ResourceList& charges,
              const AssumedState& assumed);
  void placeOn(const NodeCapacity& capacity, const Candidate& candidate);
  void settleVerdict(const Candidate& candidate, const AssumedState& assumed);

  std::vector<Demand> demands_;
  ResourceList total_;
  Attempt attempt_;
  bool isCertain_ = false;
  bool lacksQuota_ = false;
  std::string whyOtherNodes_;  ///< A queue may steer the pods to other nodes than were assumed.
  std::vector<Assignment> assignments_;
  AssumedState::Charges charged_;
};

void addOnce(std::vector<std::string>& texts, const std::string& text);

}  // namespace gangline
