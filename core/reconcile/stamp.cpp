#include "reconcile/stamp.hpp"

#include <array>
#include <random>
#include <set>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gang/topology.hpp"
#include "gangline/names.hpp"
#include "kube/metadata.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/tree.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

constexpr int stampFormat = 1;
constexpr std::array<std::string_view, 5> stageNames = {"record", "before", "workload", "spares", "after"};

// Stored stamps hold these two sums. A change to what goes into either makes every gang on a cluster look
// like a different one, so it needs a new format.

std::string manifestSum(const Workload& workload) {
  std::string text;
  std::multiset<std::string> objects;  // Loose pods are the same gang in any order.
  for (const auto& object : workload.objects) objects.insert(canonicalText(object.value));
  for (const auto& object : objects) text += object;
  if (workload.createsPods) {  // Its templates may be in other files.
    for (const auto& role : workload.gang.roles) text += canonicalText(role.pods.front());
  }
  return fingerprint(text, 16);
}

std::string settingsSum(const Intake& intake, const PlannerConfig& config) {
  const Gang& gang = intake.workload.gang;
  std::string text = fmt::format("{}\n{}\n{}\n{}\n", gang.schedulerName, gang.queue, gang.priorityClass,
                                 config.settings.runId);
  for (const auto& [file, patch] : config.podTemplates) text += file.role + canonicalText(patch.value);
  if (!gang.topology.constraints.empty()) text += toJson(gang.topology).dump();
  for (const auto& step : config.steps) text += step.name + step.options;
  if (intake.scheduler != nullptr) text += intake.scheduler->step.name + intake.scheduler->step.options;
  return fingerprint(text, 16);
}

void noteSentFields(const Json& workload, const FieldPath& mapping, Json& stamp) {
  for (const auto& [name, value] : membersAt(workload, mapping)) {
    const bool lacksKeys =
        value.is_array() && !value.empty() && value.front().is_object() && mergeKey(name).empty();
    if (lacksKeys || name == "parallelism")
      stamp["sent"][(mapping / name).display()] = fingerprint(canonicalText(value), 8);
    if (value.is_object()) noteSentFields(workload, mapping / name, stamp);
  }
}

}  // namespace

Stamp stampFor(const Intake& intake, const PlannerConfig& config) {
  return {"", manifestSum(intake.workload), settingsSum(intake, config), intake.workload.gang.members()};
}

std::string newRunId() {
  std::random_device dice;
  return fmt::format("{:08x}{:08x}", dice(), dice());
}

void writeStamp(Json& object, const Stamp& stamp) {
  Json fields = {
      {"v", stampFormat},           {"run", stamp.run},
      {"manifest", stamp.manifest}, {"settings", stamp.settings},
      {"minimum", stamp.minimum},   {"stage", stageNames.at(static_cast<std::size_t>(stamp.stage))}};
  if (stamp.stage == Stage::workload && !isPod(object)) noteSentFields(object, {"spec"}, fields);
  assign(object, FieldPath::annotation(keys::submitted), fields.dump());
}

std::optional<Stamp> readStamp(const Json& object) {
  const Json fields = Json::parse(textAt(object, FieldPath::annotation(keys::submitted)), nullptr, false);
  const Json* format = child(fields, "v");
  if (format == nullptr || *format != stampFormat) return std::nullopt;
  const auto text = [&](const char* key) { return std::string(textAt(fields, {key})); };
  Stamp stamp{text("run"), text("manifest"), text("settings")};
  stamp.minimum = intAt(fields, {"minimum"}).value_or(stamp.minimum);
  if (const auto* stage = std::ranges::find(stageNames, text("stage")); stage != stageNames.end()) {
    stamp.stage = static_cast<Stage>(stage - stageNames.begin());
  }
  return stamp;
}

bool isFromSameInput(const Json& one, const Json& other) {
  const auto first = readStamp(one);
  const auto second = readStamp(other);
  return first && second && first->asksTheSameAs(*second);
}

std::map<std::string, std::string> sentFieldsOf(const Json& workload) {
  const Json stamp = Json::parse(textAt(workload, FieldPath::annotation(keys::submitted)), nullptr, false);
  std::map<std::string, std::string> sums;
  for (const auto& [field, sum] : membersAt(stamp, {"sent"})) sums.emplace(field, plainText(sum));
  return sums;
}

void markAttempt(Json& object, const std::string& attempt) {
  assign(object, FieldPath::annotation(keys::attempt), attempt);
}

bool isFromAttempt(const Json& object, std::string_view attempt) {
  return textAt(object, FieldPath::annotation(keys::attempt)) == attempt;
}

Stage stageOf(const Json& object) {
  if (const auto stamp = readStamp(object)) return stamp->stage;
  const auto record = legibleRecordOf(object);
  return record && !record->createdBy.empty() && !isPod(object) ? Stage::before : Stage::workload;
}

}  // namespace gangline
