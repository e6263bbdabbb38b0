#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "gang/step.hpp"
#include "manifest/field.hpp"
#include "settings/settings.hpp"

namespace gangline {

/// The value of `scheduler` that selects no plugin.
inline constexpr std::string_view noScheduler = "none";

/// What a plugin may list in its `describe` answer. docs/plugin-protocol.md describes each.
namespace features {
inline constexpr const char* topology = "topology";
inline constexpr const char* replicas = "replicas";
inline constexpr const char* queueing = "queueing";
inline constexpr const char* queued = "queued";
}  // namespace features

/// How a scheduler reads a manifest. Fields are within a pod or the workload object, strongest first.
struct SchedulerTraits {
  std::string schedulerName;  ///< Empty if it binds no pods itself.
  std::vector<FieldPath> queueFields;
  std::vector<FieldPath> priorityClassFields;
  std::vector<FieldPath> groupFields;
  std::string groupApiGroup;  ///< Of the object that `groupFields` name, if there is one.
  std::string groupKind;
  std::vector<std::string> groupVersions;  ///< Those that the plugin can write, best first.
  bool usesPlaceholders = false;
  std::map<std::string, std::string> surplusLabels = {};
  bool hasQueues = true;
  bool takesTimeout = false;
  ObjectId priorityClassKind = {};  ///< With no name. Empty if the scheduler's classes are PriorityClasses.
  bool hasFeatureGates = false;
  std::set<std::string> features = {};

  [[nodiscard]] std::string apiVersionOf(const std::string& version) const {
    return groupApiGroup.empty() ? version : groupApiGroup + "/" + version;
  }
};

/// What a scheduler keeps for a group, and must let go of when its pods are deleted.
struct Release {
  std::vector<ObjectId> objects;
  std::vector<std::string> finalizers;
};

/// What becomes of a gang whose pool adds, removes and replaces pods. sdk/steps.hpp describes each field.
struct Resizing {
  enum class Growth { follow, join, apart };

  Growth growth = Growth::follow;
  Guarantee guarantee = {Guarantee::Level::none, "further pods may be placed one by one"};
  bool raisesOnceBound = false;
  std::string whyNoShrink = {};
  std::string whyFixed = {};
};

/// What suspending a gang takes under a scheduler. sdk/steps.hpp describes each field.
struct SuspensionRules {
  struct Admission {
    std::string apiGroup;
    std::string kind;
    std::string uidLabel;
    FieldPath activeField;
    FieldPath queueField;
    std::string queueLabel;
    std::string idleQueue;
  };

  std::optional<Admission> admission = {};
  int memorySeconds = 0;
  std::string whyNot = {};
};

struct Scheduler {
  Step step;
  SchedulerTraits traits;
  std::function<Release(const std::string& namespaceName, const std::string& group)> release;
  std::function<Resizing(const Gang&)> resize = {};
  std::function<SuspensionRules(const Gang&)> suspend = {};
  std::string ownQueue = {};  ///< Its queue while a queueing plugin has the gang's.
  /// If it is a queueing plugin and a scheduler together: those two, in that order. Each takes the gang as it
  /// is planned for both.
  std::vector<Scheduler> parts = {};

  /// Its parts, or else itself.
  [[nodiscard]] std::span<const Scheduler> plugins() const {
    return parts.empty() ? std::span(this, 1) : std::span(parts);
  }

  /// For all callers but a pool. A plugin may refuse `resize` for a gang that no pool can manage, whose group
  /// then counts as one that keeps its size.
  [[nodiscard]] Resizing resizingOf(const Gang& gang) const {
    try {
      return resize ? resize(gang) : Resizing();
    } catch (const Error& refusal) {
      if (refusal.cause() != Error::Cause::input) throw;
      return {.growth = Resizing::Growth::apart};
    }
  }
};

/// The signs by which a manifest shows that it is meant for a scheduler: its NAME.yaml.
struct SchedulerMarks {
  /// What a key says about the gang. `other` has no form outside this scheduler.
  enum class Meaning { queue, priorityClass, minimum, other };

  /// The annotations in which users state a topology. docs/plugins.md describes each.
  struct TopologyKeys {
    bool areByRole = false;
    std::string required = {};
    std::string preferred = {};
    std::string slice = {};
    std::string sliceSize = {};
    std::string slices = {};
    std::string none = {};
    std::string group = {};
    std::string name = {};
    std::string tier = {};
    std::string mode = {};

    /// Without `name`, which asks for nothing.
    [[nodiscard]] std::array<std::string_view, 9> all() const {
      return {required, preferred, slice, sliceSize, slices, none, group, tier, mode};
    }
  };

  std::string plugin;
  std::vector<std::string> schedulerNames;
  std::vector<std::string> keys;  ///< Of labels and annotations. A final `*` stands for any rest.
  std::vector<std::string> groupKeys;
  std::vector<ObjectId> addedKinds = {};  ///< With no name.
  /// Patterns for the groups that the scheduler's own webhook gives to pods that name none.
  std::vector<std::string> defaultGroups = {};
  /// Those of `keys` in which users state settings.
  std::map<std::string, Meaning> settings = {};
  TopologyKeys topology = {};

  static bool matches(std::string_view pattern, std::string_view key) {
    return pattern.ends_with('*') ? key.starts_with(pattern.substr(0, pattern.size() - 1)) : key == pattern;
  }
  [[nodiscard]] bool hasKey(std::string_view key) const {
    return std::ranges::any_of(keys, [&](std::string_view pattern) { return matches(pattern, key); });
  }
};

struct PodTemplate {
  PodTemplateFile file;
  Parsed patch;
};

/// Everything that planning needs from outside, already read and loaded.
struct PlannerConfig {
  Settings settings;
  std::vector<PodTemplate> podTemplates = {};
  std::vector<Step> steps = {};
  std::vector<SchedulerMarks> marks = {};
  /// By its name, since each workload may choose its own. See SchedulerName. Throws Error.
  std::function<const Scheduler&(const std::string&)> scheduler = {};

  /// The kinds that any installed plugin adds, as ids with no name.
  [[nodiscard]] std::set<ObjectId> addedKinds() const {
    std::set<ObjectId> kinds;
    for (const auto& plugin : marks) kinds.insert(plugin.addedKinds.begin(), plugin.addedKinds.end());
    return kinds;
  }
};

}  // namespace gangline
