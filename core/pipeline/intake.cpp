#include "pipeline/intake.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/gang_settings.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/queueing.hpp"
#include "pipeline/topology_settings.hpp"

namespace gangline {
namespace {

const Scheduler* load(const std::string& name, const StatedValue& given, const PlannerConfig& config) {
  if (name == noScheduler) return nullptr;
  try {
    return &config.scheduler(SchedulerName::under(config.settings, name).toString());
  } catch (const Error& error) {
    if (name != given.value || error.cause() != Error::Cause::input || !error.diagnostic().file.empty()) {
      throw;
    }
    throw given.origin.error(error.what());
  }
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

/// A stated minimum, or the user's own group, counts the pods of all replicas, which then stay one gang.
void settleReplicas(Intake& intake) {
  Workload& workload = intake.workload;
  const Scheduler* scheduler = intake.scheduler;
  if (scheduler == nullptr) return;
  if (scheduler->traits.features.contains(features::replicas) && !workload.hasStatedMinimum &&
      intake.userGroup.empty()) {
    workload.splitIntoReplicas();
  }
  // The admitted replicas would hold their quota, and the scheduler would wait for the others.
  if (!scheduler->parts.empty() && !workload.groupCaveat.empty()) {
    throw workload.origin().error(fmt::format(
        "{} would admit its replicas one by one, and {} would wait for all; create it with kubectl where the "
        "webhook watches, or do without queueing",
        scheduler->parts.front().step.name, scheduler->parts.back().step.name));
  }
}

void checkControllersGroup(const Workload& workload, const std::string& selected) {
  const auto& group = workload.controllersGroup;
  if (!group) return;
  if (group->scheduler != selected) {
    throw workload.origin().error(
        fmt::format("its controller always makes a group for {0}, so it cannot run under {1}; select {0}, or "
                    "write it as another kind, such as a JobSet",
                    group->scheduler, selected));
  }
  int first = 0;
  for (const Role& role : workload.gang.roles) first += role.replicas - role.later;
  if (group->givenMinimum <= first) return;
  throw workload.origin().error(
      fmt::format("its group would wait for ever for {} pods, since only {} exist at first; state that many",
                  group->givenMinimum, first),
      group->minimum.value_or(FieldPath()));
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
                              : settings.scheduler.config == scheduler.plugins().back().step.name;
  return configured && !name.config.empty() ? name.config : scheduler.traits.schedulerName;
}

Intake admit(Workload workload, const PlannerConfig& config) {
  const Settings& settings = config.settings;
  workload.gang.served = settings.isServed;
  WorkloadAnnotations annotations = readAnnotations(workload);

  auto [name, source] = chooseSetting(settings.scheduler, {annotations.scheduler}, workload);
  if (name.empty()) {
    throw workload.origin().error(
        fmt::format("no scheduler is selected; {} {}",
                    settings.isServed ? "annotate it or its namespace"
                                      : "pass --scheduler, set `scheduler` in the config, or annotate it",
                    keys::scheduler));
  }
  settleNamespace(workload, settings.namespaceName);

  Intake intake{std::move(workload), load(name, annotations.scheduler, config)};
  intake.sources.scheduler = std::move(source);
  if (intake.scheduler != nullptr) {
    name = intake.scheduler->step.name;
    checkControllersGroup(intake.workload, name);
    intake.workload.gang.schedulerName = schedulerNameFor(*intake.scheduler, config);
    clearRivals(intake, *intake.scheduler, config);
    // The other scheduler's settings have become annotations.
    if (!intake.removed.changes.empty()) annotations = readAnnotations(intake.workload);
  }
  settleMinimum(schedulersMinimum(intake.workload, name, config), annotations.minAvailable, intake.workload);
  settleSettings(intake, annotations, settings);
  settleReplicas(intake);
  settleTopology(intake, annotations, config);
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
