#pragma once

#include <map>
#include <set>

#include "kube/reader.hpp"
#include "pipeline/planner_config.hpp"
#include "reconcile/gang_key.hpp"

namespace gangline {

/// The workloads and pods that name a group.
struct GroupUsers {
  bool isNamed = false;
  /// The plugins that the unfinished ones are under. An empty name stands for any plugin.
  std::set<std::string> schedulers = {};

  void add(const Json& user, const std::string& group, const PlannerConfig& config);
  /// Whether one of them may need what was made under that scheduler.
  [[nodiscard]] bool mayNeed(const std::string& scheduler) const;
};

/// What a cluster has of one gang.
struct ObservedGang {
  GangKey key;
  /// Its pods, the objects that gangline added for it, and the owners that were asked for.
  std::map<ObjectId, Json> objects = {};
  /// Objects of these kinds may exist although none was seen.
  std::set<ObjectId> hiddenKinds = {};
  /// By group. Only `observeUsers` fills this in.
  std::map<std::string, GroupUsers> users = {};
  Timestamp time = {};

  void add(Json object);
  /// The pods, oldest first.
  [[nodiscard]] std::vector<const Json*> pods() const;
  /// The same without those that have ended or are being deleted.
  [[nodiscard]] std::vector<const Json*> livePods() const;
  /// The oldest of those in the role; nullptr if it has none. Only this pod sets the role's size, since
  /// anyone can create a later one with its labels.
  [[nodiscard]] const Json* oldestPodOf(const std::string& role) const;
  /// That pod's size, if it is not the role's and `isOwned` holds for the pod. Admission has added to it
  /// what it will add to its siblings.
  [[nodiscard]] std::optional<PodSize> sizeOfPods(const Role& role,
                                                  const std::function<bool(const Json&)>& isOwned) const;
  /// When the newest pod or object was created.
  [[nodiscard]] Timestamp newestCreation() const;
};

/// The plugin that the gang's oldest live pod is under; empty if it has none.
std::string schedulerOf(const ObservedGang& gang);

inline ObjectId podKind() { return {"", "Pod", "", ""}; }

/// The kinds of the objects that the steps have added to a plan, each with its namespace.
std::set<ObjectId> kindsAddedBy(const Plan& plan);

struct ObserveOptions {
  /// The kinds to look for members in, as ids without a name. Without a namespace, the gang's is meant.
  std::set<ObjectId> kinds = {podKind()};
  /// Read by name: the workload, its loose pods or an Application's record.
  std::vector<ObjectId> owners = {};
  std::string labels = {};                       ///< A selector to use in place of the key's.
  std::function<bool(const Json&)> filter = {};  ///< Leaves out the members for which it is false.
  Transform transform = {};                      ///< Cuts each member down as it is read.
};

/// Reads a gang back from a cluster, a cache or a snapshot, whichever command made it.
ObservedGang observe(const Reader& reader, const GangKey& key, const ObserveOptions& options = {});

/// The gangs that have a member among the listed objects.
std::set<GangKey> listGangKeys(const Reader& reader, const std::set<ObjectId>& kinds);

/// Lists the workloads and pods of the gangs' one namespace, to find out which of them name the gangs'
/// groups. Objects for which `isExempt` holds do not count.
void observeUsers(const Reader& reader, const std::vector<ObservedGang*>& gangs, const PlannerConfig& config,
                  const std::function<bool(const Json&)>& isExempt = {});

}  // namespace gangline
