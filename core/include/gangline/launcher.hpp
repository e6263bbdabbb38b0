#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "gangline/cluster_options.hpp"
#include "gangline/error.hpp"
#include "gangline/options.hpp"
#include "gangline/plan.hpp"
#include "gangline/source.hpp"

namespace gangline {

/// What has become of one object on the cluster; in a dry run, what would.
struct Change {
  enum class Verb { created, unchanged, configured, deleted };

  Verb verb;
  Json object;
  std::string gang = {};  ///< Such as `Job/train`; empty for an object that is part of none.
  std::string note = {};  ///< Why, where that is not plain: `rolled back`.
};

struct Progress {
  std::string gang;      ///< Such as `Job/train`.
  std::string activity;  ///< Such as `pods bound`.
  int done = 0;
  int total = 0;
};

/// Hears of things as they happen, also in a call that then throws. Any of these may be empty. They are
/// called one at a time, but not always from the caller's thread, and must not throw.
struct Listener {
  std::function<void(const Change&)> onChange = {};
  std::function<void(const Diagnostic&)> onWarning = {};
  std::function<void(const Progress&)> onProgress = {};
};

enum class DryRun {
  none,
  client,  ///< No change is sent. `submit` asks no cluster at all.
  server,  ///< The cluster checks each creation and deletion, and stores none.
};

struct SubmitOptions {
  DryRun dryRun = DryRun::none;
  /// A warning that is known before the gangs are created becomes an error.
  bool strict = false;
  /// Asks nothing about sizes, queues or quotas.
  bool skipChecks = false;
};

struct Submitted {
  enum class Outcome {
    created,
    resumed,    ///< Part of it was there, and the rest now is.
    unchanged,  ///< It was there already.
    ended,      ///< It was there, and has run to its end.
  };

  Outcome outcome;
  Plan plan;
};

struct Binding {
  int bound = 0;
  int needed = 0;
  std::string reason = {};  ///< What a pod that is not bound says of itself, if anything.
  bool isHopeless = false;  ///< Too few of its pods are left, and nothing makes more.

  [[nodiscard]] bool isWhole() const { return bound >= needed; }
};

struct DeleteOptions {
  DryRun dryRun = DryRun::none;
  bool ignoreNotFound = false;
  /// Without it, pods may still be in their grace period when the call returns.
  bool wait = false;
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
};

struct CollectOptions {
  DryRun dryRun = DryRun::none;
  bool allNamespaces = false;
  /// A younger group's workload may be on its way.
  std::chrono::milliseconds grace = std::chrono::minutes(5);
};

/// Creates and removes gangs on a cluster; docs/cluster.md has the rules. Every function throws Error, and
/// may be called from several threads.
class Launcher {
 public:
  /// Reads the config and loads its plugins. The cluster is not contacted yet.
  explicit Launcher(const Options& options, ClusterOptions cluster = {}, Listener listener = {});

  // NOLINTBEGIN(*-use-nodiscard): these are called for their effect.

  /// Creates each gang whole, in order. On a failure or a stop, the gang under way is rolled back, and those
  /// before it stay.
  std::vector<Submitted> submit(std::vector<Source> sources, const SubmitOptions& options = {},
                                const std::stop_token& stop = {}) const;

  /// Returns once the gang's minimum is bound to nodes, once it never can be, or at the timeout.
  [[nodiscard]] Binding waitUntilBound(const Submitted& gang, std::chrono::milliseconds timeout,
                                       const std::stop_token& stop = {}) const;

  /// Each name is `NAME` or `KIND/NAME`. False if it waited, and timed out.
  bool remove(const std::vector<std::string>& names, const DeleteOptions& options = {},
              const std::stop_token& stop = {}) const;

  /// The same for the gangs in manifests. Their other objects stay.
  bool removeDescribed(std::vector<Source> sources, const DeleteOptions& options = {},
                       const std::stop_token& stop = {}) const;

  // NOLINTEND(*-use-nodiscard)

  /// Releases the groups whose work has ended or never came.
  void collectGarbage(const CollectOptions& options = {}, const std::stop_token& stop = {}) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace gangline
