#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capacity/simulation.hpp"

namespace gangline {

/// What the gangs so far have left.
struct Stock {
  /// By namespace and name; a queue has no namespace.
  using Charges = std::map<std::pair<std::string, std::string>, ResourceList>;

  std::optional<NodeCapacity> room;
  Charges charged = {};

  /// With what they have used of it.
  [[nodiscard]] Quota asItStands(Quota quota, const std::string& namespaceName = "") const;
};

/// Some pods of a gang, against the quotas and then the nodes.
class GangRequest {
 public:
  GangRequest(const Candidate& candidate, int Role::* count, const Stock& stock);

  [[nodiscard]] const Attempt& attempt() const { return attempt_; }
  [[nodiscard]] bool isRefused() const { return attempt_.verdict == Attempt::Verdict::doesNotFit; }
  [[nodiscard]] bool lacksQuota() const { return lacksQuota_; }
  [[nodiscard]] const std::vector<Demand>& demands() const { return demands_; }
  /// What those pods count for in a quota.
  [[nodiscard]] const ResourceList& total() const { return total_; }

  void takeFrom(Stock& stock, const std::string& holder) const;

 private:
  /// With a doubt, the gang may start all the same.
  void refuse(const std::string& shortage, const std::string& doubt = "");
  void charge(const Quota& quota, const std::string& namespaceName, const ResourceList& charges,
              const Stock& stock);
  void choose(const std::vector<const Quota*>& choice, Demand& demand, const ResourceList& charges,
              const Stock& stock);
  void placeOn(const NodeCapacity& room, const Gang& gang);

  std::vector<Demand> demands_;
  ResourceList total_;
  Attempt attempt_;
  bool isCertain_ = false;
  bool lacksQuota_ = false;
  std::string whyOtherNodes_;  ///< A queue may steer the pods to other nodes than were assumed.
  std::vector<Spot> spots_;
  Stock::Charges charged_;
};

void addOnce(std::vector<std::string>& texts, const std::string& text);

}  // namespace gangline
