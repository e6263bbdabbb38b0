// gangline's own kind, for programs that have no operator.

#include <algorithm>

#include <fmt/core.h>

#include "engines/parallelism.hpp"
#include "gangline/names.hpp"
#include "kinds/application_steps.hpp"
#include "kinds/pod_template.hpp"
#include "kinds/readers.hpp"
#include "manifest/files.hpp"
#include "manifest/limits.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

ParallelismCounts readCounts(Workload& workload, const Field& role) {
  const Field parallelism = role["parallelism"];
  const ParallelismRequest request{
      .replicas = role["replicas"].count(0, limits::applicationPods),
      .parallelism = parallelism.count(0, limits::replicas),
      .slots = role["slots"].count(1, limits::replicas).value_or(1),
      .deriveFromReplicas = role["deriveParallelismFromReplicas"].boolean().value_or(true),
  };
  ParallelismCounts counts = resolveParallelism(request);
  if (counts.verdict == ParallelismCounts::Verdict::tooFewSlots) {
    parallelism.fail(counts.whyTooFewSlots(request.slots));
  }
  if (counts.verdict == ParallelismCounts::Verdict::overruled) {
    workload.warn(
        fmt::format("replicas win, so it is {} x {} = {}; to keep it, and the spare pods on standby, set "
                    "`deriveParallelismFromReplicas: false`",
                    counts.replicas, request.slots, counts.parallelism),
        parallelism.path());
  }
  return counts;
}

void checkScale(const Field& scale, int replicas) {
  scale.allowOnly({"min", "max"});
  const int least = scale["min"].count(0, limits::applicationPods).value_or(0);
  const int most = scale["max"].count(least, limits::applicationPods).value_or(limits::applicationPods);
  if (replicas < least || replicas > most) {
    scale.fail(fmt::format("the role has {} replicas, which is outside {} to {}; change one of them",
                           replicas, least, most));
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
  const std::string longest = podNameOf(gang, role, std::max(role.replicas - 1, 0));
  if (!isDnsLabel(longest)) {
    name.fail(
        fmt::format("the pod name {} is over 63 characters, too long for a host name; shorten the role's or "
                    "the Application's",
                    inQuotes(longest)));
  }
}

/// Returns the role's parallelism.
long long addRole(Workload& workload, const Field& field) {
  field.allowOnly({"name", "template", "templateFile", "replicas", "minAvailable", "scale", "slots",
                   "parallelism", "deriveParallelismFromReplicas"});
  Gang& gang = workload.gang;
  const ParallelismCounts counts = readCounts(workload, field);
  checkScale(field["scale"], counts.replicas);
  if (gang.replicas() + counts.replicas > limits::applicationPods) {
    field.fail(fmt::format("the Application has more than {} pods; split it", limits::applicationPods));
  }

  static_cast<void>(field["name"].requiredText());
  Role role{.name = readDnsLabel(field["name"]),
            .pods = {},
            .replicas = counts.replicas,
            .standby = counts.standby};
  checkRoleName(gang, role, field["name"]);
  const int working = counts.replicas - counts.standby;
  role.minAvailable = field["minAvailable"].count(0, working).value_or(working);
  role.counting.push_back(counts.arithmetic);
  if (role.minAvailable != working) {
    role.counting.push_back(fmt::format("minAvailable is {}", role.minAvailable));
  }

  const Parsed pod{readRolePod(field), field["template"].origin()};
  role.size = checkPod(pod.root());
  // A role with no replicas keeps one pod, which is never written, to say what its pods would be.
  const auto pods = static_cast<std::size_t>(std::max(role.replicas, 1));
  role.pods.assign(pods, pod.value);
  workload.podPlaces.emplace_back(pods, Workload::Place{0, field["template"].path()});
  gang.roles.push_back(std::move(role));
  return counts.parallelism;
}

}  // namespace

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

  std::vector<long long> parallelism;
  for (const auto& role : roles.elements()) parallelism.push_back(addRole(workload, role));
  workload.gang.workload["metadata"] = root["metadata"].json();
  workload.gang.separatePods = true;
  workload.createsPods = true;
  workload.steps = applicationSteps(std::move(parallelism));
  return workload;
}

}  // namespace gangline
