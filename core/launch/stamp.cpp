#include "launch/stamp.hpp"

#include <random>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr int stampFormat = 1;

// Stored stamps hold these two sums. A change to what goes into either makes every gang on a cluster look
// like a different one, so it needs a new format.

std::string manifestSum(const Workload& workload) {
  std::string text;
  for (const auto& object : workload.objects) text += canonicalText(object.value);
  if (workload.createsPods) {  // Its templates may be in other files.
    for (const auto& role : workload.gang.roles) text += canonicalText(role.pods.front());
  }
  return fingerprint(text, 16);
}

std::string settingsSum(const Intake& intake, const Toolbox& toolbox) {
  const Gang& gang = intake.workload.gang;
  std::string text = fmt::format("{}\n{}\n{}\n{}\n", gang.schedulerName, gang.queue, gang.priorityClass,
                                 toolbox.settings.runId);
  for (const auto& [file, patch] : toolbox.podTemplates) text += file.role + canonicalText(patch.value);
  for (const auto& step : toolbox.steps) text += step.name + step.options;
  if (intake.scheduler != nullptr) text += intake.scheduler->step.name + intake.scheduler->step.options;
  return fingerprint(text, 16);
}

}  // namespace

Stamp stampFor(const Intake& intake, const Toolbox& toolbox) {
  return {"", manifestSum(intake.workload), settingsSum(intake, toolbox)};
}

std::string newRunId() {
  std::random_device dice;
  return fmt::format("{:08x}{:08x}", dice(), dice());
}

void writeStamp(Json& object, const Stamp& stamp) {
  const Json fields = {
      {"v", stampFormat}, {"run", stamp.run}, {"manifest", stamp.manifest}, {"settings", stamp.settings}};
  assign(object, FieldPath::annotation(keys::submitted), fields.dump());
}

std::optional<Stamp> readStamp(const Json& object) {
  const Json fields = Json::parse(textAt(object, FieldPath::annotation(keys::submitted)), nullptr, false);
  const Json* format = child(fields, "v");
  if (format == nullptr || *format != stampFormat) return std::nullopt;
  const auto text = [&](const char* key) { return std::string(textAt(fields, {key})); };
  return Stamp{text("run"), text("manifest"), text("settings")};
}

}  // namespace gangline
