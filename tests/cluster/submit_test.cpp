#include <algorithm>
#include <set>

#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

Manifest jobOfTwo() { return {.spec = "parallelism: 2"}; }
std::string applicationOfThree() { return application({"name: a", "name: b, replicas: 2"}); }

/// etcd counts all writes in one sequence, and an object that nothing has changed still has its first number.
long long revisionOf(const Json& object) { return std::stoll(at(object, "/metadata/resourceVersion")); }

std::string forShell(const Words& command) {
  std::string line;
  for (const auto& word : command) line += " '" + join(split(word, '\''), R"('\'')") + "'";
  return line;
}

std::string writesAmong(const std::vector<WebRequest>& requests) {
  Words writes;
  for (const auto& request : requests) {
    if (request.method == "GET" || request.target == Has{"dryRun=All"}) continue;
    const Words path = split(request.target.substr(0, request.target.find('?')), '/');
    writes.push_back(request.method + " " + path[path.size() - (request.method == "POST" ? 1 : 2)]);
  }
  return join(writes);
}

WebReply passOn(const WebRequest& /*request*/, const Middleman::Forward& forward) { return forward(); }

}  // namespace

TEST_CASE("the group exists before its first pod, and is collected with the workload" * needsKubernetes()) {
  struct Case {
    std::string input;
    std::size_t pods;
    Words deletion;
  };
  for (const Case& each :
       {Case{jobOfTwo(), 2, {"job/w"}}, Case{Manifest{"Deployment", "replicas: 2"}, 2, {"deployment/w"}},
        Case{loosePods(2), 2, {"pod/w-0", "pod/w-1"}},
        Case{applicationOfThree(), 3, {"configmap/w.gangline"}}}) {
    CAPTURE(each.input);
    const Sandbox box;
    const Json created =
        Json::parse(box.submit(each.input, under("volcano") + Words{"-o", "json"}).out)["items"];
    const Json group =
        *std::ranges::find_if(created, [](const Json& object) { return object["kind"] == "PodGroup"; });
    REQUIRE(eventually([&] { return box.list("pods").size() == each.pods; }));
    for (const Json& pod : box.list("pods")) {
      CHECK(at(pod, annotationAt("scheduling.k8s.io/group-name")) == at(group, "/metadata/name"));
      CHECK(revisionOf(group) < revisionOf(pod));
    }
    for (const auto& owner : each.deletion) {
      CHECK(box.contents() == Has{"PodGroup"});
      box.kubectl({"delete", owner});
    }
    CHECK(eventually([&] { return box.contents().empty() && box.list("pods").empty(); }));
  }
}

TEST_CASE("the stages come in order" * needsKubernetes()) {
  const Sandbox box;
  box.create(looseCrd("example.org", "v1", "Gang"));
  box.kubectl({"wait", "--for", "condition=Established", "crd/gangs.example.org"});
  const Words plugin = {"--scheduler", "my-scheduler", "--plugin-dir", buildPath("examples/plugins")};
  const auto writesOf = [&](const std::string& input, const Words& flags) {
    const Middleman middleman(passOn);
    box.submit(input, flags + middleman.flags());
    return writesAmong(middleman.requests());
  };
  CHECK(writesOf(jobOfTwo(), plugin) == "POST gangs, POST jobs, PATCH gangs, POST poddisruptionbudgets");
  CHECK(at(box.only("poddisruptionbudgets"), "/metadata/ownerReferences/0/uid") ==
        at(box.only("jobs"), "/metadata/uid"));
  CHECK(writesOf(jobOfTwo(), plugin) == "");
  box.succeed("delete", {"w"});
  CHECK(box.list("gangs,poddisruptionbudgets").empty());

  CHECK(writesOf(application({"name: r, replicas: 3, minAvailable: 1"}), under("kueue")) ==
        "POST configmaps, POST services, POST pods, POST pods, POST pods, PATCH configmaps");
  const Json pods = box.list("pods");
  const Json record = yaml(box.kubectl({"get", "configmap", "w.gangline", "-o", "json"}));
  CHECK(at(record, "/data/format") == "1");
  CHECK(at(record, "/data/state") == "launched");
  CHECK(at(record, "/data/minimum") == "1");
  CHECK(at(yaml(at(record, "/data/manifest")), "/spec/roles/0/replicas") == "3");
  for (const Json& pod : pods) {
    CHECK(at(pod, "/metadata/ownerReferences/0/uid") == at(record, "/metadata/uid"));
  }
}

TEST_CASE("submitting what is there changes nothing, and a namesake is an error" * needsKubernetes()) {
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {jobOfTwo(), Manifest{.spec = "parallelism: 3"}},
      {applicationOfThree(), application({"name: a"})},
      {loosePods(2), Manifest{.kind = "Pod", .metadata = "labels: {gangline.dev/gang: w}", .name = "other"}},
  };
  for (const auto& pair : pairs) {
    CAPTURE(pair.first);
    const Sandbox box;
    box.submit(pair.first);
    const Middleman middleman(passOn);
    const Outcome again = box.submit(pair.first, under("volcano") + middleman.flags());
    CHECK(again.err == Has{"/w is already there; nothing was changed"});
    CHECK(again.out == Has{"unchanged"});

    const Outcome different = box.attempt("submit", under("volcano") + middleman.flags(), pair.second);
    CHECK(different.status == 1);
    CHECK(different.err == Has{"already exists, from a different manifest; remove it with `gangline delete"});
    CHECK(box.attempt("submit", under("yunikorn") + middleman.flags(), pair.first).err ==
          Has{"with another scheduler"});
    CHECK(writesAmong(middleman.requests()) == "");
  }
}

TEST_CASE("what someone else made is never taken over or rolled back" * needsKubernetes()) {
  const Sandbox box;
  box.create(std::string(Manifest{.spec = "suspend: true"}) +
             std::string(Manifest{.kind = "Pod", .name = "w-b-1"}));
  CHECK(box.attempt("submit", under("volcano"), jobOfTwo()).err ==
        Has{"`gangline submit` did not create it"});
  const Outcome outcome = box.attempt("submit", under("volcano"), applicationOfThree());
  CHECK(outcome.err == Has{"w-b-1\" already exists"});
  CHECK(outcome.out == Has{"pod/w-a-0 deleted (rolled back)"});
  CHECK(box.contents() == "Job Pod");
}

TEST_CASE("a group has the name that render gives it, and a lost group is put back" * needsKubernetes()) {
  const Sandbox box;
  const auto group = [&] { return at(box.only(volcanoGroups), "/metadata/name"); };
  box.submit(jobOfTwo());
  const std::string first = group();
  box.kubectl({"delete", volcanoGroups, "--all"});
  box.submit(jobOfTwo());
  CHECK(group() == first);

  box.kubectl({"apply", "-f", "-"}, render(box.placed(jobOfTwo()), under("volcano")).text);
  CHECK(group() == first);

  box.succeed("delete", {"w", "--wait"});
  const Words flags = under("volcano") + Words{"--run-id", "7"};
  box.submit(jobOfTwo(), flags);
  CHECK(group() == at(render(box.placed(jobOfTwo()), flags)["PodGroup"], "/metadata/name"));
}

TEST_CASE("a run gets a group of its own where the scheduler may remember the last" * needsKubernetes()) {
  const Sandbox box;
  const auto groupOfRun = [&](const std::string& scheduler) {
    box.submit(jobOfTwo(), under(scheduler));
    return at(box.only("jobs"), "/spec/template" + labelAt("gangline.dev/group"));
  };
  std::set<std::string> groups;
  for (int run = 0; run < 2; ++run) {
    groups.insert(groupOfRun("yunikorn"));
    box.succeed("delete", {"w", "--wait"});
  }
  groups.insert(groupOfRun("volcano"));
  REQUIRE(eventually([&] { return box.list("pods").size() == 2; }));
  box.kubectl({"delete", "job", "w", "--cascade=orphan"});
  box.kubectl({"delete", volcanoGroups, "--all"});
  groups.insert(groupOfRun("volcano"));
  CHECK(groups.size() == 4);
}

TEST_CASE("a rendered group that has outlived its workload does not stand in the way" * needsKubernetes()) {
  const Sandbox box;
  box.create(render(box.placed(Manifest{.spec = "parallelism: 3"}), under("volcano"))["PodGroup"].dump());
  box.submit(jobOfTwo());
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") == "2");
}

TEST_CASE("a gang that is larger than all nodes together is refused" * needsKubernetes()) {
  const Sandbox box;
  // The two nodes have 50 CPUs each.
  const auto jobOf = [](int pods) {
    return Manifest{.spec = "suspend: true, parallelism: " + std::to_string(pods)};
  };
  const Outcome outcome = box.attempt("submit", under("volcano"), jobOf(101));
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Has{"room for 100 of 101"});
  CHECK(outcome.err == Has{"--expect-nodes"});
  CHECK(box.contents() == "");
  box.submit(jobOf(100), under("volcano") + Words{"--dry-run=server"});
  box.submit(jobOf(101), under("volcano") + Words{"--dry-run=server", "--expect-nodes"});

  const Middleman blind([](const WebRequest& request, const Middleman::Forward& forward) {
    return request.target == Has{"/nodes?"}
               ? statusReply(403,
                             R"(nodes is forbidden: User "ann" cannot list resource "nodes" in API group "")")
               : forward();
  });
  CHECK(box.submit(jobOf(101), under("volcano") + blind.flags()).err != Has{"nodes"});
}

TEST_CASE("the names of a deleted run are waited for" * needsKubernetes()) {
  const Sandbox box;
  box.submit(applicationOfThree());
  const std::string first = at(box.only(volcanoGroups), "/metadata/name");
  box.kubectl({"patch", "pod", "w-a-0", "-p", R"({"metadata": {"finalizers": ["example.org/slow"]}})"});
  box.kubectl({"delete", "configmap", "w.gangline"});
  std::atomic<int> looks = 0;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.target.ends_with("/pods/w-a-0") && ++looks == 2) {
      box.kubectl({"patch", "pod", "w-a-0", "-p", R"({"metadata": {"finalizers": null}})"});
    }
    return forward();
  });
  box.submit(applicationOfThree(), under("volcano") + middleman.flags());
  CHECK(looks >= 2);
  CHECK(eventually([&] { return box.contents() == "ConfigMap Pod Pod Pod PodGroup Service"; }));
  CHECK(at(box.only(volcanoGroups), "/metadata/name") != first);
}

TEST_CASE("several submits of one gang at once give one gang" * needsKubernetes()) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {jobOfTwo(), "Job PodGroup"},
      {loosePods(3), "Pod Pod Pod PodGroup"},
      {applicationOfThree(), "ConfigMap Pod Pod Pod PodGroup Service"}};
  for (const auto& each : cases) {
    const Sandbox box;
    std::vector<std::unique_ptr<Process>> rivals(4);
    for (auto& rival : rivals) {
      rival = std::make_unique<Process>(box.command("submit", under("volcano")), box.placed(each.first));
    }
    for (auto& rival : rivals) {
      const Outcome outcome = rival->wait();
      CHECK_MESSAGE(outcome.status == 0, outcome.err);
    }
    CHECK(box.contents() == each.second);
  }
}

TEST_CASE("a submit that fails leaves what a rival has made meanwhile" * needsKubernetes()) {
  const Sandbox box;
  const std::string input = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n" + applicationOfThree();
  std::string trigger;
  SUBCASE("its other objects") { trigger = "/configmaps?fieldManager"; }
  SUBCASE("the rest of its run") { trigger = "/services?fieldManager"; }
  std::atomic<bool> hasRivalRun = false;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    // A refused create does no harm once the rival has made the object; marking the launch then has to fail.
    if (request.method != "POST" && request.method != "PATCH") return forward();
    if (hasRivalRun) return statusReply(403, "a policy says no");
    if (request.target == Has{trigger} && !hasRivalRun.exchange(true)) box.submit(input);
    return forward();
  });
  CHECK(box.attempt("submit", under("volcano") + middleman.flags(), input).status == 1);
  CHECK(box.contents() == "ConfigMap ConfigMap Pod Pod Pod PodGroup Service");
}

TEST_CASE("a pod that is lost after the launch is not run again" * needsKubernetes()) {
  const std::string spares = "annotations: {gangline.dev/min-available: '2'}, ";
  std::string loose;
  for (const char* name : {"w-b-0", "w-b-1", "w-b-2"}) {
    loose += Manifest{.kind = "Pod", .metadata = spares + "labels: {gangline.dev/gang: w}", .name = name};
  }
  for (const std::string& input : {application({"name: b, replicas: 3, minAvailable: 2"}), loose}) {
    const Sandbox box;
    box.submit(input);
    box.kubectl({"delete", "pod", "w-b-0"});
    CHECK(box.submit(input).err == Has{"has only 2 of its 3 pods"});
    box.kubectl({"delete", "pod", "w-b-1"});
    CHECK(box.attempt("submit", under("volcano"), input).status == 1);
    CHECK(box.list("pods").size() == 1);
  }
}

TEST_CASE("an Application's record can be read without its template files" * needsKubernetes()) {
  const Sandbox box;
  const std::string file = sourcePath("examples/wordcount/app.yaml");
  const Json created = Json::parse(
      box.succeed("submit", under("volcano") + Words{"-f", file, "--dry-run=server", "-o", "json"}).out);
  CHECK(canonical(render(at(created, "/items/0/data/manifest"), under("volcano")).objects) ==
        canonical(documentsOf(gangline(Words{"render", "-f", file} + under("volcano")).out)));
}

TEST_CASE("a generateName gives a new workload each time, unless the run id is the same" *
          needsKubernetes()) {
  const Sandbox box;
  const std::string input = Manifest{.metadata = "generateName: sweep-", .name = "''"};
  for (const Words& flags : {Words{}, Words{}, Words{"--run-id", "a"}, Words{"--run-id", "a"}}) {
    CHECK(box.submit(input, under("volcano") + flags).out == Has{"job.batch/sweep-"});
  }
  CHECK(box.contents() == "Job Job Job PodGroup PodGroup PodGroup");

  // Here the gang has a name, so the same command means the same pods.
  const std::string pod =
      Manifest{.kind = "Pod", .metadata = "generateName: p-, labels: {gangline.dev/gang: w}", .name = "''"};
  box.submit(pod + pod);
  CHECK(box.submit("# A comment.\n" + pod + pod).err == Has{"already there"});
}

TEST_CASE("a ResourceQuota that admits 3 of 5 pods leaves nothing" * needsKubernetes()) {
  const std::string five = application({"name: r, replicas: 5"});
  const Sandbox box;
  SUBCASE("since it is too small") {
    box.limit("pods: 3");
    for (const std::string& input : {five, loosePods(5), std::string(Manifest{.spec = "parallelism: 5"})}) {
      const Outcome outcome = box.attempt("submit", under("volcano"), input);
      CHECK(outcome.status == 1);
      CHECK(outcome.err == Has{"the gang needs 5 pods, and the ResourceQuota q allows 3"});
      CHECK(outcome.out == "");
    }
    CHECK(box.contents() == "");
  }
  SUBCASE("since other pods have the rest") {
    box.create(std::string(Manifest{.kind = "Pod", .name = "one"}) +
               std::string(Manifest{.kind = "Pod", .name = "two"}));
    box.limit("requests.cpu: 5");
    const Outcome outcome = box.attempt("submit", under("volcano"), five);
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Has{"exceeded quota"});
    const Words lines = split(outcome.out, '\n');
    CHECK(std::ranges::count_if(lines, [](const std::string& line) {
            return line.starts_with("pod/") && line.ends_with("created");
          }) == 3);
    CHECK(box.contents() == "Pod Pod");
  }
}

TEST_CASE("a failure takes back only the gang that failed" * needsKubernetes()) {
  const Sandbox box;
  const std::string config = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}\n";
  const std::string bad = Manifest{.spec = "completionMode: Sideways", .name = "bad"};
  const Outcome alone = box.attempt("submit", under("volcano"), config + bad);
  CHECK(alone.status == 2);
  CHECK(alone.err == Has{"Job/bad: cannot create Job/bad: spec.completionMode"});
  CHECK(box.contents() == "");

  CHECK(box.attempt("submit", under("volcano"), config + std::string(jobOfTwo()) + bad).status == 2);
  CHECK(box.contents() == "ConfigMap Job PodGroup");
  CHECK(at(box.only(volcanoGroups), labelAt("gangline.dev/gang")) == "w");
}

TEST_CASE("the input may bring its own namespace, queue, limits and secrets" * needsKubernetes()) {
  const Sandbox box;
  const std::string others = R"(
{apiVersion: v1, kind: Namespace, metadata: {name: brought}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: all}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {cpu: 0.5}}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {}}, stringData: {key: value}}
---
)";
  const std::string job =
      "{apiVersion: batch/v1, kind: Job, metadata: {name: w}, spec: {template: {spec: "
      "{restartPolicy: Never, containers: [{name: c, image: i}]}}}}";
  const Words flags = under("kueue") + Words{"-n", "brought"};
  CHECK(box.attempt("submit", flags + Words{"--dry-run=server"}, others + job).err ==
        Has{"Namespace/brought: does not exist yet"});
  CHECK(box.submit(others + job, flags).err == Has{"1 of 1 pods needed, cpu 500m"});
  CHECK(box.submit(others + job, flags).out != Has{"created"});
  const Outcome changed =
      box.attempt("submit", flags,
                  "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: new}}\n---\n" + job);
  CHECK(changed.err == Has{"Secret/s: already exists, and differs"});
}

TEST_CASE("a dry run stores nothing" * needsKubernetes()) {
  const Sandbox box;
  const Words server = under("volcano") + Words{"--dry-run=server"};
  const Outcome outcome = box.submit(std::string(jobOfTwo()) + applicationOfThree(), server);
  CHECK(outcome.out == Has{"job.batch/w created (server dry run)"});
  CHECK(outcome.out == Has{"pod/w-b-1 created (server dry run)"});
  CHECK(box.attempt("submit", server, Manifest{.spec = "noSuchField: 1"}).err == Has{"unknown field"});
  CHECK(box.contents() == "");
}

TEST_CASE("--wait ends when the minimum is bound, and with 3 when it is not" * needsKubernetes()) {
  const Sandbox box;
  const Words flags = {"--scheduler", "none", "--wait"};
  CHECK(box.submit(jobOfTwo(), flags).err == Has{"Job/w: 2 of 2 pods are bound"});
  for (const Json& pod : box.list("pods")) CHECK(at(pod, "/spec/nodeName") == Has{"node-"});

  const std::string spread =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: wide}}}]}}";
  const Manifest wide{.kind = "Deployment", .spec = "replicas: 3", .podSpec = spread, .name = "wide"};
  box.submit(wide, {"--scheduler", "none"});
  REQUIRE(eventually([&] {
    return box.attempt("submit", flags + Words{"--timeout", "0"}, wide).err ==
           Has{"2 of 3 pods are bound (0/2 nodes"};
  }));
  CHECK(box.attempt("submit", flags + Words{"--timeout", "300ms"}, wide).status == 3);
  CHECK(box.contents() == "Deployment Job");
}

TEST_CASE("a terminal gets a progress bar, and a pipe does not" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const Words flags = {"--scheduler", "none", "--wait", "-f", dir.write("job.yaml", box.placed(jobOfTwo()))};
  const std::string screen =
      outputOf({"script", "-qec", forShell(box.command("submit", flags)), "/dev/null"});
  CHECK(screen == Has{"[########################] 2 of 2 pods bound"});
  CHECK(box.succeed("submit", flags).err != Has{"\x1b"});
}

TEST_CASE("the example program submits through the library" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const Outcome outcome =
      run({"env", "-i", "GANGLINE_CONFIG=/dev/null", "KUBECONFIG=" + Cluster::shared().file("kubeconfig"),
           buildPath("examples/embedding/submit"), "none",
           dir.write("app.yaml", box.placed(applicationOfThree()))});
  CHECK(outcome.out == "w: 3 of 3 pods bound\n");
  CHECK(outcome.status == 0);
}

}  // namespace gangline::test
