#pragma once

#include <mutex>

#include "gangline/launcher.hpp"
#include "kube/client.hpp"
#include "pipeline/planner_config.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {

/// Calls the Listener from any thread, one call at a time.
class Reporter {
 public:
  explicit Reporter(Listener listener) : listener_(std::move(listener)) {}

  void change(const Change& change) { tell(listener_.onChange, change); }
  void warn(const Diagnostic& warning) { tell(listener_.onWarning, warning); }
  void progress(const Progress& progress) { tell(listener_.onProgress, progress); }

  /// Calls another callback, never at the same time as one of the Listener's.
  template <typename News>
  void tell(const std::function<void(const News&)>& callback, const News& news) {
    const std::scoped_lock lock(mutex_);
    if (callback) callback(news);
  }

 private:
  Listener listener_;
  std::mutex mutex_;
};

/// What every command that works on a cluster needs. It is cheap to copy.
struct ClusterContext {
  Client client;
  const PlannerConfig& config;
  Reporter& reporter;
  DryRun dryRun = DryRun::none;
  std::string attempt = newRunId();  ///< Tells the objects that this call creates from a rival's.

  [[nodiscard]] const Kinds& kinds() const { return config.settings.kinds; }
  [[nodiscard]] bool isDry() const { return dryRun != DryRun::none; }
  /// A copy for cleaning up, which must go on after a stop.
  [[nodiscard]] ClusterContext unstoppable() const {
    return {client.until({}), config, reporter, dryRun, attempt};
  }
};

}  // namespace gangline
