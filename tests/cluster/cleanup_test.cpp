#include "cluster/sandbox.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

/// Gives the pods what Kueue would: a finalizer, and a Workload for their group. No Kueue is there to undo
/// it.
void actAsKueue(const Sandbox& box) {
  const Json pods = box.list("pods");
  for (const Json& pod : pods) {
    box.kubectl({"patch", "pod", at(pod, "/metadata/name"), "-p",
                 R"({"metadata": {"finalizers": ["kueue.x-k8s.io/managed"]}})"});
  }
  Json workload = yaml(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {finalizers: "
      "[kueue.x-k8s.io/resource-in-use]}, spec: {podSets: [{name: r, count: 2, template: {}}]}}");
  workload["metadata"]["name"] = at(pods[0], labelAt("kueue.x-k8s.io/pod-group-name"));
  for (const Json& pod : pods) workload["metadata"]["ownerReferences"].push_back(referenceTo(pod));
  box.create(workload.dump());
}

/// Under Kueue, with pods that no scheduler takes, and that so need no kubelet to end.
Words underIdleKueue() { return under("kueue") + Words{"--set", "schedulerName=nobody"}; }

/// Leaves what a submit that died would, after that many writes.
void dieAfter(int writes, const Sandbox& box, const std::string& input) {
  std::atomic<int> count = 0;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    return request.method != "GET" && ++count > writes ? statusReply(403, "no more") : forward();
  });
  REQUIRE(
      box.attempt("submit", under("volcano") + Words{"--skip-checks"} + middleman.flags(), input).status ==
      1);
}

}  // namespace

TEST_CASE("delete removes one gang, submitted or rendered, and nothing else" * needsKubernetes()) {
  const Sandbox box;
  box.submit(Manifest{.name = "neighbour"});
  const std::string usersGroup =
      "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: mine}, spec: "
      "{minMember: 1, queue: team}}\n";
  box.submit(usersGroup +
             std::string(Manifest{.podMetadata = "annotations: {scheduling.k8s.io/group-name: mine}",
                                  .name = "own"}));
  box.succeed("delete", {"own"});
  REQUIRE(box.contents() == "Job PodGroup PodGroup");

  std::vector<std::string> inputs = {application({"name: r, replicas: 2"}), loosePods(2)};
  for (const char* kind : {"Job", "CronJob", "Deployment", "StatefulSet", "Pod"}) {
    inputs.emplace_back(Manifest{kind});
  }
  for (const auto& input : inputs) {
    CAPTURE(input);
    box.submit(input);
    CHECK(box.succeed("delete", {"w", "--dry-run=server"}).out == Has{"deleted (server dry run)"});
    CHECK(box.contents() != "Job PodGroup PodGroup");
    box.succeed("delete", {"w", "--wait"});
    CHECK(box.contents() == "Job PodGroup PodGroup");

    box.create(render(box.placed(input), under("volcano")).text);
    CHECK(box.attempt("submit", under("volcano"), input).err == Has{"`gangline submit` did not create it"});
    box.succeed("delete", {"-f", "-"}, input);
    CHECK(box.contents() == "Job PodGroup PodGroup");
  }
}

TEST_CASE("delete refuses a name that is unknown, ambiguous or not gangline's" * needsKubernetes()) {
  const Sandbox box;
  box.create(Manifest{.spec = "suspend: true", .name = "plain"});
  box.submit(std::string(Manifest{}) + loosePods(2));
  CHECK(box.attempt("delete", {"nope"}).status == 1);
  CHECK(box.attempt("delete", {"nope", "--ignore-not-found"}).status == 0);
  CHECK(box.attempt("delete", {"plain"}).err == Has{"Job/plain is not gangline's"});
  CHECK(box.attempt("delete", {"w-0"}).err == Has{"Pod/w-0 is a pod of the gang w"});
  CHECK(box.attempt("delete", {"w"}).err == Has{"w names several gangs; say which: Pod/w, Job/w"});
  for (const char* name : {"job/", "..", "a,b", "job/a/b", "jbo/w"}) {
    CHECK(box.attempt("delete", {name}).status == 2);
  }
  REQUIRE(box.contents() == "Job Job Pod Pod PodGroup PodGroup");
  box.succeed("delete", {"jobs.batch/w"});
  CHECK(box.contents() == "Job Pod Pod PodGroup");
}

TEST_CASE("delete keeps a rendered group until the last workload that shares it goes" * needsKubernetes()) {
  const Sandbox box;
  const Rendered rendered =
      render(box.placed(Manifest{.metadata = "generateName: sweep-", .name = "''"}), under("volcano"));
  box.create(rendered.text);
  box.create(rendered["Job"].dump());
  const Json jobs = box.list("jobs");
  CHECK(box.succeed("delete", {at(jobs[0], "/metadata/name")}).err ==
        Has{"another workload still names its group"});
  CHECK(box.contents() == "Job PodGroup");
  box.succeed("delete", {at(jobs[1], "/metadata/name")});
  CHECK(box.contents() == "");
}

TEST_CASE("delete --wait waits for the pods of a generated name, and not for its siblings'" *
          needsKubernetes()) {
  const Sandbox box;
  const Rendered rendered = render(
      box.placed(Manifest{
          .metadata = "generateName: sweep-", .podMetadata = "finalizers: [example.org/keep]", .name = "''"}),
      under("volcano"));
  box.create(rendered.text);
  const std::string held = at(box.only("jobs"), "/metadata/name");
  REQUIRE(eventually([&] { return box.list("pods").size() == 1; }));
  Json sibling = rendered["Job"];
  sibling["spec"]["template"]["metadata"].erase("finalizers");
  const std::string free = box.kubectl({"create", "-f", "-", "-o", "name"}, sibling.dump());
  REQUIRE(eventually([&] { return box.list("pods").size() == 2; }));

  const Words briefly = {"--wait", "--timeout", "100ms"};
  CHECK(box.attempt("delete", Words{held} + briefly).err == Has{"still has 1 pod"});
  box.succeed("delete", {std::string(trim(free)), "--wait"});
  CHECK(box.list("pods").size() == 1);

  // A manifest that was exported from a cluster has both names.
  box.create(render(box.placed(Manifest{.metadata = "generateName: w-",
                                        .podMetadata = "finalizers: [example.org/keep]"}),
                    under("volcano"))
                 .text);
  REQUIRE(eventually([&] { return box.list("pods").size() == 2; }));
  CHECK(box.attempt("delete", Words{"w"} + briefly).err == Has{"still has 1 pod"});
}

TEST_CASE("Kueue's pods do not hang on their finalizers" * needsKubernetes()) {
  const Sandbox box;
  box.submit(application({"name: r, replicas: 2"}), underIdleKueue());
  actAsKueue(box);
  SUBCASE("after delete") {
    box.succeed("delete", {"w"});
    CHECK(box.contents() == "");
  }
  SUBCASE("after kubectl delete, once gc has run") {
    box.kubectl({"delete", "pod", "w-r-0", "--wait=false"});
    CHECK(box.succeed("gc", {"--grace", "0"}).out == "");
    CHECK(box.attempt("submit", underIdleKueue(), application({"name: r, replicas: 2"})).err ==
          Has{"has only 1 of its 2 pods"});
    box.kubectl({"delete", "configmap", "w.gangline"});
    REQUIRE(eventually([&] {
      return box.contents() == "Pod Pod Workload" &&
             box.list("pods")[1]["metadata"].contains("deletionTimestamp");
    }));
    box.succeed("gc", {"--grace", "0"});
    CHECK(box.contents() == "");
  }
  SUBCASE("but another's finalizer stays") {
    box.kubectl({"patch", "pod", "w-r-0", "-p", R"({"metadata": {"finalizers": ["example.org/keep"]}})"});
    CHECK(box.attempt("delete", {"w", "--wait", "--timeout", "100ms"}).status == 3);
    CHECK(at(box.only("pods"), "/metadata/finalizers") == R"(["example.org/keep"])");
  }
}

TEST_CASE("gc: a group whose submitter died does not hold capacity for ever" * needsKubernetes()) {
  const Sandbox box;
  dieAfter(1, box, Manifest{});
  dieAfter(4, box, application({"name: r, replicas: 3"}));
  dieAfter(2, box, loosePods(3, "loose"));
  box.create(render(box.placed(Manifest{.name = "rendered"}), under("volcano"))["PodGroup"].dump());
  const std::string left = "ConfigMap Pod Pod PodGroup PodGroup PodGroup PodGroup Service";
  REQUIRE(box.contents() == left);

  CHECK(box.succeed("gc", {}).err == Has{"nothing to release"});
  const Outcome preview = box.succeed("gc", {"--grace", "0", "--dry-run", "-A", "-n", "default"});
  CHECK(preview.out == Has{"(Job/w in " + box.name() + ": its workload is gone, or never came) (dry run)"});
  CHECK(preview.out == Has{"(Application/w in " + box.name() + ": its submit never finished) (dry run)"});
  CHECK(box.contents() == left);
  box.succeed("gc", {"--grace", "0"});
  CHECK(box.contents() == "");
}

TEST_CASE("gc: ended work gives up its group, which is not created again" * needsKubernetes()) {
  struct Case {
    std::string input;
    std::string remains;
    std::string phase;
  };
  for (const Case& each :
       {Case{Manifest{.spec = "parallelism: 2"}, "Job", "Succeeded"},
        Case{Manifest{.spec = "parallelism: 2, backoffLimit: 0"}, "Job", "Failed"},
        Case{loosePods(2), "Pod Pod", "Succeeded"},
        Case{application({"name: r, replicas: 2"}), "ConfigMap Pod Pod Service", "Failed"}}) {
    CAPTURE(each.input);
    const Sandbox box;
    box.submit(each.input);
    REQUIRE(eventually([&] { return box.list("pods").size() == 2; }));
    CHECK(box.succeed("gc", {"--grace", "0"}).out == "");
    box.endPods(each.phase);
    CHECK(eventually([&] { return box.succeed("gc", {"--grace", "0"}).out == Has{"its work has ended"}; }));
    CHECK(box.contents() == each.remains);
    CHECK(box.submit(each.input).err == Has{"has already run"});
    CHECK(box.contents() == each.remains);
  }
}

TEST_CASE("gc: a group goes once its workload and its pods have moved to another scheduler" *
          needsKubernetes()) {
  const Sandbox box;
  const auto rendered = [&](const char* scheduler) {
    return render(box.placed(Manifest{"Deployment", "replicas: 2"}), under(scheduler)).text;
  };
  const auto podsAreUnder = [&](const std::string& names) {
    return eventually(
        [&] { return box.kubectl({"get", "pods", "-o", "jsonpath={..schedulerName}"}) == names; });
  };
  box.kubectl({"apply", "-f", "-"}, rendered("volcano"));
  REQUIRE(podsAreUnder("volcano volcano"));
  box.kubectl({"rollout", "pause", "deployment/w"});
  box.kubectl({"apply", "-f", "-"}, rendered("yunikorn"));
  CHECK(box.succeed("gc", {"--grace", "0"}).out == "");

  box.kubectl({"delete", "deployment/w"});
  box.create(rendered("yunikorn"));
  REQUIRE(podsAreUnder("yunikorn yunikorn"));
  CHECK(box.succeed("status", {"w"}).out == Has{"there is only its group"});
  CHECK(box.succeed("gc", {"--grace", "0"}).out == Has{"its workload has moved to another scheduler"});
  CHECK(box.attempt("delete", {"deployment", "w"}).err == Has{"write deployment/w"});
  CHECK(box.contents() == "Deployment");
}

TEST_CASE("gc: a group that unfinished work names is never taken" * needsKubernetes()) {
  const Sandbox box;
  box.submit(std::string(Manifest{.spec = "suspend: true", .name = "suspended"}) +
             std::string(Manifest{"Deployment", "replicas: 2"}));
  box.kubectl({"scale", "deployment/w", "--replicas", "0"});
  box.submit(application({"name: r, replicas: 0"}));
  box.create(
      "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: mine, labels: "
      "{gangline.dev/group: mine}}}");
  // These two groups' own Jobs never came, but others have joined them by hand.
  for (const char* kind : {"CronJob", "Job"}) {
    const std::string name = kind == std::string("Job") ? "a" : "b";
    const Json group = render(box.placed(Manifest{.name = name}), under("volcano"))["PodGroup"];
    box.create(group.dump());
    box.create(Manifest{
        .kind = kind,
        .spec = "suspend: true",
        .podMetadata = "annotations: {scheduling.k8s.io/group-name: " + at(group, "/metadata/name") + "}",
        .name = "guest"});
  }
  REQUIRE(eventually([&] { return box.list("pods").empty(); }));
  CHECK(box.succeed("gc", {"--grace", "0"}).out == "");
  CHECK(box.list(volcanoGroups).size() == 6);
}

TEST_CASE("gc: a gang that a submit takes up meanwhile is left" * needsKubernetes()) {
  struct Case {
    std::string input;
    int writes;
    std::string whole;
  };
  for (const Case& each :
       {Case{Manifest{}, 1, "Job PodGroup"}, Case{loosePods(2), 2, "Pod Pod PodGroup"},
        Case{application({"name: r, replicas: 2"}), 4, "ConfigMap Pod Pod PodGroup Service"}}) {
    const Sandbox box;
    dieAfter(each.writes, box, each.input);
    const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
      if (request.method == "DELETE") box.submit(each.input);
      return forward();
    });
    CHECK(box.succeed("gc", Words{"--grace", "0"} + middleman.flags()).err == Has{"changed meanwhile"});
    CHECK(box.contents() == each.whole);
  }
}

TEST_CASE("gc: a broken API or a refused delete does not keep the other groups" * needsKubernetes()) {
  const Sandbox box;
  for (const char* name : {"a", "b"}) dieAfter(1, box, Manifest{.name = name});
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    const bool fails = request.target == Has{"/podgroups/a-"} || request.target == Has{"/apis/policy/"} ||
                       request.target == Has{"/secrets"};
    return fails ? statusReply(501, "broken") : forward();
  });
  CHECK(box.attempt("gc", Words{"--grace", "0"} + middleman.flags()).status == 1);
  CHECK(at(box.only(volcanoGroups), labelAt("gangline.dev/gang")) == "a");
}

TEST_CASE("five rollouts of a Deployment leave no group from an old revision" * needsKubernetes()) {
  const Sandbox box;
  box.submit(Manifest{"Deployment", "replicas: 2, strategy: {type: Recreate}"});
  for (std::size_t revision = 2; revision <= 6; ++revision) {
    box.kubectl({"set", "env", "deployment/w", "REVISION=" + std::to_string(revision)});
    REQUIRE(eventually([&] { return box.list("replicasets").size() == revision; }));
  }
  box.succeed("gc", {"--grace", "0"});
  const std::string group = at(box.only(volcanoGroups), "/metadata/name");
  for (const Json& revision : box.list("replicasets")) {
    CHECK(at(revision["spec"]["template"], annotationAt("scheduling.k8s.io/group-name")) == group);
  }
}

}  // namespace gangline::test
