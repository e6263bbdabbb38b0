#include "kinds/operators.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {

Workload beginOperated(Parsed object, Lifetime lifetime) {
  Workload workload = beginWorkload(std::move(object));
  workload.gang.lifetime = lifetime;
  workload.gang.workload["metadata"] = workload.root()["metadata"].json();
  workload.workloadPath = FieldPath();
  workload.laterIsUsual = true;
  return workload;
}

Role roleOf(std::string_view name, int replicas, std::string counting) {
  const std::string lower = lowerCase(std::string(name));
  return {.name = isDnsLabel(lower) ? lower : uniqueName(name, name),
          .pods = {},
          .replicas = replicas,
          .minAvailable = replicas,
          .counting = {std::move(counting)}};
}

PodRecipe recipeOfRequired(const Field& podTemplate) {
  if (!podTemplate) podTemplate.fail("is required; add the pod template");
  return PodRecipe::ofTemplate(podTemplate.path());
}

void addRole(Workload& workload, Role role, PodRecipe recipe) {
  Gang& gang = workload.gang;
  Parsed pod = composePod(recipe, workload.root());
  if (gang.roles.size() == limits::roles) {
    throw pod.origin.error(fmt::format("the gang has more than {} roles; split it", limits::roles));
  }
  for (const auto& other : workload.operated) {
    if (other.templatePath() == recipe.templatePath()) {
      throw pod.origin.error("is the template of two roles; give each its own");
    }
  }
  std::set<std::string> taken;
  for (const auto& other : gang.roles) taken.insert(other.name);
  role.name = unusedRoleName(role.name, taken);
  for (const auto& label : recipe.ownLabels.items()) {
    if (std::ranges::count(gang.selectorKeys, label.key()) == 0) gang.selectorKeys.push_back(label.key());
  }
  workload.operated.push_back(std::move(recipe));

  role.size = workload.sizeOf(gang.roles.size(), pod.root());
  role.pods.push_back(std::move(pod.value));
  gang.roles.push_back(std::move(role));
}

void addEngineRole(Workload& workload, std::string_view name, EnginePods pods, PodRecipe recipe) {
  Role role = roleOf(name, pods.replicas, "");
  role.minAvailable -= pods.standby;
  role.later = pods.later;
  role.standby = pods.standby;
  role.counting = std::move(pods.counting);
  role.sizing = std::move(pods.sizing);
  const FieldPath resources = recipe.inEngineContainer("resources");
  recipe.completions.emplace_back(
      [resources, requests = std::move(pods.requests), most = std::move(pods.limits)](Json& pod) {
        for (const auto& [side, list] : {std::pair{"requests", &requests}, {"limits", &most}}) {
          for (const auto& [resource, amount] : list->amounts()) {
            assign(pod, resources / side / resource, amount.toString());
          }
        }
      });
  addRole(workload, std::move(role), std::move(recipe));
}

int timesCount(int count, int factor, const Field& blamed) {
  if (static_cast<long long>(count) * factor > limits::replicas) {
    blamed.fail(
        fmt::format("makes {} x {} pods, which is more than {}; lower it", count, factor, limits::replicas));
  }
  return count * factor;
}

void multiplyRole(Role& role, const Field& copies) {
  const int times = copies.count(0, limits::replicas).value_or(1);
  if (times == 1) return;
  for (int* count : {&role.replicas, &role.minAvailable, &role.later, &role.standby}) {
    *count = timesCount(*count, times, copies);
  }
  role.counting.push_back(fmt::format("times {} for {}", times, copies.path().display()));
}

void checkWholeNumbers(std::initializer_list<Field> fields) {
  for (const Field& field : fields) {
    if (field.json().is_string()) static_cast<void>(field.count(0, INT32_MAX));
  }
}

void noteOwnGang(Workload& workload, const Field& field) {
  if (!isBlank(field.json())) workload.ownGang.fields.push_back(field.path());
}

void noteJobsOwnGang(Workload& workload, const Field& spec) {
  if (const Field field = spec["scheduling"]; !field.json().empty()) {
    workload.ownGang.fields.push_back(field.path());
  }
}

void noteJobsTail(Workload& workload, const Field& spec) {
  const int parallelism = spec["parallelism"].count(0, limits::replicas).value_or(1);
  const int completions = spec["completions"].count(0, INT32_MAX).value_or(0);
  if (completions <= parallelism) return;
  workload.noteTail({1, fmt::format("completions {} is above parallelism {}", completions, parallelism)});
}

Json resourcesOf(std::string_view cpu, std::string_view memory) {
  const Json amounts = {{"cpu", cpu}, {"memory", memory}};
  return {{"requests", amounts}, {"limits", amounts}};
}

void addOperatorsContainer(PodRecipe& recipe, const char* list, std::string name, Json resources) {
  recipe.completions.emplace_back(
      [list, name = std::move(name), resources = std::move(resources)](Json& pod) {
        if (find(pod, {"spec", list, FieldPath::where("name", name)}) != nullptr) return;
        Json container = {{"name", name}, {"resources", resources}};
        // Without a securityContext on the added container, Pod Security admission could refuse the dry run.
        if (const Json* security = find(pod, {"spec", "containers", "0", "securityContext"})) {
          container["securityContext"] = *security;
        }
        assign(pod, {"spec", list, "-"}, std::move(container));
      });
}

void fixField(PodRecipe& recipe, FieldPath inPod, const Field& value) {
  if (isBlank(value.json())) return;
  recipe.completions.emplace_back(
      [path = std::move(inPod), fixed = value.json()](Json& pod) { assign(pod, path, fixed); });
}

}  // namespace gangline
