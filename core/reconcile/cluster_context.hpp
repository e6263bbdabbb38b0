#pragma once

#include <mutex>
#include <set>
#include <string>

#include "gangline/launcher.hpp"
#include "kube/client.hpp"
#include "pipeline/planner_config.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {

/// Tells the Listener, from any thread.
class Reporter {
 public:
  explicit Reporter(Listener listener) : listener_(std::move(listener)) {}

  void change(const Change& change) { tell(listener_.onChange, change); }
  void warn(const Diagnostic& warning) { tell(listener_.onWarning, warning); }
  void progress(const Progress& progress) { tell(listener_.onProgress, progress); }

  /// For further callbacks, which are then called one at a time with the Listener's.
  template <typename News>
  void tell(const std::function<void(const News&)>& hear, const News& news) {
    const std::scoped_lock lock(mutex_);
    if (hear) hear(news);
  }

 private:
  Listener listener_;
  std::mutex mutex_;
};

/// The rights for want of which something optional was left out. For any thread.
class MissingRights {
 public:
  /// False if RBAC forbade it.
  bool attempt(const std::function<void()>& work);
  void add(const ApiError& denial);

  /// One warning for them all, if there are any: `consequence`, and the rights.
  [[nodiscard]] std::optional<Diagnostic> warning(const std::string& consequence) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> rights_;
};

/// What all work on a cluster has at hand.
struct ClusterContext {
  Client client;
  const PlannerConfig& config;
  Reporter& reporter;
  DryRun dryRun = DryRun::none;
  /// Marks what this one call creates.
  std::string attempt = newRunId();

  [[nodiscard]] const Kinds& kinds() const { return config.settings.kinds; }
  [[nodiscard]] bool isDry() const { return dryRun != DryRun::none; }

  [[nodiscard]] ClusterContext until(const std::stop_token& stop) const {
    return {client.until(stop), config, reporter, dryRun, attempt};
  }
  /// For cleaning up, which must go on after a stop.
  [[nodiscard]] ClusterContext unstoppable() const { return until({}); }
};

/// The kinds of workload that the cluster serves.
std::vector<Resource> servedWorkloads(const ClusterContext& cluster);

struct Gathered {
  std::vector<Json> objects;
  bool isComplete = true;  ///< RBAC hid none.
};

/// Those of the objects that exist.
Gathered gather(const std::vector<ObjectId>& ids, const Client& client, MissingRights& rights);

std::string selectorOfGang(const std::string& gang);
Query podsOfGang(const std::string& namespaceName, const std::string& gang, const Client& client);

/// Does `work`, and gives an Error from it the place of the object that it was for.
void onBehalfOf(const Origin& origin, const std::function<void()>& work);

}  // namespace gangline
