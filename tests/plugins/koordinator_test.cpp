// The keys are those of Koordinator's apis/extension/coscheduling.go.

#include "support/gangline.hpp"

namespace gangline::test {
namespace {

std::string withGangKeys(const std::string& annotations) {
  return Manifest{.spec = "parallelism: 3", .podMetadata = "annotations: {" + annotations + "}"};
}

}  // namespace

TEST_CASE("Koordinator: a PodGroup that is a gang again after a restart, and the quota on the pods") {
  const Rendered rendered = render(
      withGangKeys("gang.scheduling.koordinator.sh/mode: NonStrict"),
      under("koordinator") + Words{"--set", "plugins.koordinator.scheduleTimeoutSeconds=90", "--strict"});
  const Json& group = rendered["PodGroup"];
  const Json& pod = rendered["Job"]["spec"]["template"];
  CHECK(at(group, "/apiVersion") == "scheduling.sigs.k8s.io/v1alpha1");
  CHECK(at(group, "/spec") == R"({"minMember":3,"scheduleTimeoutSeconds":90})");
  CHECK(at(group, annotationAt("gang.scheduling.koordinator.sh/match-policy")) == "waiting-and-running");
  CHECK(at(group, annotationAt("gang.scheduling.koordinator.sh/mode")) == "NonStrict");
  CHECK(at(pod, "/spec/schedulerName") == "koord-scheduler");
  CHECK(at(pod, labelAt("pod-group.scheduling.sigs.k8s.io")) == at(group, "/metadata/name"));
  CHECK(at(pod, labelAt("quota.scheduling.koordinator.sh/name")) == "team");
}

TEST_CASE("Koordinator: a gang in the user's annotations stays theirs, and no key is lost") {
  const std::string named =
      "gang.scheduling.koordinator.sh/name: mine, gang.scheduling.koordinator.sh/min-available: ";
  const Rendered rendered = render(withGangKeys(named + "'3'"), under("koordinator") + Words{"--strict"});
  CHECK(rendered.kinds() == "Job");
  CHECK(rendered.text != Has{"pod-group.scheduling"});
  CHECK(render(withGangKeys(named + "'2'"), under("koordinator")).warnings == Has{"its pods need 3 at once"});
  CHECK(refusal(withGangKeys("gang.scheduling.koordinator.sh/waiting-time: 2m"), under("koordinator")) ==
        Has{"use the option scheduleTimeoutSeconds"});
  CHECK(refusal(withGangKeys("gang.scheduling.koordinator.sh/mode: strict"), under("koordinator")) ==
        Has{"must be one of"});
  CHECK(refusal(withGangKeys(named + "'3'"), under("volcano")) == Has{"belongs to koordinator"});
}

}  // namespace gangline::test
