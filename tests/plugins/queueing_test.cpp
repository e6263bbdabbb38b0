#include "status/scene.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

Words kueueOver(const std::string& scheduler) { return under(scheduler) + Words{"--queueing", "kueue"}; }

}  // namespace

TEST_CASE("queueing: Kueue gets the queue and the class, and the scheduler its own") {
  const Manifest job{.spec = "parallelism: 4", .podSpec = "priorityClassName: high"};
  const Words flags =
      kueueOver("volcano") + Words{"--priority-class", "urgent", "--set", "plugins.volcano.queue=research"};
  const Rendered rendered = render(job, flags);
  CHECK(at(rendered["Job"], labelAt("kueue.x-k8s.io/queue-name")) == "team");
  CHECK(at(rendered["Job"], labelAt("kueue.x-k8s.io/priority-class")) == "urgent");
  CHECK(at(rendered["Job"], "/spec/template/spec/schedulerName") == "volcano");
  CHECK(
      canonical(rendered["PodGroup"]["spec"]) ==
      canonical(yaml("{minMember: 4, minTaskMember: {main: 4}, queue: research, priorityClassName: high}")));
  CHECK(rendered.warnings == "");
  const Json plan = explain(job, flags);
  CHECK(at(plan, "/scheduler") + " " + at(plan, "/queue") + " " + at(plan, "/guarantee") ==
        "kueue+volcano team whole");

  const Manifest stating{.podMetadata = "annotations: {scheduling.volcano.sh/queue-name: own}"};
  CHECK(at(render(stating, flags)["PodGroup"], "/spec/queue") == "own");
  CHECK(render(rendered.text, under("kai")).text == render(job, under("kai")).text);
}

TEST_CASE("queueing: the scheduler's group holds nothing, and waits for no pod that Kueue admits apart") {
  const Json driverFirst = render(example("ray-job"), kueueOver("volcano"))["PodGroup"];
  CHECK(at(driverFirst, "/spec/minResources") == "(absent)");
  CHECK(at(explain(example("ray-job"), kueueOver("volcano")), "/guarantee") == "quota");
  for (const std::string scheduler : {"volcano", "kai", "coscheduling"}) {
    const Rendered service = render(example("deployment"), kueueOver(scheduler));
    CHECK(at(service["PodGroup"], "/spec/minMember") == "1");
    CHECK(service.warnings == Has{"not a gang: Kueue admits the pods of a Deployment one by one"});
  }
}

TEST_CASE("queueing: the topology goes to the scheduler, or else to Kueue") {
  const Words rack = {"--require-topology", "example.org/rack"};
  const std::string kueues = "podset-required-topology: example.org/rack";
  const Rendered volcano = render(Manifest{}, kueueOver("volcano") + rack);
  CHECK(at(volcano["PodGroup"], "/spec/networkTopology/mode") == "hard");
  CHECK(volcano.text != Has{kueues});
  CHECK(render(Manifest{}, kueueOver("coscheduling") + rack).text == Has{kueues});
}

TEST_CASE("queueing: what cannot be made right is refused") {
  CHECK(refusal(Manifest{}, kueueOver("yunikorn")) == Has{"yunikorn cannot wait for kueue"});
  CHECK(refusal(Manifest{}, under("volcano") + Words{"--queueing", "kai"}) == Has{"kai cannot admit gangs"});
  CHECK(refusal(Manifest{}, under("kueue+volcano")) == Has{"the setting `queueing`"});
  CHECK(refusal(example("spark"), kueueOver("volcano")) == Has{"only the webhook"});
  CHECK(refusal(Manifest{"Pod", "", "labels: {kueue.x-k8s.io/pod-group-name: mine}"}, kueueOver("volcano")) ==
        Has{"as their group"});
  CHECK(at(explain(Manifest{}, kueueOver("kueue")), "/scheduler") == "kueue");
  CHECK(at(explain(Manifest{}, under("yunikorn") + Words{"--set", "queueing=kueue", "--queueing", "none"}),
           "/scheduler") == "yunikorn");
}

TEST_CASE("queueing: status says which of the two a gang waits for") {
  const auto withWorkload = [](const std::string& conditions) {
    return Scene()
        .add(pod("other", "a", "cpu: 1"))
        .addRendered(Manifest{.spec = "parallelism: 4"}, kueueOver("volcano"))
        .add(
            "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {namespace: ml, name: job-w, "
            "labels: "
            "{kueue.x-k8s.io/job-uid: Job-uid}}, spec: {queueName: team}, status: {conditions: [" +
            conditions + "]}}");
  };
  const Json queued =
      withWorkload("{type: QuotaReserved, status: 'False', reason: WaitingForQuota}").status();
  CHECK(gistOf(queued) + " " + at(queued, "/wait/plugin") == "waiting 0/4 over-quota kueue");
  CHECK(at(queued, "/wait/message") == Has{"it waits for kueue to admit it"});

  const Json admitted =
      withWorkload("{type: QuotaReserved, status: 'True'}, {type: Admitted, status: 'True'}")
          .addPods(4, "{status: {conditions: [{type: PodScheduled, status: 'False', message: full}]}}")
          .status();
  CHECK(gistOf(admitted) + " " + at(admitted, "/wait/plugin") == "waiting 0/4 no-room volcano");
  CHECK(at(admitted, "/queue") == "team");
}

}  // namespace gangline::test
