#pragma once

// The gang as a plugin sees it. Text that is not known is empty.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

namespace gangline::sdk {

/// Initialise with `=` or parentheses: braces around one value make a list of it.
using Json = nlohmann::json;

/// A field of a pod or of the workload object: a JSON Pointer. In a list, a step is a position, `-` for a
/// new last element, or `[name=x]` for the element with that name, which is put first if it is new.
using Path = Json::json_pointer;

inline Path label(const std::string& key) { return Path("/metadata/labels") / key; }
inline Path annotation(const std::string& key) { return Path("/metadata/annotations") / key; }
inline Path spec(const std::string& field) { return Path("/spec") / field; }

const Json& valueAt(Json&& object, const Path& path) = delete;

/// The value at `path`, or null.
inline const Json& valueAt(const Json& object, const Path& path) {
  static const Json absent;
  if (path.empty()) return object;
  const Json& parent = valueAt(object, path.parent_pointer());
  const std::string& step = path.back();
  if (parent.is_object()) return parent.contains(step) ? parent[step] : absent;
  for (std::size_t index = 0; parent.is_array() && index < parent.size(); ++index) {
    if (step == std::to_string(index)) return parent[index];
    for (const auto& field : parent[index].items()) {
      const Json& value = field.value();
      if (value.is_primitive() && step == "[" + field.key() + "=" +
                                              (value.is_string() ? value.get<std::string>() : value.dump()) +
                                              "]") {
        return parent[index];
      }
    }
  }
  return absent;
}

/// The string at `path`; empty if there is anything else.
inline std::string textAt(const Json& object, const Path& path) {
  const Json& value = valueAt(object, path);
  return value.is_string() ? value.get<std::string>() : "";
}

/// Pods of one shape.
struct Role {
  std::string name;
  int replicas = 0;
  /// How many the work cannot do without. They are the role's first pods.
  int minAvailable = 0;
  /// How many of those exist before any has to run. Waiting for more than these is a deadlock.
  int firstWave = 0;
  int standby = 0;
  /// What one pod asks for, as a Kubernetes resource map.
  Json requests;
  /// `metadata` and `spec`, after the templates and the earlier steps.
  Json pod;
  /// Where other pods of the role differ from `pod` in labels or annotations, their `metadata`.
  std::vector<Json> variants;
  /// The counts before a pool changed them. A choice that pods cannot take back should rest on these.
  int initialReplicas = replicas;
  int initialMinAvailable = minAvailable;
  /// For each of the pod's `resourceClaims`: the `name` of its template, or of the claim if that is `shared`,
  /// and the ResourceClaimSpec as `spec`, which is null if gangline has not seen it.
  std::vector<Json> claims = {};
};

enum class Lifetime {
  once,       ///< Runs and ends.
  service,    ///< A controller replaces, scales and rolls its pods for as long as it exists.
  recurring,  ///< Runs many times from one template, so every run has the same group name.
};

/// A group that the manifest already names. Use it for every role, and do not change it.
struct UserGroup {
  Json object;           ///< Null unless it is in the input.
  int otherMembers = 0;  ///< The pods that other workloads in the input need it to hold.
};

struct Gang {
  /// Pods that are to be within one domain of a topology level, such as one rack.
  struct TopologyConstraint {
    std::string nodeLabel;
    bool isRequired = true;
    std::string role = {};  ///< Empty for the whole gang.
    int sliceSize = 0;      ///< It is for each so many of the role's pods. With 0 it is for all of them.
    std::string sliceLabel =
        {};  ///< The label by which the workload's controller tells the slices apart, if any.
    bool isInOwnKeys = false;  ///< The workload has it in the scheduler's own keys already.
  };

  std::string apiVersion;
  std::string kind;
  std::string name;
  std::string namespaceName;
  /// The name for the scheduler's group: a DNS label, unless it is the user's.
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
  Json workload;
  /// The pod labels by which the workload finds its pods. They may not change.
  std::vector<std::string> selectorKeys;
  /// The most that the roles' `minAvailable` pods ask for together at any time.
  Json minResources;
  std::vector<Role> roles;
  /// The first of the traits' `groupVersions` that the cluster serves, with its API group. With no cluster
  /// to ask, the first.
  std::string groupApiVersion;
  /// An autoscaler or the engine may add pods beyond `replicas`; with `separatePods`, gangline's pool may.
  bool elastic = false;
  /// Its operator may run it again from the same templates, and so under the same group name.
  bool mayRestart = false;
  /// The webhook plans it, so its author chooses by annotations and has no flags.
  bool served = false;
  /// Its operator leaves the pods running once the work has ended.
  bool keepsPodsAfterEnd = false;
  /// How long pods may hold their nodes while they wait for the rest, if the workload says.
  std::optional<int> timeoutSeconds = {};
  /// The `value` of `priorityClass`, or else of the pods' class. See `Traits::priorityClassKind`.
  std::optional<int> priority = {};
  /// Only with the feature `topology`. The required constraints come first.
  std::vector<TopologyConstraint> topology = {};
  std::string topologyName = {};  ///< Of the scheduler's Topology object.
  /// Only with the feature `replicas`: the workload has so many gangs, and the roles are those of one.
  std::optional<int> replicaCount = {};
  std::vector<std::string> replicaLabels = {};  ///< The pods of one replica have the same values in these.
  /// Only with the feature `queueing` or `queued`: one plugin admits the gang, and another places it.
  bool queued = false;
  /// Its controller makes the group. Only the plugin that its kind names in `ownGroup` is given such a gang.
  bool hasOwnGroup = false;

  /// For a message: how the gang's author chooses a setting, such as `queue` or `priority-class`.
  [[nodiscard]] std::string howToSet(const std::string& setting) const {
    if (queued && setting == "queue" && !schedulerName.empty()) return "the plugin's option queue";
    return (served ? "the annotation gangline.dev/" : "--") + setting;
  }

  /// `batch` for `batch/v1`; empty for `v1`.
  [[nodiscard]] std::string apiGroup() const {
    const auto slash = apiVersion.find('/');
    return slash == std::string::npos ? "" : apiVersion.substr(0, slash);
  }

  /// The first wave of all roles: the most that a scheduler may wait for.
  [[nodiscard]] int minMember() const { return sum(&Role::firstWave); }
  /// The minimum of all roles, later pods included.
  [[nodiscard]] int members() const { return sum(&Role::minAvailable); }
  [[nodiscard]] int replicas() const { return sum(&Role::replicas); }

  [[nodiscard]] bool claimsDevices() const {
    return std::ranges::any_of(roles, [](const Role& role) { return !role.claims.empty(); });
  }

  /// The different values that the pods have for a label or annotation; "" if some have none.
  [[nodiscard]] std::set<std::string> valuesOf(const Path& path) const {
    std::set<std::string> values;
    for (const auto& role : roles) {
      values.insert(textAt(role.pod, path));
      for (const auto& variant : role.variants) values.insert(textAt(variant, path));
    }
    return values;
  }

 private:
  [[nodiscard]] int sum(int Role::* count) const {
    int total = 0;
    for (const auto& role : roles) total += role.*count;
    return total;
  }
};

}  // namespace gangline::sdk
