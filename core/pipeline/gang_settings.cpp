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
      refuseSetting(intake_, std::exchange(operators, {}).origin, "has no queues");
    }
    Setting queue =
        chooseSetting(settings_.queue,
                      {annotations_.queue, statedIn(workload_, traits_.queueFields), operators}, workload_);
    gang_.queue = std::move(queue.value);
    intake_.sources.queue = std::move(queue.source);
    overrule(traits_.queueFields, gang_.queue);
  }

  /// In a label or annotation of the workload object, or else of its pods.
  [[nodiscard]] StatedValue classInSchedulersKeys() const {
    std::vector<FieldPath> keys = traits_.priorityClassFields;
    std::erase(keys, podsClassField());
    const FieldPath* field = firstStated(gang_.workload, keys);
    if (field == nullptr) return priorityClassOfPods(workload_, keys);
    return {std::string(textAt(gang_.workload, *field)),
            workload_.origin().at(workload_.workloadPath.value_or(FieldPath()) / *field)};
  }

  void choosePriorityClass() {
    Layered layers = settings_.priorityClass;
    const bool isForced = !layers.flag.empty() || annotations_.priorityClass;
    const StatedValue ownKey = classInSchedulersKeys();
    const StatedValue& operators = workload_.own.priorityClass;
    const StatedValue pods = priorityClassOfPods(workload_, {podsClassField()});
    if (!isForced && !ownKey) intake_.podsClass = operators ? operators : pods;

    std::vector<StatedValue> stated = {annotations_.priorityClass, ownKey};
    if (traits_.priorityClassKind.kind.empty()) {
      stated.push_back(operators);
      // The pods keep their own class beside another for the group.
      if (std::ranges::count(traits_.priorityClassFields, podsClassField()) > 0 &&
          (isForced || !(ownKey || operators)))
        stated.push_back(pods);
    } else {
      // A scheduler with classes of its own reads a PriorityClass from the pods, unless it is given one of
      // those.
      if (intake_.podsClass) layers.config.clear();
      for (std::size_t role = 0; operators && role < gang_.roles.size(); ++role) {
        intake_.overruled.push_back({role, podsClassField(), operators.value, Edit::Mode::byDefault});
      }
    }
    Setting chosen = chooseSetting(layers, stated, workload_);
    gang_.priorityClass = std::move(chosen.value);
    intake_.sources.priorityClass = std::move(chosen.source);
    if (isForced) overrule(traits_.priorityClassFields, gang_.priorityClass);
  }

  void takeGroupSettings() {
    const OwnSettings& own = workload_.own;
    if (intake_.scheduler == nullptr) return;
    if (own.resources)
      refuseSetting(intake_, *own.resources, "is given what the pods ask for, and no other amounts");
    if (!own.timeout) return;
    if (!traits_.takesTimeout) {
      refuseSetting(intake_, own.timeout.origin, "has no such timeout");
      return;
    }
    gang_.timeoutSeconds = parseNumber<int>(own.timeout.value);
    intake_.sources.timeout = own.timeout.origin.locate({}).display();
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

void refuseSetting(Intake& intake, const Origin& field, std::string_view reason) {
  const std::string message =
      fmt::format("cannot be carried over, since {} {}; remove it", intake.scheduler->step.name, reason);
  if (!intake.workload.gang.served) throw field.error(message);
  intake.workload.warnings.push_back(field.warning(message));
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
