#include "reconcile/application_record.hpp"

#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

constexpr const char* recordFormat = "1";
constexpr const char* recordAuthor = "gangline";

/// The manifest with its template files merged in, since a reader of the record does not have those files.
Json selfContained(const Workload& application) {
  Json manifest = application.objects.front().value;
  for (std::size_t i = 0; i < application.gang.roles.size(); ++i) {
    Json& role = manifest["spec"]["roles"][i];
    if (role.erase("templateFile") > 0) role["template"] = application.gang.roles[i].pods.front();
  }
  return manifest;
}

}  // namespace

ObjectId applicationRecordId(const std::string& namespaceName, const std::string& application) {
  return {"", "ConfigMap", namespaceName, application + ".gangline"};
}

Json makeApplicationRecord(const Plan& plan, const Workload& asRead) {
  const Gang& gang = plan.gang;
  Json record = {
      {"apiVersion", "v1"},
      {"kind", "ConfigMap"},
      {"metadata",
       {{"name", applicationRecordId(gang.namespaceName, gang.name).name},
        {"namespace", gang.namespaceName}}},
      {"data",
       {{"format", recordFormat},
        {"state", "launching"},
        {"minimum", std::to_string(gang.members())},
        {"manifest", selfContained(asRead).dump()}}},
  };
  labelAsMember(record, gang);
  recordCreation(record, {plan.scheduler, gang.group, recordAuthor, workloadOf(gang).reference(),
                          gang.userGroup.has_value()});
  return record;
}

bool isApplicationRecord(const Json& object) {
  if (textAt(object, {"kind"}) != "ConfigMap") return false;
  const auto record = legibleRecordOf(object);
  return record && record->createdBy == recordAuthor;
}

std::optional<ApplicationState> readApplicationState(const Json& record) {
  const std::string_view state = textAt(record, {"data", "state"});
  const Json minimum = Json::parse(textAt(record, {"data", "minimum"}), nullptr, false);
  if (textAt(record, {"data", "format"}) != recordFormat || !minimum.is_number_integer() ||
      (state != "launching" && state != "launched" && state != pooledState)) {
    return std::nullopt;
  }
  return ApplicationState{state != "launching", minimum.get<int>(), state == pooledState};
}

std::optional<ApplicationState> applicationStateOf(const Json& object) {
  return isApplicationRecord(object) ? readApplicationState(object) : std::nullopt;
}

bool isLaunchedRecord(const Json& object) {
  const auto state = applicationStateOf(object);
  return state && state->isLaunched;
}

bool isPooledRecord(const Json& object) {
  const auto state = applicationStateOf(object);
  return state && state->isPooled;
}

Json launchedPatch() { return {{"data", {{"state", "launched"}}}}; }

}  // namespace gangline
