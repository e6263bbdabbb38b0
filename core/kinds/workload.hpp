#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gang/step.hpp"
#include "gangline/gang.hpp"
#include "kinds/pod_recipe.hpp"
#include "manifest/field.hpp"
#include "manifest/stated_value.hpp"

namespace gangline {

/// How a manifest asks its operator or engine for a gang of their own.
struct OwnGang {
  std::vector<FieldPath> fields;
  /// Fields with a comma-separated list of Spark feature steps. A step named after a scheduler, such as
  /// VolcanoFeatureStep, asks for a gang.
  std::vector<FieldPath> hookLists;
  /// What the user can do if it is another object that asks, such as a TrainJob's runtime.
  std::string elsewhere = {};

  [[nodiscard]] bool isAskedFor() const { return !fields.empty() || !elsewhere.empty(); }
};

/// For a kind whose controller always makes the group, from the workload's own fields.
struct ControllersGroup {
  std::string scheduler;  ///< The plugin's name.
  std::optional<FieldPath> queue;
  std::optional<FieldPath> priorityClass;
  std::optional<FieldPath> minimum;
  int givenMinimum = 0;  ///< What the controller would take as the manifest stands.

  /// Writes the gang's settings to those fields; the manifest's own minimum stays unless there is another.
  void writeTo(Json& object, const Gang& gang, bool hasOtherMinimum) const;
};

/// What a manifest says about its group in its operator's fields.
struct OwnSettings {
  StatedValue queue;
  StatedValue priorityClass;
  StatedValue minimum;              ///< Of all roles together. The kind has applied it.
  StatedValue timeout;              ///< In seconds.
  std::optional<Origin> resources;  ///< Where it states the group's resources itself.
};

/// For a role that needs so many pods to succeed.
struct Completions {
  int wanted;
  int done;  ///< Their pods may be gone.
};

/// The end of work that takes its pods in turn.
struct Tail {
  int pods;  ///< How few may be left by then.
  std::string because;
};

/// A role whose controller makes its pods in equal parts, as a JobSet does by Jobs.
struct Slicing {
  int size;
  std::string label;  ///< The pods of one part have the same value in it.
};

/// How a workload falls into replicas that can be gangs of their own.
struct Replicas {
  Replication replication;
  std::vector<int> pods;  ///< Of one replica, by role.
};

/// A workload as read from its manifests: the gang, and what is needed to write the gang's changes back.
struct Workload {
  struct Place {
    std::size_t object;
    FieldPath path;
  };

  /// How the gang's name came about.
  enum class Naming {
    fixed,      ///< The object's own.
    generated,  ///< The object has only a `generateName`.
    shared,     ///< A label that loose pods have in common.
  };

  /// The objects as given. Steps change only `gang`, and `write` merges those changes into copies of the
  /// objects.
  std::vector<Parsed> objects;
  Gang gang = {};
  Naming naming = Naming::fixed;

  /// Where each of `gang.roles[r].pods` is from.
  std::vector<std::vector<Place>> podPlaces = {};
  /// Used instead of `podPlaces` if an operator creates the pods. It has one recipe for each role.
  std::vector<PodRecipe> operated = {};

  /// Where `gang.workload` is from, in the first object. Empty for loose pods, which have no workload object.
  std::optional<FieldPath> workloadPath = {};
  /// Where the first object holds further workload objects, as an AppWrapper does.
  std::vector<FieldPath> parts = {};
  /// The objects describe pods that gangline itself creates, and the output has those pods instead of the
  /// objects.
  bool createsPods = false;
  /// While the workload object has no labels, the API server gives it those of its pod template.
  bool inheritsPodLabels = false;

  /// Why some pods come only after others, and what the user can do about it.
  std::string laterBecause = {};
  /// Later pods are normal for this kind, so gangline warns about them only if the scheduler guarantees
  /// nothing.
  bool laterIsUsual = false;
  /// Why no scheduler can make a gang of it.
  std::string whyNoGang = {};
  /// What is lost when a scheduler knows the pods only by the group that their templates name.
  std::string groupCaveat = {};
  OwnGang ownGang = {};
  OwnSettings own = {};
  std::optional<ControllersGroup> controllersGroup = {};
  /// Its fields that decide where pods may go, and that `fit` does not evaluate.
  std::vector<std::string> unevaluated = {};
  /// The roles are a mapping's entries, so their order means nothing.
  bool hasRolesInMapping = false;
  /// If the object has several gangs, as a LeaderWorkerSet does, this identifies the gang among them.
  std::string replica = {};
  /// The labels by which a live pod tells its replica.
  std::vector<std::string> replicaLabels = {};
  std::optional<Replicas> replicas = {};
  std::map<std::string, Slicing> slicing = {};  ///< By role.
  /// Changes when its operator starts all its pods again.
  std::string attempt = {};
  /// By the role's index, as far as the object's status shows them.
  std::map<std::size_t, Completions> completions = {};
  std::optional<Tail> tail = {};
  bool hasStatedMinimum = false;  ///< In an annotation, of gangline or of its scheduler.
  /// The workload was read from a cluster, where it may have been scaled below the minimum that it asks for.
  bool isLive = false;

  /// The kind's built-in steps.
  std::vector<Step> steps = {};
  std::vector<Diagnostic> warnings = {};

  [[nodiscard]] const Origin& origin() const { return objects.front().origin; }
  [[nodiscard]] Field root() const { return objects.front().root(); }
  [[nodiscard]] Origin podOrigin(std::size_t role, std::size_t pod) const;
  void warn(std::string message, const FieldPath& field = {});

  /// Sets a minimum for all roles together. The pods that the gang can do without are taken from the role
  /// `worker`, and then from the largest. A role's only pod, such as a head, stays needed.
  void setTotalMinimum(int least, const std::string& because);

  /// Makes the gang that of one of its `replicas`, if it has any.
  void splitIntoReplicas();

  /// Keeps the shortest tail.
  void noteTail(Tail other);

  /// Spark or Flink puts the role's pods together, from its own configuration.
  [[nodiscard]] bool hasEngine(std::size_t role) const {
    return !operated.empty() && !operated[role].engineContainer.empty();
  }
  /// The role's first pod before any template or step.
  [[nodiscard]] Json givenPod(std::size_t role) const;
  /// A pod of the role with what its operator adds.
  [[nodiscard]] Json completed(std::size_t role, Json pod) const;
  /// Checks a pod of the role, and sizes it as it will be created.
  [[nodiscard]] PodSize sizeOf(std::size_t role, const Field& pod) const;

  /// The objects with the gang's pods and metadata in their places, or the pods that gangline creates.
  [[nodiscard]] std::vector<Json> write() const;
};

/// Starts a workload from its first object's kind, name and namespace.
Workload beginWorkload(Parsed object);

/// Checks what gangline relies on in a pod or a pod template, and sizes it.
PodSize checkPod(const Field& pod);

/// The role that a pod's label gives it, or else the usual one.
std::string roleNameOf(const Field& pod);

/// `wanted`, or else `wanted-2`, `wanted-3` and so on. It is added to `taken`.
std::string unusedRoleName(const std::string& wanted, std::set<std::string>& taken);

/// The labels that a label selector looks at.
std::vector<std::string> selectorKeysOf(const Field& selector);

/// Refuses labels and annotations that are not strings.
void checkMetadata(const Field& object);

/// The error message for `text` that is not a valid label value.
std::string notALabel(std::string_view text);

/// Returns the field's text, or "" if the field is absent. Throws if the text is not a DNS label.
std::string readDnsLabel(const Field& field);

}  // namespace gangline
