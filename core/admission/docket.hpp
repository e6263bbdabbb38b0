#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

#include "admission/marks.hpp"
#include "admission/treatment.hpp"
#include "pipeline/toolbox.hpp"

namespace gangline::admission {

/// Equal for the pods of one family that a plan cannot tell apart; empty for a pod on its own.
std::string docketKeyOf(const Json& pod, const Toolbox& toolbox);

/// The treatments of gangs whose objects are known to be in place, so that their further pods need neither
/// the cluster nor a plugin. For any thread.
class Docket {
 public:
  /// nullptr if there is none.
  [[nodiscard]] std::shared_ptr<const Treatment> find(const std::string& key, const Json& pod) const;

  /// `digest` stands for all that the gang was planned from.
  void add(const std::string& key, Treatment treatment, const GroupKey& group, const std::string& digest);

  /// Drops the group's treatments, but for those of this digest.
  void forget(const GroupKey& group, const std::string& keptDigest = "");

 private:
  using Treatments = std::multimap<std::string, std::shared_ptr<const Treatment>>;
  struct Filing {
    std::string digest;
    Treatments::iterator treatment;
  };

  mutable std::shared_mutex mutex_;
  Treatments treatments_;
  std::multimap<GroupKey, Filing> filings_;
};

}  // namespace gangline::admission
