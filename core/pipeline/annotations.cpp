#include "pipeline/annotations.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/queueing.hpp"

namespace gangline {
namespace {

constexpr std::array<std::pair<std::string_view, StatedValue WorkloadAnnotations::*>, 6> wishKeys = {{
    {keys::scheduler, &WorkloadAnnotations::scheduler},
    {keys::queue, &WorkloadAnnotations::queue},
    {keys::priorityClass, &WorkloadAnnotations::priorityClass},
    {keys::minAvailable, &WorkloadAnnotations::minAvailable},
    {keys::requireTopology, &WorkloadAnnotations::requireTopology},
    {keys::preferTopology, &WorkloadAnnotations::preferTopology},
}};

bool asksToBeSkipped(const Field& object) {
  const FieldPath path = FieldPath::annotation(keys::skip);
  return find(object.json(), path) != nullptr && object.at(path).choice({"true", "false"}) == "true";
}

void readAnnotation(WorkloadAnnotations& annotations, const Field& annotation) {
  const std::string& key = annotation.key();
  if (!key.starts_with(keys::prefix) || key == keys::applied || key == keys::skip || key == keys::servedBy ||
      key == keys::suspended) {
    return;
  }
  std::vector<std::string> known = {std::string(keys::skip)};
  for (const auto& [name, given] : wishKeys) {
    if (key == name) {
      (annotations.*given).add(annotation);
      return;
    }
    known.emplace_back(name);
  }
  if (key == keys::gang || key == keys::role || key == keys::enabled) {
    annotation.fail("is a label, not an annotation; move it");
  }
  if (key == keys::workers || key == keys::workerSize) {
    annotation.fail("is only for the webhook, on pods of Spark or Flink or with no owner; remove it");
  }
  annotation.fail("unknown annotation; " + suggest(key, known));
}

void readObject(WorkloadAnnotations& annotations, const Field& object) {
  if (asksToBeSkipped(object)) {
    // A workload with this annotation on the object itself is never read, so here it must be in the wrong
    // place.
    object.at(FieldPath::annotation(keys::skip)).fail("belongs on the workload object itself; move it there");
  }
  const Field metadata = object["metadata"];
  for (const auto& annotation : metadata["annotations"].members()) readAnnotation(annotations, annotation);
  if (const Json* labels = child(metadata.json(), "labels")) {
    const auto refuse = [&](std::string_view key) {
      if (child(*labels, key) != nullptr) {
        metadata["labels"][key].fail("is an annotation, not a label; move it");
      }
    };
    refuse(keys::skip);
    for (const auto& wishKey : wishKeys) refuse(wishKey.first);
  }
}

}  // namespace

Role& roleNamed(std::string_view name, Gang& gang, const Origin& origin) {
  if (name.empty() && gang.roles.size() == 1) return gang.roles.front();
  std::vector<std::string> names;
  for (auto& role : gang.roles) {
    if (role.name == name) return role;
    names.push_back(role.name);
  }
  if (name.empty()) {
    throw origin.error(fmt::format("the gang has several roles; write ROLE=N for any of: {}", join(names)));
  }
  throw origin.error(fmt::format("there is no role {}; {}", inQuotes(name), suggest(name, names)));
}

bool isToBeLeftAlone(const Field& object) {
  const Json* annotations = find(object.json(), {"metadata", "annotations"});
  if (annotations == nullptr) return false;
  // Helm runs a hook before or after all else, and so apart from any group that was added for it.
  const std::string_view local = textAt(*annotations, {"config.kubernetes.io/local-config"});
  return asksToBeSkipped(object) || !textAt(*annotations, {"helm.sh/hook"}).empty() ||
         (!local.empty() && local != "false");
}

std::optional<std::string> whyAnnotationsAreIgnored(const Field& object) {
  const auto isStated = [&](const auto& given) {
    return find(object.json(), FieldPath::annotation(given.first)) != nullptr;
  };
  if (asksToBeSkipped(object) || std::ranges::none_of(wishKeys, isStated)) return std::nullopt;
  return "is a Helm hook or local to kustomize, so it is no gang, whatever its annotations ask";
}

WorkloadAnnotations readAnnotations(Workload& workload) {
  WorkloadAnnotations annotations;
  // A CronJob's own annotations are not those of its workload object, the Job.
  if (workload.workloadPath && !workload.workloadPath->empty()) {
    readObject(annotations, workload.root());
  }
  forEachHolder(workload, [&](const Holder& holder) { readObject(annotations, holder.root()); });
  return annotations;
}

void applyMinAvailable(const StatedValue& given, Workload& workload) {
  if (!given) return;
  for (const std::string_view entry : split(given.value, ',')) {
    const auto equals = entry.find('=');
    const bool named = equals != std::string_view::npos;
    Role& role = roleNamed(named ? trim(entry.substr(0, equals)) : "", workload.gang, given.origin);
    const std::string_view digits = trim(named ? entry.substr(equals + 1) : entry);
    const int most = role.replicas - role.standby;
    const int count = parseNumber<int>(digits).value_or(-1);
    if (count < 0 || (count > most && !workload.isLive)) {
      throw given.origin.error(fmt::format("must be a whole number from 0 to {} for role {}, not {}", most,
                                           role.name, inQuotes(digits)));
    }
    role.minAvailable = std::min(count, most);
    role.counting.push_back(fmt::format("{} is {}", keys::minAvailable, count));
    workload.hasStatedMinimum = true;
  }
}

void applyTotalMinimum(const StatedValue& given, Workload& workload) {
  const int least = parseNumber<int>(trim(given.value)).value_or(-1);
  if (least < 0) throw given.origin.error("must be a whole number, not " + inQuotes(given.value));
  workload.hasStatedMinimum = true;
  workload.setTotalMinimum(least, fmt::format("{} is {}", given.origin.path.last(), least));
}

void settleMinimum(const StatedValue& total, const StatedValue& annotation, Workload& workload) {
  if (total) applyTotalMinimum(total, workload);
  applyMinAvailable(annotation, workload);
  const int members = workload.controllersGroup ? workload.gang.minMember() : workload.gang.members();
  for (const StatedValue* stated : {&total, &std::as_const(workload.own.minimum)}) {
    if (!*stated || workload.isLive || parseNumber<int>(trim(stated->value)) == members) continue;
    const bool isOverruled = annotation || (total && stated != &total);
    workload.warnings.push_back(stated->origin.warning(
        fmt::format("{} {}, so the minimum is {}", inQuotes(stated->value),
                    isOverruled ? "is overruled" : "does not suit its pods", members)));
  }
}

StatedValue statedIn(Workload& workload, const std::vector<FieldPath>& fields) {
  StatedValue stated;
  const auto states = [&](const Json& holder) { return firstStated(holder, fields) != nullptr; };
  // Most workloads state nothing, and a holder's origin is costly.
  if (!states(workload.gang.workload) && std::ranges::none_of(workload.gang.roles, [&](const Role& role) {
        return std::ranges::any_of(role.pods, states);
      })) {
    return stated;
  }
  forEachHolder(workload, [&](const Holder& holder) {
    if (const FieldPath* field = firstStated(holder.value, fields)) stated.add(holder.root().at(*field));
  });
  return stated;
}

StatedValue schedulersMinimum(Workload& workload, const std::string& plugin, const PlannerConfig& config) {
  std::vector<FieldPath> fields;
  const SchedulerName name = SchedulerName::of(plugin);
  for (const SchedulerMarks& marks : config.marks) {
    if (!name.includes(marks.plugin)) continue;
    for (const auto& [key, meaning] : marks.settings) {
      if (meaning == SchedulerMarks::Meaning::minimum) fields.push_back(FieldPath::annotation(key));
    }
  }
  return statedIn(workload, fields);
}

void applyStoredMinAvailable(Workload& workload, const std::string& plugin, const PlannerConfig& config) {
  const FieldPath path = FieldPath::annotation(keys::minAvailable);
  StatedValue minimum;
  minimum.add(workload.root().at(path));
  forEachHolder(workload, [&](const Holder& holder) { minimum.add(holder.root().at(path)); });
  workload.isLive = true;
  try {
    settleMinimum(schedulersMinimum(workload, plugin, config), minimum, workload);
  } catch (const Error&) {
    return;  // It names a role that is gone.
  }
}

}  // namespace gangline
