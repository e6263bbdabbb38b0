#pragma once

#include <string>
#include <vector>

#include "reconcile/cluster_context.hpp"
#include "reconcile/diff.hpp"

namespace gangline {

/// Acts on the comparison until it has nothing more to say.
class Applier {
 public:
  /// `gang` is for progress, and `note` for each deletion.
  Applier(ClusterContext cluster, Observed observed, std::string gang, std::string note = "");

  /// Throws at the first failure, once the requests under way have ended.
  void reach(const Wanted& wanted);

  /// From now on, removing an object that has changed since it was observed is a conflict.
  void spareChanged() { sparesChanged_ = true; }

  /// Up to date even after a failure, but for what is in doubt.
  [[nodiscard]] const Observed& observed() const { return observed_; }
  /// Objects whose create failed in a way that does not say whether they exist.
  [[nodiscard]] const std::vector<DesiredObject>& inDoubt() const { return inDoubt_; }
  /// The server may yet be working on one of those.
  [[nodiscard]] bool hasUnanswered() const { return hasUnanswered_; }
  [[nodiscard]] bool hasChangedAnything() const { return hasChanged_; }

 private:
  void noteDoubt(const DesiredObject& part, const std::exception_ptr& failure);
  void carryOut(const std::vector<Action>& actions);
  /// The object afterwards; empty if it is gone.
  [[nodiscard]] std::optional<Json> perform(const Action& action);
  [[nodiscard]] std::optional<Json> pretend(const Action& action) const;
  void account(const Action& action, std::optional<Json> result);

  ClusterContext cluster_;
  Observed observed_;
  std::string gang_;
  std::string note_;
  bool sparesChanged_ = false;
  bool hasChanged_ = false;
  bool hasUnanswered_ = false;
  std::vector<DesiredObject> inDoubt_;

  std::set<ObjectId> vacated_;
  MissingRights missingRights_;
};

/// A plan puts every object in the gang's namespace, and only the cluster knows which kinds have none.
void dropNeedlessNamespaces(Wanted& wanted, const Client& client);

/// False if it is still there at the deadline.
bool awaitGone(const Client& client, const Json& object, Deadline deadline);

}  // namespace gangline
