#include "pipeline/queueing.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/gang_settings.hpp"
#include "pipeline/intake.hpp"

namespace gangline {
namespace {

using Level = Guarantee::Level;

/// The plugin, as one that is shown each gang through `view`.
Scheduler seeing(const Scheduler& plugin, const std::function<Gang(Gang)>& view) {
  Scheduler part = plugin;
  part.step.run = [view, run = plugin.step.run](const Gang& gang) { return run(view(gang)); };
  part.step.consult = [view, consult = plugin.step.consult](const char* operation, const Gang& gang,
                                                            const Json& more, const auto& read) {
    consult(operation, view(gang), more, read);
  };
  part.resize = [view, resize = plugin.resize](const Gang& gang) { return resize(view(gang)); };
  part.suspend = [view, suspend = plugin.suspend](const Gang& gang) { return suspend(view(gang)); };
  return part;
}

/// A topology is for the scheduler, unless that knows none.
void leaveTopologyToOther(Gang& gang) {
  std::erase_if(gang.topology.constraints, [](const TopologyConstraint& one) { return !one.isInOwnKeys; });
}

Scheduler asQueueing(const Scheduler& plugin, bool takesTopology) {
  return seeing(plugin, [takesTopology, traits = plugin.traits](Gang gang) {
    gang.queued = true;
    gang.schedulerName.clear();
    gang.userGroup.reset();
    gang.groupApiVersion =
        traits.groupVersions.empty() ? "" : traits.apiVersionOf(traits.groupVersions.front());
    if (!takesTopology) leaveTopologyToOther(gang);
    return gang;
  });
}

Scheduler asPlacing(const Scheduler& plugin) {
  return seeing(plugin, [ownQueue = plugin.ownQueue, traits = plugin.traits](Gang gang) {
    gang.queued = true;
    const std::string_view stated = queueStatedBy(gang, traits);
    gang.queue = stated.empty() ? ownQueue : stated;
    // The gang's priority class is one of the queueing plugin's.
    gang.priority.reset();
    gang.priorityClass.clear();
    for (const Role& role : gang.roles) {
      if (gang.priorityClass.empty()) gang.priorityClass = textAt(role.pods.front(), podsClassField());
    }
    if (!traits.features.contains(features::topology)) leaveTopologyToOther(gang);
    return gang;
  });
}

void refuseUsersGroup(const Gang& gang, const Scheduler& queueing) {
  for (const Role& role : gang.roles) {
    const std::string_view group = statedValue(role.pods.front(), queueing.traits.groupFields);
    if (group.empty() || group == gang.group) continue;
    throw Error({fmt::format("its pods name {} as their group under {}; remove that, or do without queueing",
                             inQuotes(group), queueing.step.name)});
  }
}

Contribution planTogether(const Scheduler& queueing, const Scheduler& placing, Gang gang) {
  refuseUsersGroup(gang, queueing);
  Contribution result = queueing.step.run(gang);
  if (result.joining && !gang.served) {
    throw Error(
        {fmt::format("only the webhook can put it under both {} and {}; create it with kubectl where "
                     "that watches, or do without queueing",
                     queueing.step.name, placing.step.name)});
  }
  const Guarantee admission = result.guarantee.value_or(Guarantee());
  // Two gangs could each get part of the quota, and a scheduler that waited for the rest would start neither.
  if (admission.level == Level::none) {
    for (Role& role : gang.roles) {
      role.minAvailable = 0;
      role.initial.reset();
    }
  }
  Contribution placement = placing.step.run(gang);
  std::ranges::move(placement.edits, std::back_inserter(result.edits));
  std::ranges::move(placement.before, std::back_inserter(result.before));
  std::ranges::move(placement.after, std::back_inserter(result.after));
  std::ranges::move(placement.warnings, std::back_inserter(result.warnings));
  if (admission.level != Level::none && placement.guarantee && placement.guarantee->level == Level::whole) {
    result.guarantee = {Level::whole, fmt::format("once {} has admitted it, {}", queueing.step.name,
                                                  placement.guarantee->reason)};
  }
  return result;
}

SchedulerTraits traitsOfBoth(const SchedulerTraits& queueing, SchedulerTraits placing) {
  placing.queueFields = queueing.queueFields;
  placing.hasQueues = queueing.hasQueues;
  placing.priorityClassFields = queueing.priorityClassFields;
  placing.priorityClassKind = queueing.priorityClassKind;
  placing.surplusLabels = queueing.surplusLabels;
  if (queueing.features.contains(features::topology)) placing.features.insert(features::topology);
  if (!queueing.features.contains(features::replicas)) placing.features.erase(features::replicas);
  return placing;
}

}  // namespace

SchedulerName SchedulerName::of(std::string_view text) {
  const auto plus = text.find('+');
  if (plus == npos) return {"", std::string(text)};
  return {std::string(text.substr(0, plus)), std::string(text.substr(plus + 1))};
}

SchedulerName SchedulerName::under(const Settings& settings, std::string placing) {
  if (placing.find('+') != npos) {
    throw Error({inQuotes(placing) + " is not a plugin's name; name the first in the setting `queueing`"});
  }
  std::string queueing = settings.queueing.resolve();
  if (queueing == noScheduler || queueing == placing || placing == noScheduler) queueing.clear();
  return {std::move(queueing), std::move(placing)};
}

Scheduler combine(const Scheduler& queueing, const Scheduler& placing) {
  if (!queueing.traits.features.contains(features::queueing)) {
    throw Error(
        {fmt::format("{} cannot admit gangs for another scheduler; `gangline plugins list` shows which "
                     "plugins have the feature {}",
                     queueing.step.name, features::queueing)});
  }
  if (!placing.traits.features.contains(features::queued)) {
    throw Error(
        {fmt::format("{} cannot wait for {} to admit a gang; set queueing to none, or choose a scheduler "
                     "that has the feature {} in `gangline plugins list`",
                     placing.step.name, queueing.step.name, features::queued)});
  }
  const Scheduler first = asQueueing(queueing, !placing.traits.features.contains(features::topology));
  const Scheduler second = asPlacing(placing);
  Scheduler both;
  both.step.name = SchedulerName{queueing.step.name, placing.step.name}.toString();
  both.step.options = queueing.step.options + placing.step.options;
  both.step.run = [=](const Gang& gang) { return planTogether(first, second, gang); };
  both.traits = traitsOfBoth(queueing.traits, placing.traits);
  both.release = [=](const std::string& namespaceName, const std::string& group) {
    Release kept = first.release(namespaceName, group);
    Release more = second.release(namespaceName, group);
    std::ranges::move(more.objects, std::back_inserter(kept.objects));
    std::ranges::move(more.finalizers, std::back_inserter(kept.finalizers));
    return kept;
  };
  both.resize = [=](const Gang& gang) {
    Resizing admission = first.resize(gang);
    if (admission.growth != Resizing::Growth::follow) return admission;
    Resizing placement = second.resize(gang);
    if (!admission.whyFixed.empty()) placement.whyFixed = admission.whyFixed;
    return placement;
  };
  both.suspend = [=](const Gang& gang) {
    SuspensionRules rules = first.suspend(gang);
    const SuspensionRules more = second.suspend(gang);
    rules.memorySeconds = std::max(rules.memorySeconds, more.memorySeconds);
    if (rules.whyNot.empty()) rules.whyNot = more.whyNot;
    return rules;
  };
  both.parts = {first, second};
  return both;
}

}  // namespace gangline
