// What a user who may only create pods can do to a neighbour through gangline. The rules are in
// docs/security.md.
#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "cluster/capture.hpp"
#include "cluster/workers.hpp"
#include "gangline/names.hpp"
#include "kube/metadata.hpp"
#include "pipeline/record.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

/// A real account that may create pods in the sandbox, and nothing else.
class Tenant {
 public:
  explicit Tenant(const Sandbox& box) : box_(box) {
    const std::string token =
        tokenFor(box,
                 "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pods}, rules: "
                 "[{apiGroups: [''], resources: [pods], verbs: [create]}]}");
    dir_.write("kubeconfig", kubeconfigWith(sharedEndpoint(), "token: " + token));
    REQUIRE(eventually(
        [&] { return attempt(yaml(Manifest{"Pod"}), {"--dry-run=server"}).err != Has{"cannot create"}; }));
  }

  [[nodiscard]] Outcome attempt(Json pod, const Words& flags = {}) const {
    pod["metadata"]["namespace"] = box_.name();
    return run(Words{"kubectl", "--kubeconfig", dir_.path("kubeconfig"), "--cache-dir", dir_.path("cache"),
                     "create", "--validate=false", "-o", "json", "-f", "-"} +
                   flags,
               pod.dump());
  }

  Json create(const Json& pod) const {  // NOLINT(*-use-nodiscard)
    const Outcome outcome = attempt(pod);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return Json::parse(outcome.out);
  }

 private:
  const Sandbox& box_;
  TempDir dir_;
};

/// A pod that the webhook does not see, with any labels and record. No scheduler takes it.
Json forgedPod(const std::string& name, const std::string& gang, const Record& record) {
  Json pod = yaml(Manifest{.kind = "Pod", .podSpec = "schedulerName: nobody", .name = name});
  pod["metadata"]["labels"] = {{"gangline.dev/enabled", "false"},
                               {"gangline.dev/gang", gang},
                               {"gangline.dev/role", "main"},
                               {"gangline.dev/group", asLabelValue(record.group)}};
  recordCreation(pod, record);
  return pod;
}

Json withCpu(Json pod, const char* amount) {
  pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] = amount;
  return pod;
}

std::string versionsIn(const Sandbox& box, const std::string& kinds) {
  return box.kubectl(
      {"get", kinds, "-o",
       "jsonpath={.items[*].metadata.uid} {.items[*].metadata.generation} {..deletionTimestamp}"});
}

}  // namespace

TEST_CASE("tenants: a pod that names another's objects gets none of them deleted" * needsKubernetes()) {
  const Sandbox box;
  const Tenant tenant(box);
  box.submit(loosePods(2, "queued"), under("kueue") + Words{"--set", "schedulerName=nobody"});
  const Json pods = box.list("pods");
  const std::string queued = at(pods[0], labelAt("gangline.dev/group"));
  Json workload = yaml(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, spec: {podSets: [{name: r, count: 2, template: "
      "{}}]}}");
  workload["metadata"]["name"] = "ownerless";
  box.create(workload.dump());
  workload["metadata"] = {{"name", queued},
                          {"ownerReferences", {referenceTo(pods[0]), referenceTo(pods[1])}}};
  box.create(workload.dump());
  box.submit(Manifest{.spec = "suspend: true", .name = "idle"});
  const std::string idle = at(box.only(volcanoGroups), "/metadata/name");
  const std::string kinds = std::string("workloads,") + volcanoGroups;
  const std::string before = versionsIn(box, kinds);

  Words forged;
  for (const auto& [gang, record] : std::vector<std::pair<std::string, Record>>{
           {"a", {"kueue", queued, "gangline", "Pod/a"}},
           {"b", {"kueue", "ownerless", "gangline", "Pod/b"}},
           {"queued", {"kueue", queued, "gangline", "Pod/queued"}},
           {"idle", {"kai", idle, "kai", "Job.batch/idle"}},
           {"c", {"volcano", idle, "volcano", "Pod/c"}},
       }) {
    Json pod = forgedPod(forged.emplace_back("forged-" + gang), gang, record);
    pod["metadata"]["finalizers"] = {"kueue.x-k8s.io/managed"};
    tenant.create(pod);
  }
  box.succeed("gc", {"--grace", "0"});
  box.succeed("delete", {"a"});
  box.kubectl(Words{"delete", "pods", "--wait=false", "--ignore-not-found"} + forged);
  box.succeed("gc", {"--grace", "0"});
  CHECK(versionsIn(box, kinds) == before);
  CHECK(livePods(box).size() == 2);
  CHECK(box.kubectl({"get", "pods", "-o", "name"}) != Has{"forged-b"});
}

TEST_CASE("tenants: gc reports a pod with a bad record, and collects the rest" * needsKubernetes()) {
  const Sandbox box;
  const Tenant tenant(box);
  Json pod = forgedPod("dots", "dots", {"kueue", "..", "gangline", "Pod/dots"});
  pod["metadata"]["finalizers"] = {"kueue.x-k8s.io/managed"};
  tenant.create(pod);
  box.kubectl({"delete", "pod", "dots", "--wait=false"});
  box.create(render(box.placed(Manifest{}), under("volcano"))["PodGroup"].dump());

  CHECK(box.succeed("gc", {"--grace", "0"}).err == Has{"Pod/dots in " + box.name() + " is left alone"});
  CHECK(box.list(volcanoGroups).empty());
  box.kubectl({"patch", "pod", "dots", "--type=merge", "-p", R"({"metadata": {"finalizers": null}})"});
}

TEST_CASE("tenants: a record has gc change only the keys that gangline writes" * needsKubernetes()) {
  const Sandbox box;
  Json pod = forgedPod("p", "p", {"volcano", "g"});
  Json wished = pod;
  wished["metadata"]["labels"]["trusted"] = "yes";
  pod["metadata"]["labels"]["quarantined"] = "yes";
  recordChanges(pod, wished, {"volcano", "g", "", "Pod/p"},
                [](const FieldPath& /*field*/) { return Authorship{"volcano"}; });
  pod["spec"]["schedulingGates"][0]["name"] = "gangline.dev/sizing";
  Tenant(box).create(pod);

  CHECK(eventually([&] { return box.succeed("gc", {"--grace", "0"}).out == Has{"gate removed"}; }));
  const Json stored = box.only("pods");
  CHECK(at(stored, labelAt("trusted")) + at(stored, labelAt("quarantined")) == "(absent)yes");
}

TEST_CASE("tenants: a group stays if its manifest is applied again while gc runs" * needsKubernetes()) {
  const Sandbox box;
  const Rendered rendered = render(box.placed(Manifest{.spec = "suspend: true"}), under("volcano"));
  box.kubectl({"apply", "-f", "-"}, rendered["PodGroup"].dump());
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.method == "DELETE") box.kubectl({"apply", "-f", "-"}, rendered.text);
    return forward();
  });
  box.succeed("gc", Words{"--grace", "0"} + middleman.flags());
  CHECK(box.contents() == "Job PodGroup");
  CHECK(box.kubectl({"apply", "-f", "-"}, rendered.text) != Has{"created"});
}

TEST_CASE("tenants: that group also stays if gc is interrupted" * needsKubernetes()) {
  const Sandbox box;
  const Rendered rendered = render(box.placed(Manifest{.spec = "suspend: true"}), under("volcano"));
  box.kubectl({"apply", "-f", "-"}, rendered["PodGroup"].dump());
  std::promise<void> deleted;
  std::promise<void> ended;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.method != "DELETE") return forward();
    box.kubectl({"apply", "-f", "-"}, rendered.text);
    WebReply reply = forward();
    deleted.set_value();
    ended.get_future().wait();
    return reply;
  });
  Process collecting(box.command("gc", Words{"--grace", "0"} + middleman.flags()));
  CHECK(deleted.get_future().wait_for(1min) == std::future_status::ready);
  collecting.signal(SIGINT);
  CHECK(collecting.wait().status == 128 + SIGINT);
  ended.set_value();
  CHECK(box.contents() == "Job PodGroup");
}

TEST_CASE("tenants: a late pod cannot resize a gang" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const Tenant tenant(box);
  const auto podOf = [](const std::string& name, const std::string& workers) {
    return yaml(Manifest{
        .kind = "Pod",
        .metadata = "labels: {gangline.dev/gang: g}, annotations: {gangline.dev/workers: '" + workers + "'}",
        .name = name});
  };
  for (const char* name : {"a", "b"}) store(box, podOf(name, "2"));
  box.create(Manifest{"Deployment", "replicas: 2"});
  const Json pods = awaitPods(box, 4);
  const std::string before = versionsIn(box, volcanoGroups);
  std::this_thread::sleep_for(1s);  // Kubernetes tells ages to the second.

  CHECK(tenant.attempt(podOf("late", "100000")).err ==
        Has{"differs from that of the pods that its gang has"});
  tenant.create(withCpu(podOf("large", "2"), "1000"));
  for (Json copy : {pods.front(), pods.back()}) {
    copy = withCpu(
        onlyFields(copy,
                   {{"apiVersion"}, {"kind"}, {"metadata", "labels"}, {"metadata", "annotations"}, {"spec"}}),
        "1000");
    copy["metadata"]["generateName"] = "copy-";
    copy["metadata"]["labels"].erase("app");
    copy["metadata"]["labels"].erase("pod-template-hash");
    copy["metadata"]["labels"]["gangline.dev/enabled"] = "false";
    copy["metadata"]["annotations"]["gangline.dev/workers"] = "100000";
    tenant.create(copy);
  }
  awaitPods(box, 7);
  std::this_thread::sleep_for(2s);
  CHECK(versionsIn(box, volcanoGroups) == before);
}

TEST_CASE("tenants: a pod that is refused, or is a dry run, leaves nothing and changes nothing" *
          needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const Tenant tenant(box);
  box.create(Manifest{.spec = "parallelism: 2"});
  awaitPods(box, 2);
  const std::string before = versionsIn(box, volcanoGroups);
  box.limit("pods: 2");

  const Json large = withCpu(yaml(Manifest{"Pod"}), "1000");
  CHECK(tenant.attempt(ownedBy(large, box.only("jobs"))).err == Has{"exceeded quota"});
  CHECK(tenant.attempt(large).err == Has{"exceeded quota"});
  CHECK(tenant.attempt(large, {"--dry-run=server"}).err == Has{"exceeded quota"});
  box.create(Manifest{.spec = "parallelism: 3", .name = "second"});
  CHECK(awaitEvent(box, "FailedCreate") == Has{"exceeded quota"});
  CHECK(versionsIn(box, volcanoGroups) == before);

  box.kubectl({"delete", "resourcequota", "q"});
  awaitPods(box, 5);
  CHECK(groupsIn(box) == "2: 2; 3: 3");
}

TEST_CASE("tenants: serve does not take a rendered group on the word of a pod" * needsWebhook()) {
  const Webhook webhook({}, {"--sizing-timeout=1s"});
  const Sandbox& box = webhook.box;
  box.create(render(box.placed(Manifest{.spec = "suspend: true"}), under("volcano")).text);
  const std::string before = versionsIn(box, volcanoGroups);
  Json pod = forgedPod("p", "w", {"kai", at(box.only(volcanoGroups), "/metadata/name"), "", "Job.batch/w"});
  pod["metadata"]["labels"]["gangline.dev/served"] = "run";
  pod["spec"]["schedulingGates"][0]["name"] = "gangline.dev/sizing";
  awaitUngated(box, Tenant(box).create(pod));
  CHECK(versionsIn(box, volcanoGroups) == before);
}

TEST_CASE("tenants: a message names a ConfigMap's key, and never its value" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const Tenant tenant(box);
  std::string said;
  int run = 0;
  for (const auto& [properties, podTemplate] : std::vector<std::pair<std::string, std::string>>{
           {"spark.executor.memory=hunter2", "{}"},
           {"", "{spec: {containers: [{name: c, resources: {requests: {a/b: hunter2}}}]}}"},
           {"", "{spec: {schedulerName: hunter2}}"},
           {"", "a: *hunter2"},
       }) {
    Capture capture("spark-template", "-" + std::to_string(++run));
    for (Json& object : capture.objects) {
      if (object["kind"] != "ConfigMap") continue;
      const bool isConfiguration = object["data"].contains("spark.properties");
      object["data"] =
          isConfiguration ? Json{{"spark.properties", properties}} : Json{{"t.yml", podTemplate}};
      object["metadata"].erase("ownerReferences");
      store(box, object);
    }
    const std::string answer = tenant.attempt(capture.first()).err;
    CHECK_FALSE(answer.empty());
    said += answer;
  }
  CHECK(said == Has{"spark.executor.memory"});
  said += box.kubectl({"get", "events", "-o", "json"}) + webhook.replica->process.errorsSoFar();
  CHECK(said != Has{"hunter2"});
}

TEST_CASE("tenants: a pod with too many entries is refused by name" * needsWebhook()) {
  const Webhook webhook;
  const Tenant tenant(webhook.box);
  Json::object_t names;
  Json tolerations = Json::array();
  for (int i = 0; i < 50'000; ++i) {
    names.emplace_back("a/r" + std::to_string(i), "1");
    tolerations.push_back({{"key", "k" + std::to_string(i)}});
  }
  const auto answerFor = [&](const FieldPath& field, Json value) {
    Json pod = yaml(Manifest{"Pod"});
    assign(pod, field, std::move(value));
    return tenant.attempt(pod, {"--dry-run=server"}).err;
  };
  CHECK(answerFor({"spec", "tolerations"}, tolerations) ==
        Has{"spec.tolerations: has more than 10000 entries"});
  CHECK(answerFor({"spec", "containers", "0", "resources", "limits"}, std::move(names)) ==
        Has{"has more than 10000 entries"});
}

TEST_CASE("tenants: a restart of serve lists no pods for a gang that is whole" * needsWebhook()) {
  Webhook webhook;
  const Sandbox& box = webhook.box;
  std::string jobs;
  for (int i = 0; i < 20; ++i)
    jobs += Manifest{
        .spec = "parallelism: 2", .podSpec = "nodeSelector: {no: such}", .name = "j" + std::to_string(i)};
  box.create(jobs);
  awaitPods(box, 40);
  const Middleman middleman([](const WebRequest& request, const Middleman::Forward& forward) {
    return request.target == Has{"watch=true"} ? statusReply(500, "no watches here") : forward();
  });
  const auto countOf = [&](const std::string& part) {
    return std::ranges::count_if(middleman.requests(),
                                 [&](const WebRequest& one) { return one.target == Has{box.name() + part}; });
  };
  const Replica next(webhook.installation, middleman.flags());
  REQUIRE(eventually([&] { return countOf("/jobs/") >= 20; }));
  CHECK(countOf("/pods?") == 0);
}

}  // namespace gangline::test
