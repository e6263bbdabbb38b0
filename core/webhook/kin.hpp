#pragma once

#include <functional>
#include <string>

#include "kube/client.hpp"
#include "webhook/membership.hpp"

namespace gangline::webhook {

/// The other pods that the cluster has of a pod's workload.
struct Kin {
  const Json& pod;
  const GangMembership& membership;
  const OwnerChain& owners;
  const std::string& run;
  const Client& client;

  /// Some are at work outside this run's group.
  [[nodiscard]] bool hasOutsiders() const;
  [[nodiscard]] bool hasSucceededMembers() const;

 private:
  [[nodiscard]] bool isOutsider(const Json& other) const;
  [[nodiscard]] bool isAny(std::string labels, const char* fields,
                           const std::function<bool(const Json&)>& holds) const;
};

}  // namespace gangline::webhook
