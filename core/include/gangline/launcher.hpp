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

/// One field of an object that was updated. A value is null where the field is absent.
struct FieldChange {
  std::string field;  ///< Such as `spec.replicas`.
  Json before;
  Json after;
};

/// What gangline did to one object on the cluster or, in a dry run, would have done.
struct Change {
  enum class Verb { created, unchanged, configured, deleted };

  Verb verb;
  Json object;
  std::string gang = {};  ///< Such as `Job/train`; empty for an object that belongs to no gang.
  std::string note = {};  ///< The reason, if it is not obvious, such as `rolled back`.
  std::vector<FieldChange> fields = {};  ///< For an object that is `configured`, where they are known.
};

struct Progress {
  std::string gang;      ///< Such as `Job/train`.
  std::string activity;  ///< Such as `pods bound`.
  int done = 0;
  int total = 0;
};

/// Callbacks that report events as they happen, even during a call that later throws. Any callback may be
/// empty. They are called one at a time, but not always from the caller's thread, and must not throw.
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
  /// Skips the dry run that sizes the pods, and the checks of queues and quotas.
  bool skipChecks = false;
  /// Nodes will be added, so a gang that is too large for all the present ones is not refused.
  bool expectNodes = false;
};

struct ApplyOptions {
  /// Either kind of dry run asks the cluster, since the difference is what the API server makes of a change.
  SubmitOptions submit = {};
  /// A gang that cannot be changed in place is deleted, and created anew.
  bool force = false;
};

struct Submitted {
  enum class Outcome {
    created,
    resumed,     ///< Part of the gang existed, and the rest has now been created.
    unchanged,   ///< The whole gang existed already.
    ended,       ///< The gang existed, and its work has ended.
    configured,  ///< `apply` has changed the gang in place.
    replaced,    ///< `apply` has deleted the gang, and created it anew.
  };

  Outcome outcome;
  Plan plan;
};

struct Binding {
  int bound = 0;
  int needed = 0;
  std::string reason = {};  ///< Why a pod is not bound, if its status says.
  bool isHopeless = false;  ///< Too few pods are left, and no controller will create more.

  [[nodiscard]] bool isWhole() const { return bound >= needed; }
};

struct DeleteOptions {
  DryRun dryRun = DryRun::none;
  bool ignoreNotFound = false;
  /// If false, pods may still be in their grace period when the call returns.
  bool wait = false;
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
};

struct SuspendOptions {
  DryRun dryRun = DryRun::none;
};

struct CollectOptions {
  DryRun dryRun = DryRun::none;
  bool allNamespaces = false;
  /// Groups younger than this are kept, because their workload may be about to be created.
  std::chrono::milliseconds grace = std::chrono::minutes(5);
};

/// Creates, changes and removes gangs on a cluster; docs/cluster.md has the rules. Every function throws
/// Error, and may be called from several threads.
class Launcher {
 public:
  /// Reads the config and loads its plugins. The cluster is not contacted yet.
  explicit Launcher(const Options& options, ClusterOptions cluster = {}, Listener listener = {});

  // NOLINTBEGIN(*-use-nodiscard): these are called for their effect.

  /// Creates each gang whole, in order. On a failure or a stop, the gang being created is rolled back.
  /// Earlier gangs are not.
  std::vector<Submitted> submit(std::vector<Source> sources, const SubmitOptions& options = {},
                                const std::stop_token& stop = {}) const;

  /// Like `submit`, but a gang that exists is brought in line with its manifest. On a failure or a stop, the
  /// changes to that gang are undone, unless it has been deleted in order to be replaced.
  std::vector<Submitted> apply(std::vector<Source> sources, const ApplyOptions& options = {},
                               const std::stop_token& stop = {}) const;

  /// Returns once the gang's minimum is bound to nodes, once that has become impossible, or at the timeout.
  [[nodiscard]] Binding waitUntilBound(const Submitted& gang, std::chrono::milliseconds timeout,
                                       const std::stop_token& stop = {}) const;

  /// Deletes gangs. Each name is `NAME` or `KIND/NAME`. Returns false if `options.wait` timed out.
  bool remove(const std::vector<std::string>& names, const DeleteOptions& options = {},
              const std::stop_token& stop = {}) const;

  /// Like `remove`, for the gangs in manifests. The manifests' other objects are not deleted.
  bool removeDescribed(std::vector<Source> sources, const DeleteOptions& options = {},
                       const std::stop_token& stop = {}) const;

  // NOLINTEND(*-use-nodiscard)

  /// Has the gangs' pods stopped, and gives back what the gangs hold. Each name is `NAME` or `KIND/NAME`.
  void suspend(const std::vector<std::string>& names, const SuspendOptions& options = {},
               const std::stop_token& stop = {}) const;

  /// Starts suspended gangs again. It first waits if a scheduler would not yet take the new pods for a gang.
  void resume(const std::vector<std::string>& names, const SuspendOptions& options = {},
              const std::stop_token& stop = {}) const;

  /// Deletes the groups whose workload has ended, is gone, or was never created.
  void collectGarbage(const CollectOptions& options = {}, const std::stop_token& stop = {}) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace gangline
