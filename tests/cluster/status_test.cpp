// `gangline status` and `fit` on what the other commands, and Kubernetes' controllers, leave on a cluster.

#include <csignal>
#include <future>
#include <set>

#include "cluster/workers.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"
#include "status/scene.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// `Job/w waiting 0/4 unseen`, for each gang.
std::string gistsIn(const Sandbox& box, const Words& flags = {}) {
  Words gists;
  for (const Json& gang : Json::parse(box.succeed("status", Words{"-o", "json"} + flags).out)) {
    gists.push_back(at(gang, "/kind") + "/" + at(gang, "/name") + " " + gistOf(gang));
  }
  return join(gists);
}

std::string jobOf(int pods, const std::string& name = "w") {
  return Manifest{.spec = "parallelism: " + std::to_string(pods), .name = name};
}

}  // namespace

TEST_CASE("status finds the gangs of render and of submit, under every scheduler" * needsKubernetes()) {
  for (const auto& scheduler : installableSchedulers()) {
    CAPTURE(scheduler);
    const Sandbox box;
    const Words flags = under(scheduler) +
                        Words{"--set", "schedulerName=" + std::string(scheduler == "kueue" ? "absent" : "")};
    box.create(render(box.placed(jobOf(2, "rendered")), flags).text);
    box.submit(application({"name: r, replicas: 3, minAvailable: 2"}) + loosePods(2, "loose"), flags);
    // No scheduler runs here, and Kueue's webhook does not hold the pods.
    const std::string rest = scheduler == "kueue" ? " waiting 0/2 unseen unqueued" : " waiting 0/2 unseen";
    const std::string expected = join({"Pod/loose" + rest, "Job/rendered" + rest, "Application/w" + rest});
    REQUIRE_SOON(gistsIn(box), expected);
  }
}

TEST_CASE("status follows a Job from kube-scheduler's refusal to its end" * needsKubernetes()) {
  const Sandbox box;
  const Words usual = {"--scheduler", "none"};
  box.submit(replaced(jobOf(3), "cpu: 1", "memory: 33Gi"), usual);
  REQUIRE_SOON(gistsIn(box), "Job/w partial 2/3 no-room bound-in-part");
  const std::string text = box.succeed("status", {"w"}).out;
  CHECK(text == Has{"2 Insufficient memory"});
  CHECK(text == Has{"of the pods that lack a node, main: room for 0 of 1;"});
  CHECK(box.succeed("status", {"-A"}).out == Has{box.name() + " "});

  Process watching(box.command("status", {"--watch"}));
  REQUIRE(eventually([&] { return watching.outputSoFar() == Has{"partial"}; }));
  box.endPods();
  REQUIRE(eventually([&] { return watching.outputSoFar() == Has{"ended"}; }));
  box.succeed("delete", {"w"});
  REQUIRE(eventually([&] { return watching.outputSoFar() == Has{"gone"}; }));
  watching.signal(SIGTERM);
  CHECK(watching.wait().err == "");
}

TEST_CASE("status --watch lists each kind once, and then watches it" * needsKubernetes()) {
  const Sandbox box;
  box.submit(loosePods(1));
  std::promise<void> end;
  const std::shared_future<void> ended = end.get_future();
  const auto isWatch = [](const WebRequest& request) { return request.target.find("watch=true") != npos; };
  const Middleman counter([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (!isWatch(request)) return forward();
    ended.wait();
    return WebReply{200, ""};
  });
  Process watching(box.command("status", Words{"--watch"} + counter.flags()));
  CHECK(eventually([&] { return watching.outputSoFar() == Has{"Pod/w"}; }));
  CHECK(eventually([&] {
    std::multiset<std::string> listed;
    std::multiset<std::string> watched;
    for (const WebRequest& request : counter.requests()) {
      if (request.target.find("labelSelector=") == npos) continue;
      (isWatch(request) ? watched : listed).insert(request.target.substr(0, request.target.find('?')));
    }
    return !listed.empty() && listed == watched;
  }));
  watching.signal(SIGTERM);
  end.set_value();
}

TEST_CASE("status names the ResourceQuota that keeps a controller from creating pods" * needsKubernetes()) {
  const Sandbox box;
  box.limit("pods: '2'");
  box.submit(Manifest{"Deployment", "replicas: 4"}, under("volcano") + Words{"--skip-checks"});
  REQUIRE_SOON(gistsIn(box), "Deployment/w waiting 0/4 over-quota");
  CHECK(box.succeed("status", {"w"}).out == Has{"exceeded quota: q"});
  CHECK(box.attempt("fit", under("volcano"), jobOf(1, "x")).status == 3);
}

TEST_CASE("status tells an empty namespace from one that does not exist" * needsKubernetes()) {
  const Sandbox box;
  CHECK(box.succeed("status", {}).err == "no gangs in the namespace " + box.name() + "\n");
  CHECK(box.succeed("status", {"-n", "mistyped"}).err == Has{"the namespace mistyped does not exist"});
}

TEST_CASE("each run of a CronJob is a gang of its own" * needsKubernetes()) {
  const Sandbox box;
  box.submit(Manifest{"CronJob", "parallelism: 3", "annotations: {gangline.dev/min-available: '2'}"});
  for (const char* name : {"w-1", "w-2"}) box.kubectl({"create", "job", name, "--from", "cronjob/w"});
  REQUIRE_SOON(gistsIn(box, {"w"}),
               "CronJob/w idle 0/2, Job/w-1 waiting 0/2 unseen, Job/w-2 waiting 0/2 unseen");
  CHECK(at(Json::parse(box.succeed("status", {"w-1", "-o", "json"}).out), "/0/roles/0/created") == "3");
}

TEST_CASE("the Jobs from one rendering of a generateName each have their own pods" * needsKubernetes()) {
  const Sandbox box;
  const Rendered rendered =
      render(box.placed(Manifest{.spec = "parallelism: 2", .metadata = "generateName: sweep-", .name = "''"}),
             under("volcano"));
  box.create(rendered.text);
  box.create(rendered["Job"].dump());
  REQUIRE(eventually([&] { return box.list("pods").size() == 4; }));
  const Json gangs = Json::parse(box.succeed("status", {"-o", "json"}).out);
  REQUIRE(gangs.size() == 2);
  for (const Json& gang : gangs) CHECK(at(gang, "/roles/0/created") == "2");
}

TEST_CASE("generated workloads that are not their pods' controllers each have their own pods" *
          needsKubernetes()) {
  const Sandbox box;
  Json manifest = yaml(example("spark-apache"));
  manifest["metadata"] = {{"generateName", "sweep-"}};
  const Json rendered = render(manifest.dump(), under("volcano"))["SparkApplication"];
  for (const char* name : {"a", "b"}) {
    const Json stored = yaml(box.kubectl({"create", "-f", "-", "-o", "json"}, rendered.dump()));
    Json driver = yaml(Manifest{.kind = "Pod", .name = name});
    driver["metadata"]["labels"] = rendered["spec"]["driverSpec"]["podTemplateSpec"]["metadata"]["labels"];
    driver["metadata"]["labels"]["spark-role"] = "driver";
    driver["metadata"]["ownerReferences"].push_back(referenceTo(stored));
    driver["metadata"].erase("namespace");
    box.create(driver.dump());
  }
  const Json gangs = Json::parse(box.succeed("status", {"-o", "json"}).out);
  REQUIRE(gangs.size() == 2);
  for (const Json& gang : gangs) CHECK(at(gang, "/roles/0/created") == "1");
}

TEST_CASE("status shows a pool at the counts that it has now" * needsKubernetes()) {
  for (const auto& [scheduler, grown] :
       {std::pair{"volcano", "partial 2/4 unseen"}, {"yunikorn", "running 2/2"}}) {
    const Sandbox box;
    const Process pool(runCommand(box, under(scheduler)), box.placed(application({"name: r, replicas: 2"})));
    REQUIRE_SOON(hostsIn(box), firstHosts(2));
    for (const auto& name : namesOf(livePods(box))) bindToNode(box, name);
    box.endPods("Running");
    REQUIRE_SOON(gistsIn(box), "Application/w running 2/2");
    box.succeed("scale", {"w", "r=4"});
    REQUIRE_SOON(hostsIn(box), firstHosts(4));
    REQUIRE_SOON(gistsIn(box), std::string("Application/w ") + grown);
  }
}

TEST_CASE("status asks no more for twenty gangs than for ten" * needsKubernetes()) {
  const Sandbox box;
  std::vector<std::size_t> requests;
  for (const std::string batch : {"a", "b"}) {
    std::string pods;
    for (int index = 0; index < 10; ++index) pods += loosePods(1, batch + std::to_string(index));
    box.submit(pods);
    const Middleman counter([](const WebRequest&, const Middleman::Forward& forward) { return forward(); });
    CHECK(gistsIn(box, counter.flags()) == Has{"Pod/" + batch + "9 waiting 0/1 unseen"});
    requests.push_back(counter.requests().size());
  }
  CHECK(requests[0] == requests[1]);
}

TEST_CASE("fit sizes pods as admission would, and stores nothing" * needsKubernetes()) {
  const Sandbox box;
  box.create(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, "
      "defaultRequest: {memory: 65Gi}}]}}");
  REQUIRE(eventually(
      [&] { return box.attempt("fit", under("volcano"), jobOf(1)).out == Has{"a pod needs 65Gi"}; }));
  CHECK(box.contents() == "");

  const Outcome noQueue = Sandbox().attempt("fit", {"--scheduler", "volcano", "--queue", "absent"}, jobOf(1));
  CHECK(noQueue.status == 3);
  CHECK(noQueue.out == Has{"there is no Queue absent"});
  CHECK(Sandbox().attempt("fit", under("volcano"), jobOf(1, "w")).status == 0);
}

}  // namespace gangline::test
