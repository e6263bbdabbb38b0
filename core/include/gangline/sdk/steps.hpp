#pragma once

// What a plugin implements: a Decorator, a FeatureStep or a Scheduler.

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "gangline/sdk/cluster.hpp"
#include "gangline/sdk/gang.hpp"

namespace gangline::sdk {

/// Throw this when the user must change something; say what. Any other exception is the plugin's failure.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& message, std::string optionAtFault = "")
      : std::runtime_error(message), option(std::move(optionAtFault)) {}

  std::string option;  ///< If set, gangline points at where that option was given.
};

/// A key under `plugins.NAME`. gangline refuses other keys, and values of other types.
struct Option {
  enum class Type {
    string,
    integer,
    boolean,
    mapping,
    file,  ///< The user gives a path; the plugin gets the YAML or JSON that is in the file.
  };

  std::string name;
  Type type = Type::string;
  std::vector<std::string> choices = {};
  /// An annotation in which a workload or its pods may state the option for themselves, if it is a string, an
  /// integer or a boolean. `Context::options` then has that value, in the option's type.
  std::string annotation = {};
};

/// Asks for changes to pods, or to the workload object.
class Editor {
 public:
  Editor(Json& edits, Json target) : edits_(&edits), target_(std::move(target)) {}

  /// Writes `value` whatever is there. Null removes the field.
  void set(const Path& path, Json value) const { add(path, std::move(value), "set"); }

  /// Writes `value` only where the manifest, the templates and the earlier steps have left nothing.
  void setDefault(const Path& path, Json value) const { add(path, std::move(value), "default"); }

  /// Returns an editor for `count` of the role's pods, starting at `first`. The gang must have
  /// `separatePods`, and the editor may change only labels and annotations.
  [[nodiscard]] Editor only(int first, int count = 1) const {
    Editor some = *this;
    some.target_["pods"] = {{"first", first}, {"count", count}};
    return some;
  }

 private:
  void add(const Path& path, Json value, const char* mode) const {
    Json& edit = edits_->emplace_back(target_);
    edit["path"] = path.to_string();
    edit["value"] = std::move(value);
    edit["mode"] = mode;
  }

  Json* edits_;
  Json target_;
};

/// What every method is given.
class Context {
 public:
  Context(Gang given, Json chosen, Json& answer)
      : gang(std::move(given)), options(std::move(chosen)), answer_(&answer) {}

  void warn(std::string message) const { (*answer_)["warnings"].push_back(std::move(message)); }

  /// For a scheduler that sends the gang to another queue than `gang.queue`.
  void reportQueue(std::string queue) const { (*answer_)["queue"] = std::move(queue); }

  Gang gang;
  Json options;  ///< Only the options that the user or the workload gave.

 private:
  Json* answer_;
};

/// Changes pods. One object serves all gangs, from several threads, so its methods are const. They must
/// do no I/O, and give equal results for equal input.
class Decorator {
 public:
  virtual ~Decorator() = default;

  /// Called once for each role.
  virtual void decorate(const Context& context, const Role& role, const Editor& pods) const = 0;

  [[nodiscard]] virtual std::vector<Option> options() const { return {}; }

  /// Called once, before any gang. Throws Refusal for what the options' types do not already rule out.
  virtual void checkOptions(const Json& /*options*/) const {}

  /// Called first for each gang. Throws Refusal if the plugin cannot serve the gang.
  virtual void check(const Context& /*context*/) const {}

  /// Called for the planned gang before it is created on a cluster, and again whenever the method has asked
  /// `cluster` for something new. Throws Refusal if the cluster is not ready for the gang.
  virtual void inspect(const Context& /*context*/, const Cluster& /*cluster*/) const {}
};

/// A decorator that also adds objects, which gangline labels as its own and puts in the gang's namespace.
class FeatureStep : public Decorator {
 public:
  [[nodiscard]] virtual std::vector<Json> objectsBeforePods(const Context& /*context*/) const { return {}; }
  [[nodiscard]] virtual std::vector<Json> objectsAfterPods(const Context& /*context*/) const { return {}; }

  /// Labels and annotations for the workload object; for a CronJob, for each of its Jobs.
  virtual void decorateWorkload(const Context& /*context*/, const Editor& /*workload*/) const {}
};

struct Guarantee {
  enum class Level {
    none,   ///< gangline warns, with the reason.
    quota,  ///< Admitted together; nodes are not held.
    whole,  ///< All or nothing on nodes.
  };

  Level level;
  std::string reason;
};

/// How the scheduler reads a manifest. gangline looks in these fields, strongest first, to fill in the gang.
struct Traits {
  std::string schedulerName = {};  ///< The usual name; empty if the scheduler binds no pods itself.
  std::vector<Path> queueFields = {};
  std::vector<Path> priorityClassFields = {};
  std::vector<Path> groupFields = {};
  std::string groupApiGroup = {};  ///< The API group of the object that `groupFields` name, if any.
  std::string groupKind = {};      ///< That object's kind. `submit` stops if the cluster lacks it.
  /// The versions of `groupApiGroup` that the plugin can write, best first.
  std::vector<std::string> groupVersions = {};
  /// The scheduler holds nodes with a placeholder pod for each member, so a ResourceQuota needs room for
  /// both.
  bool usesPlaceholders = false;
  /// For `Scheduler::joining`: the labels with which the scheduler takes a held pod on its own.
  std::map<std::string, std::string> surplusLabels = {};
  /// If false, gangline refuses a workload whose operator's fields name a queue.
  bool hasQueues = true;
  /// The plugin honours `Gang::timeoutSeconds`. Otherwise gangline refuses a workload that states one.
  bool takesTimeout = false;
  /// As `KIND.GROUP`, for a scheduler with priority classes of its own. The webhook then fills in
  /// `Gang::priority`.
  std::string priorityClassKind = {};
  /// An API server may drop the fields that the plugin writes, so `submit` and `serve` read them back.
  bool hasFeatureGates = false;
  /// What the plugin understands: `topology`, `replicas`, `queueing` and `queued`. See
  /// docs/plugin-protocol.md.
  std::vector<std::string> features = {};
};

/// A group whose pods gangline is deleting.
struct EndingGroup {
  std::string namespaceName;
  std::string name;
  Json options;
};

/// What the scheduler itself keeps for a group. Objects that the plugin added need no mention.
struct Release {
  std::vector<Reference> objects = {};       ///< Deleted after the pods, unless the group is the user's.
  std::vector<std::string> finalizers = {};  ///< Removed from those objects and from the deleted pods.
};

/// A scheduler's plugin. It runs as the last step, and states the gang's guarantee.
class Scheduler : public FeatureStep {
 public:
  /// What becomes of a gang whose pool adds, removes and replaces pods.
  struct Resizing {
    enum class Growth {
      /// The gang is planned again, and its objects are changed to match. Its minimum is lowered before pods
      /// go, and raised after they have come.
      follow,
      /// The group keeps the size that it started with, and further pods join it. When it has no working pods
      /// left, or shrinks before it has started, a group of another name takes its place.
      join,
      /// The group has exactly the minimum that it started with. Each further pod is planned as a gang of its
      /// own, once the group has started. When the group has no pods left, a new group replaces it.
      apart,
    };

    Growth growth = Growth::follow;
    /// The guarantee for pods that are added later. Without a reason, gangline says that they may be placed
    /// one by one.
    Guarantee guarantee = {Guarantee::Level::none, ""};
    /// For `follow`: a running gang's minimum may count only pods that have nodes.
    bool raisesOnceBound = false;
    /// If set, no role may go below the `minAvailable` that it started with. `apart` implies that.
    std::string whyNoShrink = {};
    /// If set, a controller's count can change only to 0 and back, so `apply` does not resize it in place.
    std::string whyFixed = {};
  };

  /// What `gangline suspend` and `resume` must do besides setting the workload's own field.
  struct Suspension {
    /// For a scheduler that admits a workload by setting that field itself. gangline then leaves the field
    /// alone, and switches off the object that the scheduler has made for the workload.
    struct Admission {
      std::string apiGroup;
      std::string kind;
      std::string uidLabel;  ///< The object's label that holds the uid of the workload, which owns it.
      Path activeField;      ///< The object's field that is false while the gang is suspended.
      Path queueField;       ///< The object's field that is given the workload's queue when it is resumed.
      /// A workload that is created suspended has no such object yet. Until it is resumed, its label
      /// `queueLabel` names `idleQueue`, a queue that does not exist.
      std::string queueLabel;
      std::string idleQueue;
    };

    std::optional<Admission> admission = {};
    /// For so long after a group's last pod has gone, new pods in that group are no gang. `resume` waits.
    int memorySeconds = 0;
    /// If set, the gang could not start again, and `suspend` refuses it.
    std::string whyNot = {};
  };

  /// For a group that fails if it gets more pods than it has places for. `decorate` then leaves the pods
  /// outside the group, and has the scheduler hold them. `gangline serve` creates the group, and lets each
  /// pod join once its role has a free place. A pod for which there is none gets the traits' `surplusLabels`,
  /// as do all pods of a gang that is not `served`.
  struct Joining {
    Json metadata;                            ///< The `labels` and `annotations` that make a pod a member.
    std::map<std::string, Path> countFields;  ///< By role, the group's field that has its number of places.
  };

  [[nodiscard]] virtual Traits traits() const { return {}; }
  /// Empty if the pods are members of their group from the start.
  [[nodiscard]] virtual std::optional<Joining> joining(const Context& /*context*/) const { return {}; }

  [[nodiscard]] virtual Guarantee guarantee(const Context& /*context*/) const {
    return {Guarantee::Level::none, "the plugin states no guarantee"};
  }

  [[nodiscard]] virtual Release release(const EndingGroup& /*group*/) const { return {}; }

  /// Called with the manifest's counts by `submit` and `apply`, and before a pool starts. Throws Refusal if a
  /// pool cannot manage the gang.
  [[nodiscard]] virtual Resizing resizing(const Context& /*context*/) const { return {}; }

  /// The gang is read from the workload as it is stored, so it has the keys that the plugin wrote.
  [[nodiscard]] virtual Suspension suspension(const Context& /*context*/) const { return {}; }
};

}  // namespace gangline::sdk
