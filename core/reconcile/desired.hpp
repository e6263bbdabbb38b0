#pragma once

#include "gangline/plan.hpp"
#include "kube/result.hpp"
#include "reconcile/run_state.hpp"

namespace gangline {

/// An object of a plan.
struct DesiredObject {
  ObjectId id;  ///< Without a namespace for a kind that has none.
  Stage stage;
  Json object;
  /// Set if a stored copy that differs is to be patched. It holds the object as first planned, or null.
  std::optional<Json> firstPlanned = {};
  /// Set if the stored object is to be updated, once. It is given that object, and returns what it is to
  /// become.
  std::function<Json(Json)> edit = {};
};

DesiredObject stampedObject(Json object, Stage stage, Stamp stamp);
/// The plan's objects, stamped and in the order of their stages.
std::vector<DesiredObject> plannedObjects(const Plan& plan, const Stamp& stamp);

/// Merge patches for stored objects whose whole plan is not known.
using Patches = std::map<ObjectId, Json>;

/// A pod that waits at gangline's scheduling gate.
struct GatedPod {
  Json pod;
  Json planned;                 ///< The pod with the labels and annotations that it is to have.
  std::string whyUnsized = {};  ///< Empty once its gang's size is known.
};

/// What a gang's manifest, owners or pool ask for. Each command makes one, and decides nothing else.
struct GangSpec {
  enum class Phase { active, ended, deleted };

  Phase phase = Phase::active;
  std::vector<DesiredObject> objects = {};  ///< Empty where the command has no plan.
  Json owner = {};  ///< A stored object that is to own them. Otherwise the plan's workload does.
  Stage lastStage = Stage::after;  ///< Objects of later stages are kept up to date, but not yet created.
  /// No controller ends the gang's pods, or deletes the objects that its plan has dropped.
  bool isPool = false;
  std::optional<RunState> run = {};  ///< For a plan that includes the workload or its pods.
  /// A group that nobody needs is released if the gang has had no new member since then.
  std::optional<Timestamp> idleSince = {};
  std::vector<GatedPod> gated = {};
  Duration sizingTimeout = {};
  Patches patches = {};

  std::optional<Joining> joining = {};  ///< Set if the gated pods have yet to join the group.
  /// The roles whose pods are replaced when they are deleted, and are not needed once they have ended.
  std::set<std::string> replacedRoles = {};
};

/// Reserves places in a group for pods that are about to join it, by a change to its annotation `joining`.
struct Claim {
  ObjectId group;
  std::string before;  ///< If the annotation has changed since, another process was faster.
  std::string after;
};

struct Deletion {
  std::string uid;  ///< Empty for an object that the scheduler keeps, until the Applier has read it.
  Stage stage;
  bool isFirst = false;          ///< It goes before all others, whatever its stage.
  bool onlyIfUnchanged = false;  ///< A change since it was observed is a conflict.
  /// For an object that the scheduler keeps: an object that gangline added names its group. Pods are not
  /// enough, since their labels can be forged.
  bool isNameProven = false;
};

/// What the cluster is to have of a gang. Objects that are named nowhere here stay as they are.
struct DesiredGang {
  std::vector<DesiredObject> objects = {};
  Json owner = {};
  std::map<ObjectId, Deletion> obsolete = {};
  std::set<std::string> orphans = {};     ///< The uids of objects that Kubernetes is about to collect.
  std::set<std::string> finalizers = {};  ///< The scheduler's, which are taken off obsolete objects.
  std::vector<GatedPod> ungated = {};
  std::string reason = {};  ///< Why the gang is released, if it is.
  std::vector<std::string> warnings = {};
  Result result = {};
  Patches patches = {};
  std::optional<Claim> claim = {};
};

/// Decides what a gang holds, what it gives back, and which of its gates are lifted. It sends no request.
DesiredGang desired(GangSpec spec, const ObservedGang& observed, const PlannerConfig& config);

/// The time until `span` has passed. It is never too short, although the server's clock is known only to the
/// second.
Duration timeLeft(Timestamp since, Duration span, Timestamp now);

}  // namespace gangline
