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
StatedValue nativeWish(Workload& workload, const std::vector<FieldPath>& fields) {
  StatedValue given;
  forEachHolder(workload, [&](const Holder& holder) {
    if (const FieldPath* field = firstStated(holder.value, fields)) given.add(holder.root().at(*field));
  });
  return given;
}

/// Flags, then the workload's wishes in order, then the config. A wish that loses is worth a warning.
std::string choose(const Layered& setting, const std::vector<StatedValue>& annotations, Workload& workload) {
  const auto strongest = std::ranges::find_if(annotations, &StatedValue::operator bool);
  std::string chosen = setting.resolve(strongest != annotations.end() ? strongest->value : "");
  const char* flagsOwner = workload.gang.served ? "the administrator's" : "the flag's";
  for (const auto& given : annotations) {
    if (!given || given.value == chosen) continue;
    workload.warnings.push_back(given.origin.warning(
        fmt::format("{} is overruled by {} {}", inQuotes(given.value),
                    setting.flag.empty() ? "the annotation's" : flagsOwner, inQuotes(chosen))));
  }
  return chosen;
}

const Scheduler* load(const std::string& name, const StatedValue& given, const PlannerConfig& config) {
  if (name == noScheduler) return nullptr;
  try {
    return &config.scheduler(name);
  } catch (const Error& error) {
    if (name != given.value || error.cause() != Error::Cause::input || !error.diagnostic().file.empty()) {
      throw;
    }
    throw given.origin.error(error.what());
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

void clearRivals(Intake& intake, const Scheduler& scheduler, const PlannerConfig& config) {
  Workload& workload = intake.workload;
  const std::string marked(markedGroupOf(workload.gang.roles.front().pods.front(), config));
  intake.removed = removeRivals(workload, scheduler, config);
  if (marked != markedGroupOf(workload.gang.roles.front().pods.front(), config)) intake.rivalGroup = marked;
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

void settleFields(Intake& intake, const WorkloadAnnotations& annotations, const SchedulerTraits& traits,
                  const Settings& settings) {
  Workload& workload = intake.workload;
  Gang& gang = workload.gang;
  intake.userGroup = nativeWish(workload, traits.groupFields).value;

  gang.queue =
      choose(settings.queue, {annotations.queue, nativeWish(workload, traits.queueFields)}, workload);
  overrule(intake, traits.queueFields, gang.queue);

  // Roles may differ in priority, so the pods speak for the gang only where they agree.
  std::string_view priority = statedValue(gang.workload, traits.priorityClassFields);
  if (priority.empty()) priority = agreedValue(gang, traits.priorityClassFields);
  gang.priorityClass =
      choose(settings.priorityClass, {annotations.priorityClass, {std::string(priority), workload.origin()}},
             workload);
  if (!settings.priorityClass.flag.empty() || annotations.priorityClass) {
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

std::string schedulerNameFor(const Scheduler& scheduler, const PlannerConfig& config) {
  const Settings& settings = config.settings;
  const Layered& name = settings.schedulerName;
  if (!name.flag.empty()) return name.flag;
  // The config's name is that of the config's scheduler, and would misdirect any other's pods.
  const bool configured = settings.scheduler.config.empty()
                              ? !namesAnotherScheduler(name.config, scheduler, config)
                              : settings.scheduler.config == scheduler.step.name;
  return configured && !name.config.empty() ? name.config : scheduler.traits.schedulerName;
}

Intake admit(Workload workload, const PlannerConfig& config) {
  const Settings& settings = config.settings;
  workload.gang.served = settings.isServed;
  const WorkloadAnnotations annotations = readAnnotations(workload);

  const std::string name = choose(settings.scheduler, {annotations.scheduler}, workload);
  if (name.empty()) {
    throw workload.origin().error(
        fmt::format("no scheduler is selected; {} {}",
                    settings.isServed ? "annotate it or its namespace"
                                      : "pass --scheduler, set `scheduler` in the config, or annotate it",
                    keys::scheduler));
  }
  settleNamespace(workload, settings.namespaceName);
  applyMinAvailable(annotations.minAvailable, workload);

  Intake intake{std::move(workload), load(name, annotations.scheduler, config)};
  if (intake.scheduler == nullptr) {
    settleFields(intake, annotations, {}, settings);
  } else {
    intake.workload.gang.schedulerName = schedulerNameFor(*intake.scheduler, config);
    clearRivals(intake, *intake.scheduler, config);
    settleFields(intake, annotations, intake.scheduler->traits, settings);
  }
  return intake;
}

std::string sharedGangName(const Field& pod, const PlannerConfig& config) {
  const Field label = pod.at(FieldPath::label(keys::gang));
  if (!isLabelValue(label.text())) label.fail(notALabel(label.text()));
  if (!label.text().empty()) return label.text();

  StatedValue given;
  given.add(pod.at(FieldPath::annotation(keys::scheduler)));
  const std::string name = config.settings.scheduler.resolve(given.value);
  const Scheduler* scheduler = name.empty() ? nullptr : load(name, given, config);
  const std::string_view group =
      scheduler != nullptr ? statedValue(pod.json(), scheduler->traits.groupFields) : "";
  return asLabelValue(group.empty() ? markedGroupOf(pod.json(), config) : group);
}

std::string_view statedValue(const Json& holder, const std::vector<FieldPath>& fields) {
  const FieldPath* field = firstStated(holder, fields);
  return field != nullptr ? textAt(holder, *field) : "";
}

std::string_view queueStatedBy(const Gang& gang, const SchedulerTraits& traits) {
  std::string_view queue = statedValue(gang.workload, traits.queueFields);
  for (const Role& role : gang.roles) {
    if (queue.empty()) queue = statedValue(role.pods.front(), traits.queueFields);
  }
  return queue;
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
