#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gangline/json.hpp"
#include "gangline/resources.hpp"

namespace gangline {

struct RoleCounts {
  int replicas = 0;
  int minAvailable = 0;
};

/// An entry of a pod's `resourceClaims`, through which it gets devices.
struct DeviceClaim {
  std::string name;       ///< Of the ResourceClaimTemplate or, if it is shared, the ResourceClaim.
  bool isShared = false;  ///< All pods use one claim. Otherwise each gets its own.
  Json spec = {};         ///< The ResourceClaimSpec. Null if that object has not been seen.
};

/// Pods of one shape.
struct Role {
  std::string name;
  /// One for each replica where the gang has separate pods; otherwise the one template that they share.
  std::vector<Json> pods;
  int replicas = 1;
  /// How many the work cannot do without.
  int minAvailable = 1;
  /// How many are created only once others run.
  int later = 0;
  /// How many are spares, outside the minimum.
  int standby = 0;
  PodSize size = {};
  /// Where the counts come from, for people.
  std::vector<std::string> counting = {};
  /// How an engine arrives at what its container asks for, for people.
  std::vector<std::string> sizing = {};
  /// What it started with, where a pool has changed its counts since.
  std::optional<RoleCounts> initial = {};
  /// Where some roles start only once others have completed: the stages in which its pods may run.
  int firstStage = 0;
  int lastStage = 0;
  std::vector<DeviceClaim> claims = {};

  /// The needed pods that exist before any has to run. Waiting for more than these is a deadlock.
  [[nodiscard]] int firstWave() const;
  [[nodiscard]] bool runsIn(int stage) const { return firstStage <= stage && stage <= lastStage; }
};

enum class Lifetime {
  once,       ///< Runs and ends.
  service,    ///< A controller replaces, scales and rolls its pods for as long as it exists.
  recurring,  ///< Runs many times from one template.
};

/// A scheduler's group that the manifest already names.
struct UserGroup {
  std::optional<Json> object;  ///< If it is in the input.
  int otherMembers = 0;        ///< The pods that other workloads in the input need it to hold.
};

/// Pods that are to be within one domain of a topology level, such as one rack.
struct TopologyConstraint {
  std::string nodeLabel;  ///< The level. Nodes that have the same value are a domain.
  bool isRequired = true;
  std::string role = {};  ///< Empty for the whole gang.
  int sliceSize = 0;      ///< It is for each so many of the role's pods. With 0 it is for all of them.
  std::string sliceLabel =
      {};                    ///< The label by which the workload's controller tells the slices apart, if any.
  bool isInOwnKeys = false;  ///< The workload has it in the keys of its scheduler.

  /// As the annotations have it: `worker/8=example.org/rack`.
  [[nodiscard]] std::string toString() const;

  friend bool operator==(const TopologyConstraint&, const TopologyConstraint&) = default;
};

struct Topology {
  std::string name = {};  ///< Of the scheduler's Topology object.
  std::vector<TopologyConstraint> constraints = {};
};

/// For a workload whose replicas share their templates, and are gangs of their own.
struct Replication {
  int count = 1;
  /// The pods of one replica have the same values in these labels. The first has the replica's index.
  std::vector<std::string> labels = {};
};

/// A workload with its kind forgotten. Text that is not known is empty.
struct Gang {
  std::string apiVersion;
  std::string kind;
  std::string name;
  std::string namespaceName;

  /// The scheduler's group for this run.
  std::string group;
  std::optional<UserGroup> userGroup;
  std::string schedulerName;
  std::string queue;
  std::string priorityClass;

  Lifetime lifetime = Lifetime::once;
  bool suspended = false;
  /// Each pod is written out, so pods of one role can differ in their labels and annotations.
  bool separatePods = false;
  /// The workload object, cut down to its `metadata`.
  Json workload = Json::object();
  /// The pod labels by which the workload finds its pods.
  std::vector<std::string> selectorKeys;
  std::vector<Role> roles;
  /// The version of the scheduler's group API to write, such as `scheduling.example.org/v1`.
  std::string groupApiVersion = {};
  /// An autoscaler, the engine or a pool may add pods beyond `replicas`.
  bool elastic = false;
  /// Its operator may run it again from the same templates, and so under the same group name.
  bool mayRestart = false;
  /// The webhook plans it, so its author chooses by annotations and has no flags.
  bool served = false;
  /// Its operator leaves the pods running once the work has ended.
  bool keepsPodsAfterEnd = false;
  /// How long pods may hold their nodes while they wait for the rest, if the workload says.
  std::optional<int> timeoutSeconds = {};
  /// The value of its priority class, where gangline has read that.
  std::optional<int> priority = {};
  Topology topology = {};
  /// If this is set, the roles are those of one replica.
  std::optional<Replication> replication = {};
  /// One plugin admits it, and another places it.
  bool queued = false;
  /// Its controller makes the scheduler's group, from fields of the workload that gangline writes.
  bool hasOwnGroup = false;

  /// The first wave of all roles.
  [[nodiscard]] int minMember() const;
  /// The minimum of all roles, later pods included.
  [[nodiscard]] int members() const;
  [[nodiscard]] int replicas() const;
  [[nodiscard]] int stages() const;
  /// The same gang, but with no pods in the roles that do not run in that stage.
  [[nodiscard]] Gang during(int stage) const;
  /// The most that the members ask for together at any time.
  [[nodiscard]] ResourceList minResources() const;
};

}  // namespace gangline
