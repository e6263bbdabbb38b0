// Topology and queueing through the webhook.

#include "cluster/webhook.hpp"

namespace gangline::test {
namespace {

Manifest rackBoundJob() {
  return {.spec = "parallelism: 2",
          .metadata = "annotations: {gangline.dev/require-topology: example.org/rack}"};
}

}  // namespace

TEST_CASE("serve: a topology reaches Volcano's group, and Kueue's template" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(box.placed(rackBoundJob()));
  awaitPods(box, 2);
  CHECK(at(box.only("podgroups.scheduling.volcano.sh"), "/spec/networkTopology/highestTierName") ==
        "example.org/rack");

  webhook.annotate("scheduler=kueue");
  Manifest queued = rackBoundJob();
  queued.name = "queued";
  const Json stored = store(box, yaml(box.placed(queued)));
  CHECK(at(stored, "/spec/template" + annotationAt("kueue.x-k8s.io/podset-required-topology")) ==
        "example.org/rack");

  webhook.annotate("scheduler=yunikorn");
  queued.name = "refused";
  CHECK(tryCreate(box, queued).err == Has{"which yunikorn would ignore"});
}

TEST_CASE("serve: under queueing, a workload gets Kueue's queue, and a group that holds nothing" *
          needsWebhook()) {
  const Webhook webhook({"config.queueing=kueue", "tenants.schedulers={volcano}"});
  const Sandbox& box = webhook.box;
  CHECK(at(store(box, yaml(box.placed(Manifest{.spec = "parallelism: 2"}))),
           labelAt("kueue.x-k8s.io/queue-name")) == "team");
  CHECK(at(awaitPods(box, 2), "/0/spec/schedulerName") == "volcano");
  CHECK(canonical(box.only("podgroups.scheduling.volcano.sh")["spec"]["minTaskMember"]) ==
        canonical(yaml("main: 2")));
  CHECK(at(box.only("podgroups.scheduling.volcano.sh"), "/spec/minResources") == "(absent)");

  box.kubectl({"patch", "job", "w", "-p", R"({"spec": {"parallelism": 1}})"});
  CHECK(
      eventually([&] { return at(box.only("podgroups.scheduling.volcano.sh"), "/spec/minMember") == "1"; }));
  CHECK(box.succeed("status", {}).out == Has{"kueue+volcano"});
}

}  // namespace gangline::test
