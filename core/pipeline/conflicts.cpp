#include "pipeline/conflicts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/holders.hpp"

namespace gangline {
namespace {

constexpr std::string_view kubeScheduler = "default-scheduler";

bool contains(const auto& list, const auto& value) { return std::ranges::find(list, value) != list.end(); }

bool hasKey(const SchedulerMarks& marks, std::string_view key) {
  return std::ranges::any_of(marks.keys, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? key.starts_with(pattern.substr(0, pattern.size() - 1)) : key == pattern;
  });
}

std::string_view schedulerNameOf(const Json& pod) { return textAt(pod, {"spec", "schedulerName"}); }

struct Rival {
  FieldPath field;
  std::string claim;
};

class RivalSearch {
 public:
  RivalSearch(const Scheduler& selected, const Toolbox& toolbox, std::string_view schedulerName)
      : selected_(selected), marks_(toolbox.marks), schedulerName_(schedulerName) {}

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
        if (const SchedulerMarks* owner = rivalOwning(entry.path(), named)) {
          rivals.push_back({entry.path(), "belongs to " + owner->plugin});
        }
      }
    }
    return rivals;
  }

 private:
  [[nodiscard]] bool ownMarks(const std::function<bool(const SchedulerMarks&)>& say) const {
    return std::ranges::any_of(marks_, [&](const SchedulerMarks& marks) {
      return marks.plugin == selected_.step.name && say(marks);
    });
  }

  [[nodiscard]] bool isOwnName(const std::string& name) const {
    return name.empty() || name == kubeScheduler || name == schedulerName_ ||
           name == selected_.traits.schedulerName ||
           ownMarks([&](const SchedulerMarks& marks) { return contains(marks.schedulerNames, name); });
  }

  [[nodiscard]] bool isOwnField(const FieldPath& field) const {
    const SchedulerTraits& traits = selected_.traits;
    return contains(traits.groupFields, field) || contains(traits.queueFields, field) ||
           contains(traits.priorityClassFields, field) ||
           ownMarks([&](const SchedulerMarks& marks) { return hasKey(marks, field.last()); });
  }

  /// Schedulers share keys. So a group that a pod names beside another scheduler's name is that
  /// scheduler's, even under the selected one's key: keeping it would leave the pod waiting for ever.
  [[nodiscard]] const SchedulerMarks* rivalOwning(const FieldPath& field, const std::string& named) const {
    const auto owner = std::ranges::find_if(
        marks_, [&](const SchedulerMarks& marks) { return hasKey(marks, field.last()); });
    if (owner == marks_.end()) return nullptr;
    const bool followsTheName = !isOwnName(named) && !selected_.traits.schedulerName.empty() &&
                                contains(selected_.traits.groupFields, field);
    return followsTheName || !isOwnField(field) ? &*owner : nullptr;
  }

  const Scheduler& selected_;
  const std::vector<SchedulerMarks>& marks_;
  std::string_view schedulerName_;
};

}  // namespace

StepReport removeRivals(Workload& workload, const Scheduler& selected, const Toolbox& toolbox) {
  const Gang& gang = workload.gang;
  const RivalSearch search(selected, toolbox, gang.schedulerName);
  StepReport report{"--overwrite"};
  forEachHolder(workload, [&](const Holder& holder) {
    for (const auto& [field, claim] : search.in(holder)) {
      if (!toolbox.settings.overwrite) {
        throw holder.origin.error(fmt::format("{}, but the scheduler is {}; remove it, or pass --overwrite",
                                              claim, selected.step.name),
                                  field);
      }
      if (holder.role && field.isLabel() && contains(gang.selectorKeys, field.last())) {
        workload.warnings.push_back(
            holder.origin.warning(claim + ", but stays because the selector matches it", field));
        continue;
      }
      erase(holder.value, field);
      if (holder.pod == 0) {
        report.changes.push_back(
            {holder.role ? gang.roles[*holder.role].name : "", field.display(), nullptr});
      }
    }
  });
  return report;
}

void removeOwnKeys(Json& pod, const Scheduler& scheduler, const Toolbox& toolbox) {
  for (const auto& field : scheduler.traits.groupFields) erase(pod, field);
  const auto marks = std::ranges::find(toolbox.marks, scheduler.step.name, &SchedulerMarks::plugin);
  if (marks == toolbox.marks.end()) return;
  for (const char* map : {"labels", "annotations"}) {
    Json* entries = find(pod, {"metadata", map});
    if (entries == nullptr) continue;
    for (auto entry = entries->begin(); entry != entries->end();) {
      entry = hasKey(*marks, entry.key()) ? entries->erase(entry) : std::next(entry);
    }
  }
}

std::string_view markedGroupOf(const Json& pod, const Toolbox& toolbox) {
  for (const auto& marks : toolbox.marks) {
    for (const auto& key : marks.groupKeys) {
      if (!hasKey(marks, key) && !contains(marks.schedulerNames, schedulerNameOf(pod))) continue;
      for (const auto& field : {FieldPath::label(key), FieldPath::annotation(key)}) {
        if (const auto group = textAt(pod, field); !group.empty()) return group;
      }
    }
  }
  return {};
}

bool namesAnotherScheduler(std::string_view schedulerName, const Scheduler& selected,
                           const Toolbox& toolbox) {
  return schedulerName.empty() || schedulerName == kubeScheduler ||
         std::ranges::any_of(toolbox.marks, [&](const SchedulerMarks& marks) {
           return marks.plugin != selected.step.name && contains(marks.schedulerNames, schedulerName);
         });
}

}  // namespace gangline
