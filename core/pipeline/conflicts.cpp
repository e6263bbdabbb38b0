#include "pipeline/conflicts.hpp"

#include <algorithm>
#include <array>
#include <fnmatch.h>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gang/topology.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/annotations.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/own_topology.hpp"
#include "pipeline/queueing.hpp"

namespace gangline {
namespace {

constexpr std::string_view kubeScheduler = "default-scheduler";

bool contains(const auto& list, const auto& value) { return std::ranges::find(list, value) != list.end(); }

/// Empty unless users state a setting in that label or annotation.
std::optional<SchedulerMarks::Meaning> meaningOfKey(const FieldPath& field, const PlannerConfig& config) {
  for (const SchedulerMarks& marks : config.marks) {
    for (const auto& [pattern, meaning] : marks.settings) {
      if (SchedulerMarks::matches(pattern, field.last())) return meaning;
    }
  }
  return std::nullopt;
}

bool isPartOf(const SchedulerMarks& marks, const Scheduler& scheduler) {
  return std::ranges::any_of(scheduler.plugins(),
                             [&](const Scheduler& one) { return one.step.name == marks.plugin; });
}

bool isTopologyKey(const FieldPath& field, const PlannerConfig& config) {
  return field.isAnnotation() && std::ranges::any_of(config.marks, [&](const SchedulerMarks& marks) {
           return contains(marks.topology.all(), field.last()) || marks.topology.name == field.last();
         });
}

std::string_view schedulerNameOf(const Json& pod) { return textAt(pod, {"spec", "schedulerName"}); }

struct Rival {
  FieldPath field;
  std::string claim;
};

class RivalSearch {
 public:
  RivalSearch(const Scheduler& selected, const PlannerConfig& config, std::string_view schedulerName)
      : selected_(selected), marks_(config.marks), schedulerName_(schedulerName) {}

  [[nodiscard]] std::vector<Rival> in(const Holder& holder) const {
    std::vector<Rival> rivals;
    const Field spec = holder.root()["spec"];
    const std::string named = spec["schedulerName"].text();
    if (!isOwnName(named)) {
      rivals.push_back({{"spec", "schedulerName"}, "names the scheduler " + inQuotes(named)});
    }
    for (const char* native : {"schedulingGroup", "workloadRef"}) {
      if (!spec[native] || isOwnField(spec[native].path())) continue;
      rivals.push_back({{"spec", native}, "belongs to Kubernetes' own gang scheduling"});
    }
    for (const char* map : {"labels", "annotations"}) {
      for (const auto& entry : holder.root()["metadata"][map].members()) {
        if (const auto owners = rivalsOwning(entry.path(), named); !owners.empty()) {
          rivals.push_back({entry.path(), "belongs to " + join(owners, " or ")});
        }
      }
    }
    return rivals;
  }

 private:
  [[nodiscard]] bool ownMarks(const std::function<bool(const SchedulerMarks&)>& say) const {
    return std::ranges::any_of(
        marks_, [&](const SchedulerMarks& marks) { return isPartOf(marks, selected_) && say(marks); });
  }

  [[nodiscard]] bool isOwnName(const std::string& name) const {
    // Under a plugin that binds no pods, any scheduler may, unless it is one that wants a gang of its own.
    const auto isNamed = [&](const SchedulerMarks& marks) { return contains(marks.schedulerNames, name); };
    if (schedulerName_.empty() && std::ranges::none_of(marks_, isNamed)) return true;
    return name.empty() || name == kubeScheduler || name == schedulerName_ ||
           name == selected_.traits.schedulerName || ownMarks(isNamed);
  }

  [[nodiscard]] bool isOwnField(const FieldPath& field) const {
    const SchedulerTraits& traits = selected_.traits;
    const auto isWithin = [&](const FieldPath& own) { return own.startsWith(field); };
    return std::ranges::any_of(traits.groupFields, isWithin) || contains(traits.queueFields, field) ||
           contains(traits.priorityClassFields, field) ||
           ownMarks([&](const SchedulerMarks& marks) { return marks.hasKey(field.last()); });
  }

  /// Schedulers share keys. So a group that a pod names beside another scheduler's name is that
  /// scheduler's, even under the selected one's key: keeping it would leave the pod waiting for ever.
  [[nodiscard]] std::vector<std::string> rivalsOwning(const FieldPath& field,
                                                      const std::string& named) const {
    std::vector<std::string> owners;
    for (const auto& marks : marks_) {
      if (!marks.hasKey(field.last()) || contains(owners, marks.plugin)) continue;
      if (contains(marks.schedulerNames, named)) {
        owners = {marks.plugin};
        break;
      }
      owners.push_back(marks.plugin);
    }
    if (owners.empty()) return owners;
    const bool followsTheName = !isOwnName(named) && !selected_.traits.schedulerName.empty() &&
                                contains(selected_.traits.groupFields, field);
    if (!followsTheName && isOwnField(field)) owners.clear();
    return owners;
  }

  const Scheduler& selected_;
  const std::vector<SchedulerMarks>& marks_;
  std::string_view schedulerName_;
};

/// Throws at the first field that it is shown, unless the settings say to overwrite.
class Clearance {
 public:
  Clearance(Workload& workload, const Scheduler& selected, const PlannerConfig& config)
      : workload_(workload), selected_(selected), config_(config) {}

  StepReport run() && {
    clearOwnGang();
    for (const auto& list : workload_.ownGang.hookLists) clearHooks(list);
    for (const SchedulerMarks& marks : config_.marks) {
      if (config_.settings.overwrite && !isPartOf(marks, selected_)) carryTopology(marks.topology);
    }
    const RivalSearch search(selected_, config_, workload_.gang.schedulerName);
    forEachHolder(workload_, [&](const Holder& holder) {
      for (const auto& rival : search.in(holder)) clear(holder, rival);
    });
    for (const FieldPath& part : workload_.parts) {
      const Holder holder{*find(workload_.objects.front().value, part), workload_.origin().at(part),
                          std::nullopt};
      for (const auto& rival : search.in(holder)) {
        if (rival.field.startsWith({"metadata"})) clearFromPart(holder, rival, part);
      }
    }
    return std::move(report_);
  }

 private:
  void refuseUnlessOverwriting(const Origin& origin, const FieldPath& field, const std::string& claim) const {
    if (config_.settings.overwrite) return;
    throw origin.error(
        claim + (config_.settings.isServed ? "; remove it" : "; remove it, or pass --overwrite"), field);
  }

  void note(const std::string& role, const FieldPath& field, Json value = nullptr) {
    std::string name = field.display();
    const auto isSame = [&](const StepReport::Change& old) { return old.role == role && old.field == name; };
    if (std::ranges::none_of(report_.changes, isSame)) {
      report_.changes.push_back({role, std::move(name), std::move(value)});
    }
  }

  void clear(const Holder& holder, const Rival& rival) {
    const auto& [field, claim] = rival;
    const Gang& gang = workload_.gang;
    refuseUnlessOverwriting(holder.origin, field,
                            fmt::format("{}, but the scheduler is {}", claim, selected_.step.name));
    if (holder.role && field.isLabel() && contains(gang.selectorKeys, field.last())) {
      workload_.warnings.push_back(
          holder.origin.warning(claim + ", but stays because the selector matches it", field));
      return;
    }
    if (field == FieldPath{"spec", "schedulerName"}) carryPrivateLabels(holder);
    const auto meaning = meaningOfKey(field, config_);
    if (meaning && !isTopologyKey(field, config_)) carryOver(holder, field, *meaning);
    erase(holder.value, field);
    note(roleOf(holder), field);
  }

  /// The other scheduler would act on the part by itself. Only the whole can have a setting.
  void clearFromPart(const Holder& part, const Rival& rival, const FieldPath& path) {
    refuseUnlessOverwriting(part.origin, rival.field,
                            fmt::format("{}, but the scheduler is {}", rival.claim, selected_.step.name));
    if (const auto meaning = meaningOfKey(rival.field, config_); meaning && !hasStronger(*meaning)) {
      throw part.origin.error("cannot be carried over; remove it, or move it to the " + workload_.gang.kind,
                              rival.field);
    }
    erase(part.value, rival.field);
    note("", path / rival.field);
  }

  [[nodiscard]] std::string roleOf(const Holder& holder) const {
    return holder.role ? workload_.gang.roles[*holder.role].name : "";
  }

  /// Whether a flag states the setting, or the workload does in a way that stays.
  bool hasStronger(SchedulerMarks::Meaning meaning) {
    using enum SchedulerMarks::Meaning;
    const WorkloadAnnotations stated = readAnnotations(workload_);
    const Settings& settings = config_.settings;
    const OwnSettings& own = workload_.own;
    if (meaning == queue) {
      return !settings.queue.flag.empty() || stated.queue || own.queue ||
             statedIn(workload_, selected_.traits.queueFields);
    }
    if (meaning == minimum)
      return stated.minAvailable || own.minimum || schedulersMinimum(workload_, selected_.step.name, config_);
    return meaning == priorityClass && (!settings.priorityClass.flag.empty() || stated.priorityClass);
  }

  /// A label with no prefix is the user's own, and stays. It is a setting only to the scheduler that the pod
  /// names.
  void carryPrivateLabels(const Holder& pod) {
    for (const SchedulerMarks& marks : config_.marks) {
      if (!contains(marks.schedulerNames, schedulerNameOf(pod.value))) continue;
      for (const auto& [key, meaning] : marks.settings) {
        if (key.find('/') != npos) continue;
        carryOver({workload_.gang.workload,
                   workload_.origin().at(workload_.workloadPath.value_or(FieldPath())), std::nullopt},
                  FieldPath::label(key), meaning);
        carryOver(pod, FieldPath::label(key), meaning);
      }
    }
  }

  /// Puts another scheduler's setting in gangline's annotation, unless something stronger is stated. Throws
  /// if it would be lost.
  void carryOver(const Holder& holder, const FieldPath& field, SchedulerMarks::Meaning meaning) {
    using Meaning = SchedulerMarks::Meaning;
    const StatedValue given = StatedValue::of(holder.root().at(field));
    if (!given || hasStronger(meaning)) return;
    const auto annotate = [&](std::string_view key, const std::string& value) {
      assign(holder.value, FieldPath::annotation(key), value);
      note(roleOf(holder), FieldPath::annotation(key), value);
    };
    if (meaning == Meaning::queue && selected_.traits.hasQueues) {
      annotate(keys::queue, given.value);
    } else if (meaning == Meaning::minimum) {
      applyTotalMinimum(given, workload_);
      std::vector<std::string> counts;
      counts.reserve(workload_.gang.roles.size());
      for (const Role& role : workload_.gang.roles)
        counts.push_back(fmt::format("{}={}", role.name, role.minAvailable));
      annotate(keys::minAvailable, join(counts, ","));
    } else {
      throw given.origin.error(
          fmt::format("cannot be carried over to {}; remove it{}", selected_.step.name,
                      meaning == Meaning::priorityClass ? ", or pass --priority-class" : ""));
    }
  }

  /// Puts another scheduler's topology in gangline's annotations, unless something stronger is stated. Throws
  /// if a requirement would be lost.
  void carryTopology(const SchedulerMarks::TopologyKeys& topologyKeys) {
    const Settings& settings = config_.settings;
    OwnTopology own = readOwnTopology(workload_, topologyKeys, settings);
    if (!own.origin) return;
    const WorkloadAnnotations stated = readAnnotations(workload_);
    const auto annotate = [&](std::string_view key, const std::string& value) {
      forEachHolder(workload_, [&](const Holder& holder) {
        if (value.empty() || holder.role.has_value() == workload_.workloadPath.has_value()) return;
        assign(holder.value, FieldPath::annotation(key), value);
        note(roleOf(holder), FieldPath::annotation(key), value);
      });
    };
    const auto asLoss = [&](Diagnostic why) {
      why.message = fmt::format("cannot be carried over to {}, since {}", selected_.step.name, why.message);
      return why;
    };
    if (settings.requireTopology.empty() && !stated.requireTopology) {
      if (own.lostRequirement) {
        own.lostRequirement->message +=
            "; remove it, or state the topology in " + std::string(keys::requireTopology);
        throw Error(asLoss(*own.lostRequirement));
      }
      annotate(keys::requireTopology, toString(own.constraints, true));
    }
    if (settings.preferTopology.empty() && !stated.preferTopology) {
      if (own.lostPreference) workload_.warnings.push_back(asLoss(*own.lostPreference));
      annotate(keys::preferTopology, toString(own.constraints, false));
    }
  }

  /// Even for the selected scheduler: the operator would make a second group, and move the pods into it.
  void clearOwnGang() {
    if (!workload_.ownGang.elsewhere.empty()) throw workload_.origin().error(workload_.ownGang.elsewhere);
    for (const auto& field : workload_.ownGang.fields) {
      refuseUnlessOverwriting(workload_.origin(), field,
                              "asks its operator for a gang, which would replace gangline's");
      // A mapping holds settings, whose meaning only the kind's operator knows.
      if (const Field request = workload_.root().at(field);
          request.json().is_structured() && !isBlank(request.json())) {
        request.fail(
            "has settings that cannot be carried over; remove it, and state them in gangline's annotations");
      }
      erase(workload_.objects.front().value, field);
      erase(workload_.gang.workload, field);
      note("", field);
    }
  }

  void clearHooks(const FieldPath& list) {
    std::vector<std::string> hooks = split(workload_.root().at(list).text(), ',');
    const auto namesScheduler = [&](const std::string& hook) {
      const auto names = split(lowerCase(std::string(trim(hook))), '.');
      return std::ranges::any_of(config_.marks, [&](const SchedulerMarks& marks) {
        return !names.empty() && names.back() == marks.plugin + "featurestep";
      });
    };
    if (std::erase_if(hooks, namesScheduler) == 0) return;
    refuseUnlessOverwriting(workload_.origin(), list,
                            "has a step that makes a gang, which would replace gangline's");
    Json& manifest = workload_.objects.front().value;
    assign(manifest, list, join(hooks, ","));
    if (hooks.empty()) erase(manifest, list);
    note("", list, hooks.empty() ? Json() : Json(join(hooks, ",")));
  }

  Workload& workload_;
  const Scheduler& selected_;
  const PlannerConfig& config_;
  StepReport report_{"--overwrite"};
};

}  // namespace

StepReport removeRivals(Workload& workload, const Scheduler& selected, const PlannerConfig& config) {
  return Clearance(workload, selected, config).run();
}

bool isSchedulersKey(std::string_view key, const PlannerConfig& config) {
  return std::ranges::any_of(config.marks, [&](const SchedulerMarks& marks) { return marks.hasKey(key); });
}

void removeOwnKeys(Json& pod, const Scheduler& scheduler, const PlannerConfig& config) {
  for (const auto& field : scheduler.traits.groupFields) {
    if (field.isLabel() || field.isAnnotation()) erase(pod, field);
  }
  for (const SchedulerMarks& marks : config.marks) {
    if (!isPartOf(marks, scheduler)) continue;
    for (const char* map : {"labels", "annotations"}) {
      eraseKeysIf(pod, {"metadata", map}, [&](const std::string& key) { return marks.hasKey(key); });
    }
  }
}

void removeDefaultGroup(Json& pod, const PlannerConfig& config) {
  for (const auto& marks : config.marks) {
    if (marks.defaultGroups.empty()) continue;
    for (const auto& key : marks.groupKeys) {
      const std::string group(textAt(pod, FieldPath::label(key)));
      const auto matches = [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), group.c_str(), 0) == 0;
      };
      if (std::ranges::any_of(marks.defaultGroups, matches)) erase(pod, FieldPath::label(key));
    }
  }
}

std::string_view markedGroupOf(const Json& pod, const PlannerConfig& config) {
  const std::array maps = {find(pod, {"metadata", "labels"}), find(pod, {"metadata", "annotations"})};
  for (const auto& marks : config.marks) {
    for (const auto& key : marks.groupKeys) {
      for (const Json* map : maps) {
        const Json* value = map != nullptr ? child(*map, key) : nullptr;
        const std::string_view group = value != nullptr ? textAt(*value, {}) : "";
        if (!group.empty() && (marks.hasKey(key) || contains(marks.schedulerNames, schedulerNameOf(pod))))
          return group;
      }
    }
  }
  return {};
}

const SchedulerMarks* marksOn(const Json& pod, const PlannerConfig& config) {
  const auto hasKeyIn = [&](const SchedulerMarks& marks, const char* map) {
    return std::ranges::any_of(membersAt(pod, {"metadata", map}),
                               [&](const auto& entry) { return marks.hasKey(entry.first); });
  };
  const SchedulerMarks* named = nullptr;
  const std::string_view name = schedulerNameOf(pod);
  for (const auto& marks : config.marks) {
    if (marks.schedulerNames.empty() && (hasKeyIn(marks, "labels") || hasKeyIn(marks, "annotations"))) {
      return &marks;
    }
    if (named == nullptr && contains(marks.schedulerNames, name)) named = &marks;
  }
  return named;
}

std::string holderOf(const Json& pod, const PlannerConfig& config) {
  if (const SchedulerMarks* marks = marksOn(pod, config); marks != nullptr && marks->schedulerNames.empty()) {
    return marks->plugin;
  }
  const std::string_view name = schedulerNameOf(pod);
  return std::string(name.empty() ? kubeScheduler : name);
}

bool namesAnotherScheduler(std::string_view schedulerName, const Scheduler& selected,
                           const PlannerConfig& config) {
  return schedulerName.empty() || schedulerName == kubeScheduler ||
         std::ranges::any_of(config.marks, [&](const SchedulerMarks& marks) {
           return !isPartOf(marks, selected) && contains(marks.schedulerNames, schedulerName);
         });
}

}  // namespace gangline
