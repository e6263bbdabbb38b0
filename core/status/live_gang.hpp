#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gangline/gang.hpp"
#include "kinds/kinds.hpp"
#include "pipeline/planner_config.hpp"
#include "pipeline/record.hpp"
#include "reconcile/marks.hpp"
#include "status/event_log.hpp"

namespace gangline {

/// The stages up to `running` are in the order in which a pod goes through them.
enum class PodStage { waiting, bound, running, succeeded, failed, terminating };

PodStage stageOfPod(const Json& pod);

/// A gang on a cluster: its roles as its workload asks for them, and the pods that were observed.
struct LiveGang {
  Gang gang;                   ///< Each role has one pod: its template, or else one of its pods.
  std::string scheduler = {};  ///< The plugin's name; empty if it is not known.
  std::optional<Timestamp> created = {};
  std::vector<Json> pods = {};  ///< Oldest first.
  /// The objects that create its pods, and so get the `FailedCreate` events.
  std::vector<ObjectReference> controllers = {};
  std::optional<Completions> completions = {};
  std::set<std::string> unseen =
      {};                   ///< Kinds that could not be listed, and without which its state is unknown.
  bool hasWorkload = true;  ///< Without a workload, the roles count only the pods that exist.
  bool hasEnded = false;
  bool isTemplate = false;  ///< The workload recurs, and each run is a gang of its own.
  bool isPool = false;
  bool awaitsGroup = false;  ///< The webhook has yet to see a pod of it, so `gang.group` is only a stand-in.
  bool spansGroups = false;  ///< The pods of all its groups count as members.
  std::string replica = {};  ///< Which one, of a workload whose replicas are gangs of their own.

  /// Only the gang's group is left.
  [[nodiscard]] bool isOrphan() const { return !hasWorkload && pods.empty(); }
  /// False for a spare pod that has a group of its own.
  [[nodiscard]] bool isMember(const Json& pod) const;
  /// For a workload whose templates lack what the plugin added: the pods also take the templates' place.
  void setPods(std::vector<Json> observed);
  /// If its own group needs no more pods while other groups of it have some, makes those pods the gang.
  void spanGroupsIfNeeded();
};

// These throw Error if the object cannot be read.

LiveGang gangOfWorkload(Json object, const Record& record, const PlannerConfig& config);

/// One run or replica of a served workload. The newest of `pods` gives the group and the scheduler.
LiveGang gangOfServedWorkload(Json object, std::vector<Json> pods, const PlannerConfig& config);

/// Reads an Application's record. If a pool has taken it over, the roles have the pool's current counts.
LiveGang gangOfApplication(const Json& record, std::vector<Json> pods, const PlannerConfig& config);

/// For a workload that was not found. `member` is its group or its oldest pod. The gang has no roles.
LiveGang gangWithoutWorkload(const ObjectId& workload, const std::string& group, const Json& member);

/// The same with roles that are made from the pods, of which there must be at least one.
LiveGang gangOfPods(const ObjectId& workload, const std::string& group, std::vector<Json> pods);

}  // namespace gangline
