#include "pipeline/intake.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/holders.hpp"

namespace gangline {
namespace {

const FieldPath* firstStated(const Json& holder, const std::vector<FieldPath>& fields) {
  const auto found =
      std::ranges::find_if(fields, [&](const FieldPath& field) { return !textAt(holder, field).empty(); });
  return found == fields.end() ? nullptr : &*found;
}

/// What the manifest says in the scheduler's own keys.
Wish nativeWish(Workload& workload, const std::vector<FieldPath>& fields) {
  Wish wish;
  forEachHolder(workload, [&](const Holder& holder) {
    if (const FieldPath* field = firstStated(holder.value, fields)) wish.add(holder.root().at(*field));
  });
  return wish;
}

/// Flags, then the workload's wishes in order, then the config. A wish that loses is worth a warning.
std::string choose(const Layered& setting, const std::vector<Wish>& wishes, Workload& workload) {
  const auto strongest = std::ranges::find_if(wishes, &Wish::operator bool);
  std::string chosen = setting.resolve(strongest != wishes.end() ? strongest->value : "");
  for (const auto& wish : wishes) {
    if (!wish || wish.value == chosen) continue;
    workload.warnings.push_back(wish.origin.warning(
        fmt::format("{} is overruled by {} {}", inQuotes(wish.value),
                    setting.flag.empty() ? "the annotation's" : "the flag's", inQuotes(chosen))));
  }
  return chosen;
}

const Scheduler* load(const std::string& name, const Wish& wish, const Toolbox& toolbox) {
  if (name == noScheduler) return nullptr;
  try {
    return &toolbox.scheduler(name);
  } catch (const Error& error) {
    if (name != wish.value || error.cause() != Error::Cause::input || !error.diagnostic().file.empty()) throw;
    throw wish.origin.error(error.what());
  }
}

/// Edits for those of `fields` that disagree with `value`. A key with no prefix is, by Kubernetes'
/// convention, the user's own and may mean something else too, so it stays.
void overrule(Intake& intake, const std::vector<FieldPath>& fields, const std::string& value) {
  forEachHolder(intake.workload, [&](const Holder& holder) {
    if (!holder.role && !intake.workload.workloadPath) return;
    for (const auto& field : fields) {
      const std::string_view stated = textAt(holder.value, field);
      const bool isPrivate =
          field.segments().front() == "metadata" && field.last().find('/') == std::string::npos;
      if (stated.empty() || stated == value || isPrivate) continue;
      intake.overruled.push_back(
          {holder.role, field, value.empty() ? Json() : Json(value), Edit::Mode::set, {{holder.pod, 1}}});
    }
  });
}

void clearRivals(Intake& intake, const Scheduler& scheduler, const Toolbox& toolbox) {
  Workload& workload = intake.workload;
  const std::string marked(markedGroupOf(workload.gang.roles.front().pods.front(), toolbox));
  intake.removed = removeRivals(workload, scheduler, toolbox);
  if (marked != markedGroupOf(workload.gang.roles.front().pods.front(), toolbox)) intake.rivalGroup = marked;
  if (intake.removed.changes.empty() || workload.createsPods) return;
  if (workload.naming == Workload::Naming::shared) {
    // The rival's group may be all that joined these pods.
    for (auto& role : workload.gang.roles) {
      for (auto& pod : role.pods) assign(pod, FieldPath::label(keys::gang), workload.gang.name);
    }
  }
  auto cleared = workload.write();
  for (std::size_t i = 0; i < cleared.size(); ++i) workload.objects[i].value = std::move(cleared[i]);
}

void settleFields(Intake& intake, const Wishes& wishes, const SchedulerTraits& traits,
                  const Settings& settings) {
  Workload& workload = intake.workload;
  Gang& gang = workload.gang;
  intake.userGroup = nativeWish(workload, traits.groupFields).value;

  gang.queue = choose(settings.queue, {wishes.queue, nativeWish(workload, traits.queueFields)}, workload);
  overrule(intake, traits.queueFields, gang.queue);

  // Roles may differ in priority, so the pods speak for the gang only where they agree.
  std::string_view priority = statedValue(gang.workload, traits.priorityClassFields);
  if (priority.empty()) priority = agreedValue(gang, traits.priorityClassFields);
  gang.priorityClass = choose(settings.priorityClass,
                              {wishes.priorityClass, {std::string(priority), workload.origin()}}, workload);
  if (!settings.priorityClass.flag.empty() || wishes.priorityClass) {
    overrule(intake, traits.priorityClassFields, gang.priorityClass);
  }

  // What is left is the default scheduler's name or an alias, which would beat the plugin's default.
  if (!gang.schedulerName.empty()) overrule(intake, {{"spec", "schedulerName"}}, gang.schedulerName);

  for (const auto& [what, name] :
       {std::pair{"priority class", gang.priorityClass}, {"schedulerName", gang.schedulerName}}) {
    if (name.empty() || isDnsSubdomain(name)) continue;
    throw workload.origin().error(fmt::format(
        "{} is not a valid {}; use lower-case letters, digits, `-` and `.`", inQuotes(name), what));
  }
}

void settleNamespace(Workload& workload, const std::string& flag) {
  std::string& name = workload.gang.namespaceName;
  if (name.empty()) name = flag;
  if (!flag.empty() && name != flag) {
    workload.warn(fmt::format("stays {}; -n {} is for workloads that name none", inQuotes(name), flag),
                  {"metadata", "namespace"});
  }
}

}  // namespace

std::string schedulerNameFor(const Scheduler& scheduler, const Toolbox& toolbox) {
  const Settings& settings = toolbox.settings;
  const Layered& name = settings.schedulerName;
  if (!name.flag.empty()) return name.flag;
  // The config's name is that of the config's scheduler, and would misdirect any other's pods.
  const bool configured = settings.scheduler.config.empty()
                              ? !namesAnotherScheduler(name.config, scheduler, toolbox)
                              : settings.scheduler.config == scheduler.step.name;
  return configured && !name.config.empty() ? name.config : scheduler.traits.schedulerName;
}

Intake admit(Workload workload, const Toolbox& toolbox) {
  const Settings& settings = toolbox.settings;
  const Wishes wishes = readWishes(workload);

  const std::string name = choose(settings.scheduler, {wishes.scheduler}, workload);
  if (name.empty()) {
    throw workload.origin().error(fmt::format(
        "no scheduler is selected; pass --scheduler, set `scheduler` in the config, or annotate it {}",
        keys::scheduler));
  }
  settleNamespace(workload, settings.namespaceName);
  applyMinAvailable(wishes.minAvailable, workload);

  Intake intake{std::move(workload), load(name, wishes.scheduler, toolbox)};
  if (intake.scheduler == nullptr) {
    settleFields(intake, wishes, {}, settings);
  } else {
    intake.workload.gang.schedulerName = schedulerNameFor(*intake.scheduler, toolbox);
    clearRivals(intake, *intake.scheduler, toolbox);
    settleFields(intake, wishes, intake.scheduler->traits, settings);
  }
  return intake;
}

std::string sharedGangName(const Field& pod, const Toolbox& toolbox) {
  const Field label = pod.at(FieldPath::label(keys::gang));
  if (!isLabelValue(label.text())) label.fail(notALabel(label.text()));
  if (!label.text().empty()) return label.text();

  Wish wish;
  wish.add(pod.at(FieldPath::annotation(keys::scheduler)));
  const std::string name = toolbox.settings.scheduler.resolve(wish.value);
  const Scheduler* scheduler = name.empty() ? nullptr : load(name, wish, toolbox);
  const std::string_view group =
      scheduler != nullptr ? statedValue(pod.json(), scheduler->traits.groupFields) : "";
  return asLabelValue(group.empty() ? markedGroupOf(pod.json(), toolbox) : group);
}

std::string_view statedValue(const Json& holder, const std::vector<FieldPath>& fields) {
  const FieldPath* field = firstStated(holder, fields);
  return field != nullptr ? textAt(holder, *field) : "";
}

std::string_view agreedValue(const Gang& gang, const std::vector<FieldPath>& fields) {
  const std::string_view first = statedValue(gang.roles.front().pods.front(), fields);
  const auto agrees = [&](const Json& pod) { return statedValue(pod, fields) == first; };
  return std::ranges::all_of(gang.roles,
                             [&](const Role& role) { return std::ranges::all_of(role.pods, agrees); })
             ? first
             : "";
}

}  // namespace gangline
