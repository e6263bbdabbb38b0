#include "kinds/application_steps.hpp"

#include <memory>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

using Casts = std::vector<Cast>;

void setPerPod(Contribution& result, const Cast& cast, std::size_t role, const FieldPath& path,
               const std::function<Json(int index)>& value) {
  for (std::size_t pod = 0; pod < cast.indices.size(); ++pod) {
    result.edits.push_back({role, path, value(cast.indices[pod]), Edit::Mode::set, {{pod, 1}}});
  }
}

/// The Application itself is not printed, so its labels and annotations go on its pods and its Service.
Json inheritedMetadata(const Gang& gang) {
  Json metadata = Json::object();
  for (const char* map : {"labels", "annotations"}) {
    for (const auto& [key, value] : membersAt(gang.workload, {"metadata", map})) {
      if (!key.starts_with(keys::prefix) && !value.is_null()) assign(metadata, {map, key}, value);
    }
  }
  return metadata;
}

Contribution inheritMetadata(const Gang& gang) {
  Contribution result;
  const Json metadata = inheritedMetadata(gang);
  for (std::size_t role = 0; role < gang.roles.size(); ++role) {
    result.edits.push_back({role, FieldPath::label(keys::application), gang.name});
    for (const auto& map : metadata.items()) {
      for (const auto& entry : map.value().items()) {
        result.edits.push_back(
            {role, {"metadata", map.key(), entry.key()}, entry.value(), Edit::Mode::byDefault});
      }
    }
  }
  return result;
}

Contribution namePods(const Gang& gang, const Casts& casts) {
  Contribution result;
  for (std::size_t role = 0; role < gang.roles.size(); ++role) {
    setPerPod(result, casts[role], role, {"metadata", "name"},
              [&](int index) { return hostNameOf(gang.name, gang.roles[role].name, index); });
    // Kubernetes' default, Always, would start finished work again.
    result.edits.push_back({role, {"spec", "restartPolicy"}, "Never", Edit::Mode::byDefault});
  }
  return result;
}

void addVariables(Contribution& result, const Gang& gang, std::size_t role, const FieldPath& env,
                  const Cast& cast) {
  const auto variable = [](const char* name, const std::string& value) {
    return Json::object({{"name", name}, {"value", value}});
  };
  const auto path = [&](const char* name) { return env / FieldPath::where("name", name); };
  // Each goes first in the list, where the user's own variables can refer to it.
  result.edits.push_back({role, path("GANGLINE_PARALLELISM"),
                          variable("GANGLINE_PARALLELISM", std::to_string(cast.parallelism))});
  setPerPod(result, cast, role, path("GANGLINE_INDEX"),
            [&](int index) { return variable("GANGLINE_INDEX", std::to_string(index)); });
  result.edits.push_back({role, path("GANGLINE_ROLE"), variable("GANGLINE_ROLE", gang.roles[role].name)});
}

Contribution addEnvironment(const Gang& gang, const Casts& casts) {
  Contribution result;
  for (std::size_t role = 0; role < gang.roles.size(); ++role) {
    for (const char* list : {"initContainers", "containers"}) {
      const Json* containers = find(gang.roles[role].pods.front(), {"spec", list});
      if (containers == nullptr) continue;
      for (const auto& container : *containers) {
        const FieldPath env = {"spec", list, FieldPath::where("name", textAt(container, {"name"})), "env"};
        addVariables(result, gang, role, env, casts[role]);
      }
    }
  }
  return result;
}

Contribution addDnsNames(const Gang& gang, const Casts& casts) {
  Contribution result;
  for (std::size_t role = 0; role < gang.roles.size(); ++role) {
    setPerPod(result, casts[role], role, {"spec", "hostname"},
              [&](int index) { return hostNameOf(gang.name, gang.roles[role].name, index); });
    result.edits.push_back({role, {"spec", "subdomain"}, gang.name});
  }
  Json metadata = {{"name", gang.name}};
  metadata.update(inheritedMetadata(gang));
  // The pods look each other up in order to become ready, so their DNS names must resolve before they are
  // ready.
  result.before.push_back({
      {"apiVersion", "v1"},
      {"kind", "Service"},
      {"metadata", metadata},
      {"spec",
       {{"clusterIP", "None"},
        {"publishNotReadyAddresses", true},
        {"selector", {{keys::application, gang.name}}}}},
  });
  return result;
}

}  // namespace

std::string hostNameOf(std::string_view application, std::string_view role, int index) {
  return fmt::format("{}-{}-{}", application, role, index);
}

int mostHostNames(std::string_view application, std::string_view role) {
  const std::size_t stem = application.size() + role.size() + 2;
  int most = stem < maxLabelLength ? 1 : 0;
  for (auto length = stem; length < maxLabelLength && most < limits::applicationPods; ++length) most *= 10;
  return most;
}

std::vector<Step> applicationSteps(Casts casts) {
  const auto withCasts = [shared = std::make_shared<const Casts>(std::move(casts))](auto step) {
    return [shared, step](const Gang& gang) { return step(gang, *shared); };
  };
  return {
      {"pod-names", withCasts(namePods)},
      {"metadata", inheritMetadata},
      {"environment", withCasts(addEnvironment)},
      {"dns", withCasts(addDnsNames)},
  };
}

}  // namespace gangline
