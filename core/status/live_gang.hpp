#pragma once

// A gang as a cluster holds it.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gangline/gang.hpp"
#include "kinds/kinds.hpp"
#include "pipeline/record.hpp"
#include "reconcile/marks.hpp"
#include "status/event_log.hpp"

namespace gangline {

struct LiveGang {
  /// Each role has one pod: its template, or else one of its pods.
  Gang gang;
  std::string scheduler = {};  ///< The plugin's name; empty if nothing tells.
  std::optional<Timestamp> created = {};
  std::vector<Json> pods = {};  ///< Oldest first.
  /// What creates its pods, and gets the events of a refusal.
  std::vector<Subject> makers = {};
  std::optional<Completions> completions = {};

  /// If not, nothing but its pods was found, and its roles have only as many as there are.
  bool isCounted = true;
  std::set<std::string> unseen = {};  ///< Kinds without which its state cannot be told.
  bool hasEnded = false;
  bool isTemplate = false;  ///< Its runs are gangs of their own.
  bool isOrphan = false;    ///< There is only its group.
};

// These throw Error if the object makes no sense.

LiveGang gangOfWorkload(Json object, const Record& record, const Kinds& kinds);

/// Gives a workload that the webhook has admitted its pods, which must not be none.
void takeServedPods(LiveGang& live, std::vector<Json> pods);

/// One run of a recurring workload.
LiveGang gangOfRun(Json object, const LiveGang& parent, const Kinds& kinds);

/// From an Application's record, at the counts that its pool has now.
LiveGang gangOfApplication(const Json& record, std::vector<Json> pods);

/// From pods alone, which must not be none.
LiveGang gangOfPods(const ObjectId& id, const std::string& group, std::vector<Json> pods);

/// From an object that was added for a workload.
LiveGang gangOfLeftover(const Json& object, const Record& record);

/// A spare pod may have a group of its own.
bool isInGroup(const Json& pod, const std::string& group);

}  // namespace gangline
