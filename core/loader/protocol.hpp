#pragma once

// The JSON that crosses the plugin boundary, as described in docs/plugin-protocol.md.
// Nothing that a plugin says is trusted to be well formed.

#include <optional>
#include <string>
#include <vector>

#include "gang/step.hpp"
#include "manifest/field.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

struct OptionSpec {
  std::string name;
  std::string type;
  std::vector<std::string> choices;
};

struct PluginDescription {
  std::vector<OptionSpec> options;
  std::optional<SchedulerTraits> scheduler;
};

PluginDescription readDescription(const Field& answer);

/// `options` is JSON text already, since it is the same for every gang. `more` has further fields.
std::string planRequest(const Gang& gang, std::string_view options, const Json& more = {});

Guarantee readGuarantee(const Field& field);
Contribution readContribution(const Field& answer, const Gang& gang);

ObjectId readReference(const Field& entry, const std::string& namespaceName);

std::string releaseRequest(const std::string& namespaceName, const std::string& group,
                           std::string_view options);
Release readRelease(const Field& answer, const std::string& namespaceName);

/// The request for these two is that of `plan`.
Resizing readResizing(const Field& answer);
SuspensionRules readSuspensionRules(const Field& answer);

}  // namespace gangline
