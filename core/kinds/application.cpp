// gangline's own kind, for programs that have no operator.

#include "kinds/application.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/application_steps.hpp"
#include "kinds/pod_template.hpp"
#include "kinds/readers.hpp"
#include "manifest/files.hpp"
#include "manifest/limits.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

void warnOfParallelism(Workload& workload, const Field& role, const ParallelismCounts& counts, int slots) {
  if (counts.verdict != ParallelismCounts::Verdict::overruled) return;
  workload.warn(
      fmt::format("replicas win, so it is {} x {} = {}; to keep it, and the spare pods on standby, set "
                  "`deriveParallelismFromReplicas: false`",
                  counts.replicas, slots, counts.parallelism),
      role["parallelism"].path());
}

void readScale(const Field& scale, RoleRules& rules) {
  scale.allowOnly({"min", "max"});
  rules.least = scale["min"].count(0, limits::applicationPods).value_or(0);
  rules.most = scale["max"].count(rules.least, limits::applicationPods).value_or(limits::applicationPods);
  if (rules.initial < rules.least || rules.initial > rules.most) {
    scale.fail(fmt::format("the role has {} replicas, which is outside {} to {}; change one of them",
                           rules.initial, rules.least, rules.most));
  }
}

Json readRolePod(const Field& role) {
  Json pod = {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", {{"name", nullptr}}}};
  if (!role["template"] && !role["templateFile"]) {
    role.fail("needs a `template` or a `templateFile`; add one");
  }
  if (const Field file = role["templateFile"]) {
    strategicMerge(pod, readPodTemplate(readFileBeside(file).root()).root());
  }
  if (const Field inlined = role["template"]) strategicMerge(pod, readPodTemplate(inlined).root());
  return pod;
}

void checkRoleName(const Gang& gang, const Role& role, const Field& name) {
  if (std::ranges::count(gang.roles, role.name, &Role::name) > 0) {
    name.fail(fmt::format("two roles are called {}; rename one", inQuotes(role.name)));
  }
  const std::string longest = hostNameOf(gang.name, role.name, std::max(role.replicas - 1, 0));
  if (!isDnsLabel(longest)) {
    name.fail(
        fmt::format("the pod name {} is over 63 characters, too long for a host name; shorten the role's or "
                    "the Application's",
                    inQuotes(longest)));
  }
}

/// Estimates the bytes of memory that `value` takes, counting 32 for each JSON value.
std::size_t weightOf(const Json& value) {
  std::size_t bytes = 32 + (value.is_string() ? value.get_ref<const std::string&>().size() : 0);
  if (!value.is_structured()) return bytes;
  for (const auto& item : value.items()) {
    bytes += (value.is_object() ? item.key().size() : 0) + weightOf(item.value());
  }
  return bytes;
}

/// Estimates the bytes of memory that a role's pods will take, each with the Application's own labels and
/// annotations.
std::size_t weightOfPods(const Role& role, std::size_t inherited) {
  return (weightOf(role.pods.front()) + inherited) * static_cast<std::size_t>(std::max(role.replicas, 1));
}

Cast addRole(Workload& workload, const Field& field) {
  field.allowOnly({"name", "template", "templateFile", "replicas", "minAvailable", "scale", "slots",
                   "parallelism", "deriveParallelismFromReplicas"});
  Gang& gang = workload.gang;
  const RoleRules rules = readRoleRules(field);
  const ParallelismCounts counts = resolveParallelism(rules.asked);
  warnOfParallelism(workload, field, counts, rules.asked.slots);
  if (gang.replicas() + counts.replicas > limits::applicationPods) {
    field.fail(fmt::format("the Application has more than {} pods; split it", limits::applicationPods));
  }

  Role role{.name = rules.name, .pods = {}, .replicas = counts.replicas};
  checkRoleName(gang, role, field["name"]);
  Cast cast{firstIndices(counts.replicas), rules.minimum(counts.replicas), counts.standby,
            counts.parallelism};

  role.counting.push_back(counts.arithmetic);
  if (cast.minAvailable != rules.working(counts.replicas)) {
    role.counting.push_back(fmt::format("minAvailable is {}", cast.minAvailable));
  }

  const Parsed pod{readRolePod(field), field["template"].origin()};
  role.size = checkPod(pod.root());
  role.pods.push_back(pod.value);
  workload.podPlaces.emplace_back(1, Workload::Place{0, field["template"].path()});
  gang.roles.push_back(std::move(role));
  return cast;
}

}  // namespace

long long RoleRules::parallelism(int count) const {
  ParallelismRequest scaled = asked;
  if (count != initial) scaled.replicas = count;
  return resolveParallelism(scaled).parallelism;
}

RoleRules readRoleRules(const Field& role) {
  const Field parallelism = role["parallelism"];
  const ParallelismRequest asked{
      .replicas = role["replicas"].count(0, limits::applicationPods),
      .parallelism = parallelism.count(0, limits::replicas),
      .slots = role["slots"].count(1, limits::replicas).value_or(1),
      .deriveFromReplicas = role["deriveParallelismFromReplicas"].boolean().value_or(true),
  };
  const ParallelismCounts counts = resolveParallelism(asked);
  if (counts.verdict == ParallelismCounts::Verdict::tooFewSlots) {
    parallelism.fail(counts.whyTooFewSlots(asked.slots));
  }
  static_cast<void>(role["name"].requiredText());
  RoleRules rules{.name = readDnsLabel(role["name"]), .initial = counts.replicas, .asked = asked};
  readScale(role["scale"], rules);
  const int working = counts.replicas - counts.standby;
  if (!asked.deriveFromReplicas && asked.parallelism.value_or(0) > 0) rules.needed = working;
  rules.minAvailable = role["minAvailable"].count(0, working);
  return rules;
}

std::vector<int> firstIndices(int count) {
  std::vector<int> indices(static_cast<std::size_t>(count));
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void recastApplication(Workload& application, std::vector<Cast> casts) {
  for (std::size_t i = 0; i < casts.size(); ++i) {
    Role& role = application.gang.roles[i];
    role.replicas = static_cast<int>(casts[i].indices.size());
    role.minAvailable = casts[i].minAvailable;
    role.standby = casts[i].standby;
    // A role with no replicas keeps one pod, which is never written, to say what its pods would be.
    const std::size_t pods = std::max<std::size_t>(casts[i].indices.size(), 1);
    role.pods.resize(pods, Json(role.pods.front()));
    application.podPlaces[i].resize(pods, Workload::Place(application.podPlaces[i].front()));
  }
  application.steps = applicationSteps(std::move(casts));
}

Workload readApplication(Parsed object) {
  Workload workload = beginWorkload(std::move(object));
  const Field root = workload.root();
  static_cast<void>(root["apiVersion"].choice({"gangline.dev/v1"}));
  root.allowOnly({"apiVersion", "kind", "metadata", "spec"});
  root["spec"].allowOnly({"roles"});

  const Field name = root["metadata"]["name"];
  if (!isDnsLabel(name.requiredText()) || name.text().front() < 'a') {
    name.fail(
        "names a Service too; use at most 63 lower-case letters, digits and `-`, and start with a letter");
  }
  const Field roles = root["spec"]["roles"];
  if (roles.elements().empty()) roles.fail("an Application needs at least one role; add one");

  if (roles.json().size() > limits::roles) {
    roles.fail(fmt::format("there are more than {}; split the Application", limits::roles));
  }

  std::vector<Cast> casts;
  const std::size_t inherited = weightOf(workload.gang.workload);
  std::size_t bytes = 0;
  for (const auto& role : roles.elements()) {
    casts.push_back(addRole(workload, role));
    bytes += weightOfPods(workload.gang.roles.back(), inherited);
    if (bytes > limits::inputBytes) {
      role.fail(
          fmt::format("the Application's pods come to more than {} MiB; move large values to a ConfigMap",
                      limits::inputBytes / limits::mebibyte));
    }
  }
  workload.gang.workload["metadata"] = root["metadata"].json();
  workload.gang.separatePods = true;
  workload.createsPods = true;
  recastApplication(workload, std::move(casts));
  return workload;
}

}  // namespace gangline
