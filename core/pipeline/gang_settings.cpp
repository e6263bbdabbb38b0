#include "pipeline/gang_settings.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/holders.hpp"

namespace gangline {
namespace {

class SettingsChoice {
 public:
  SettingsChoice(Intake& intake, const WorkloadAnnotations& annotations, const Settings& settings)
      : intake_(intake),
        workload_(intake.workload),
        gang_(workload_.gang),
        traits_(intake.scheduler != nullptr ? intake.scheduler->traits : noTraits_),
        annotations_(annotations),
        settings_(settings) {}

  void run() {
    intake_.userGroup = statedIn(workload_, traits_.groupFields).value;
    chooseQueue();
    choosePriorityClass();
    takeGroupSettings();
    // What is left is the default scheduler's name or an alias, which would beat the plugin's default.
    if (!gang_.schedulerName.empty()) overrule({{"spec", "schedulerName"}}, gang_.schedulerName);

    for (const auto& [what, name] :
         {std::pair{"priority class", gang_.priorityClass}, {"schedulerName", gang_.schedulerName}}) {
      if (name.empty() || isDnsSubdomain(name)) continue;
      throw workload_.origin().error(fmt::format(
          "{} is not a valid {}; use lower-case letters, digits, `-` and `.`", inQuotes(name), what));
    }
  }

 private:
  void chooseQueue() {
    StatedValue operators = workload_.own.queue;
    if (operators && !traits_.hasQueues && settings_.queue.flag.empty() && !annotations_.queue) {
      refuse(std::exchange(operators, {}).origin, "has no queues");
    }
    Setting queue =
        chooseSetting(settings_.queue,
                      {annotations_.queue, statedIn(workload_, traits_.queueFields), operators}, workload_);
    gang_.queue = std::move(queue.value);
    intake_.sources.queue = std::move(queue.source);
    overrule(traits_.queueFields, gang_.queue);
  }

  void choosePriorityClass() {
    const std::vector<FieldPath>& fields = traits_.priorityClassFields;
    StatedValue ownKey;
    if (const FieldPath* field = firstStated(gang_.workload, fields)) {
      ownKey = {std::string(textAt(gang_.workload, *field)),
                workload_.origin().at(workload_.workloadPath.value_or(FieldPath()) / *field)};
    }
    StatedValue operators = workload_.own.priorityClass;
    // An operator's field names a PriorityClass. A scheduler with classes of its own reads that from the
    // pods.
    if (operators && !traits_.priorityClassKind.kind.empty()) {
      const std::string name = std::exchange(operators, {}).value;
      for (std::size_t role = 0; role < gang_.roles.size(); ++role) {
        intake_.overruled.push_back({role, {"spec", "priorityClassName"}, name, Edit::Mode::byDefault});
      }
    }
    const bool isForced = !settings_.priorityClass.flag.empty() || annotations_.priorityClass;
    // The pods keep their own class beside another for the group.
    const StatedValue pods =
        isForced || !(ownKey || operators) ? priorityClassOfPods(workload_, fields) : StatedValue();
    Setting chosen = chooseSetting(settings_.priorityClass,
                                   {annotations_.priorityClass, ownKey, operators, pods}, workload_);
    gang_.priorityClass = std::move(chosen.value);
    intake_.sources.priorityClass = std::move(chosen.source);
    if (isForced) overrule(fields, gang_.priorityClass);
  }

  void takeGroupSettings() {
    const OwnSettings& own = workload_.own;
    if (intake_.scheduler == nullptr) return;
    if (own.resources) refuse(*own.resources, "is given what the pods ask for, and no other amounts");
    if (!own.timeout) return;
    if (!traits_.takesTimeout) return refuse(own.timeout.origin, "has no such timeout");
    gang_.timeoutSeconds = parseNumber<int>(own.timeout.value);
    intake_.sources.timeout = own.timeout.origin.locate({}).display();
  }

  /// The webhook only warns, since the workload is already stored, and its pods may be replacing running
  /// ones.
  void refuse(const Origin& field, std::string_view reason) {
    const std::string message =
        fmt::format("cannot be carried over, since {} {}; remove it", intake_.scheduler->step.name, reason);
    if (!settings_.isServed) throw field.error(message);
    workload_.warnings.push_back(field.warning(message));
  }

  /// Edits for those of `fields` that disagree with `value`. A key with no prefix is, by Kubernetes'
  /// convention, the user's own and may mean something else too, so it stays.
  void overrule(const std::vector<FieldPath>& fields, const std::string& value) {
    forEachHolder(workload_, [&](const Holder& holder) {
      if (!holder.role && !workload_.workloadPath) return;
      for (const auto& field : fields) {
        const std::string_view stated = textAt(holder.value, field);
        const bool isPrivate =
            field.segments().front() == "metadata" && field.last().find('/') == std::string::npos;
        if (stated.empty() || stated == value || isPrivate) continue;
        intake_.overruled.push_back(
            {holder.role, field, value.empty() ? Json() : Json(value), Edit::Mode::set, {{holder.pod, 1}}});
      }
    });
  }

  Intake& intake_;
  Workload& workload_;
  Gang& gang_;
  const SchedulerTraits noTraits_ = {};
  const SchedulerTraits& traits_;
  const WorkloadAnnotations& annotations_;
  const Settings& settings_;
};

}  // namespace

Setting chooseSetting(const Layered& layers, const std::vector<StatedValue>& stated, Workload& workload) {
  const auto strongest = std::ranges::find_if(stated, &StatedValue::operator bool);
  Setting chosen{layers.config, layers.config.empty() ? "" : "the config"};
  if (!layers.flag.empty()) {
    chosen = {layers.flag, "a flag"};
  } else if (strongest != stated.end()) {
    chosen = {strongest->value, strongest->origin.locate({}).display()};
  }
  for (const auto& given : stated) {
    if (!given || given.value == chosen.value) continue;
    std::string winner = strongest == stated.begin() ? "the annotation's" : chosen.source + ", which says";
    if (!layers.flag.empty()) winner = workload.gang.served ? "the administrator's" : "the flag's";
    workload.warnings.push_back(given.origin.warning(
        fmt::format("{} is overruled by {} {}", inQuotes(given.value), winner, inQuotes(chosen.value))));
  }
  return chosen;
}

void settleSettings(Intake& intake, const WorkloadAnnotations& annotations, const Settings& settings) {
  SettingsChoice(intake, annotations, settings).run();
}

StatedValue priorityClassOfPods(const Workload& workload, const std::vector<FieldPath>& fields) {
  const std::vector<Role>& roles = workload.gang.roles;
  std::vector<std::size_t> order(roles.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  // The API server sorts a mapping's keys, and the choice must be the same once the workload is stored.
  if (workload.hasRolesInMapping)
    std::ranges::sort(order, {}, [&](std::size_t role) { return roles[role].name; });
  for (const std::size_t role : order) {
    for (std::size_t index = 0; index < roles[role].pods.size(); ++index) {
      const Json& pod = roles[role].pods[index];
      if (const FieldPath* field = firstStated(pod, fields)) {
        return {std::string(textAt(pod, *field)), workload.podOrigin(role, index).at(*field)};
      }
    }
  }
  return {};
}

}  // namespace gangline
