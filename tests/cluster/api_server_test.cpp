#include "cluster/cluster.hpp"
#include "gangline/quantity.hpp"
#include "manifest/text.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

/// Every kind and example, with templates, under one scheduler.
Rendered everything(const std::string& scheduler, const Words& flags = {}) {
  const std::string spread =
      "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, "
      "labelSelector: {}}]";
  std::string input = application({"name: a", "name: b, replicas: 3, minAvailable: 2"});
  for (const char* kind : {"Job", "CronJob", "Deployment", "ReplicaSet", "StatefulSet", "Pod"}) {
    input += Manifest{.kind = kind, .podSpec = spread};
  }
  input += Manifest{.kind = "Deployment", .spec = "replicas: 0", .name = "idle"};
  input += Manifest{.spec = "parallelism: 3, suspend: true",
                    .metadata = "annotations: {gangline.dev/min-available: '2'}",
                    .name = "'123'"};
  input += Manifest{.kind = "Pod", .name = std::string(100, 'x') + ".y"};
  for (const char* example : {"training-job.yaml", "loose-pods.yaml", "wordcount/app.yaml"}) {
    input +=
        "---\n" +
        gangline({"render", "--scheduler", "none", "-f", sourcePath(std::string("examples/") + example)}).out;
  }
  return render(input, under(scheduler) + flags +
                           Words{"--priority-class", "high", "--pod-template",
                                 sourcePath("templates/pod/gpu-nodes.yaml"), "--pod-template",
                                 sourcePath("templates/pod/no-eviction.yaml")});
}

std::string ofApiGroup(const Rendered& rendered, bool custom) {
  std::string text;
  for (const auto& object : rendered.objects) {
    if ((at(object, "/kind") == "PodGroup") == custom) text += object.dump();
  }
  return text;
}

std::string anyPodSpec(Dice& dice) {
  const std::string podLevel = dice.pick(
      {"", "", "resources: {requests: {cpu: 30}}, ", "resources: {limits: {cpu: 40, memory: 9Gi}}, "});
  // With only a pod-level limit, the API server refuses its own rounding of finer amounts.
  const std::string fine = podLevel == Has{"limits"} ? "2m" : "1500u";
  int count = 0;
  const auto containers = [&](bool init) {
    Words list(1 + dice.below(3));
    for (auto& container : list) {
      const std::string cpu = "cpu: " + dice.pick({"1", "250m", "0.3", fine, "2e0"});
      const std::string memory = "memory: " + dice.pick({"1Gi", "129M", "0.5Mi", "12345"});
      const std::string gpu = dice.oneIn(3) ? ", example.org/gpu: 2" : "";
      container = "{name: c" + std::to_string(++count) + ", image: i, " +
                  (init && dice.oneIn(2) ? "restartPolicy: Always, " : "");
      container += "resources: {requests: {" + (dice.oneIn(2) ? cpu : "") + "}, limits: {" +
                   (dice.oneIn(2) ? "cpu: 3" : "cpu: 2");
      container.append(", ").append(memory).append(gpu).append("}}}");
    }
    return "[" + join(list) + "]";
  };
  const std::string init = containers(true);
  return podLevel + "initContainers: " + init + ", containers: " + containers(false);
}

}  // namespace

TEST_CASE("the API server accepts every kind under every scheduler, with strict validation" *
          needsKubernetes()) {
  const Cluster& cluster = Cluster::shared();
  CHECK(cluster.objections(Manifest{.podSpec = "noSuchField: 1"}) == Has{"unknown field"});
  CHECK(cluster.objections(everything("yunikorn").text) == "");
  CHECK(cluster.objections(everything("kueue").text) == "");
  CHECK(cluster.objections(everything("kueue", {"-o", "json"}).text) == "");
  CHECK(cluster.objections(ofApiGroup(everything("volcano"), false)) == "");
}

TEST_CASE("the schedulers' own CRDs accept the PodGroups and the starters" * needsKubernetes() *
          needsUpstream()) {
  const Cluster& cluster = Cluster::shared();
  const std::string topology =
      "plugins.volcano.podGroupTemplate=" + sourcePath("templates/volcano/topology.yaml");
  CHECK(cluster.objections(everything("volcano").text) == "");
  CHECK(cluster.objections(everything("volcano", {"--set", topology}).text) == "");
  CHECK(cluster.objections(readFile(sourcePath("templates/kueue/queues.yaml"))) == "");
  CHECK(cluster.objections("{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: g}, "
                           "spec: {minMembers: 1}}") == Has{"unknown field"});
}

TEST_CASE("a workload read back from the cluster can be moved to another scheduler" * needsKubernetes()) {
  const Cluster& cluster = Cluster::shared();
  outputOf(cluster.kubectl({"apply", "-f", "-"}),
           render(Manifest{.kind = "Deployment", .name = "moved"}, under("yunikorn")).text);
  const Words get = cluster.kubectl({"get", "deployment", "moved", "-n", "ml", "-o", "yaml"});
  Json moved = render(outputOf(get), under("kueue"))["Deployment"];
  moved["metadata"].erase("resourceVersion");  // The controller may have written its status since.
  outputOf(cluster.kubectl({"apply", "-f", "-"}), moved.dump());
  const Json stored = yaml(outputOf(get));
  CHECK(stored["spec"].dump() != Has{"yunikorn"});
  CHECK(at(stored, labelAt("kueue.x-k8s.io/queue-name")) == "team");
}

TEST_CASE("property: a pod's size is what the API server charges to a quota" * needsKubernetes()) {
  const Cluster& cluster = Cluster::shared();
  const std::string none =
      R"({"requests.cpu": "0", "requests.memory": "0", "requests.example.org/gpu": "0"})";
  outputOf(cluster.kubectl({"create", "namespace", "full"}));
  outputOf(cluster.kubectl({"create", "-f", "-"}),
           "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: full}, spec: {hard: " +
               none + "}}");
  outputOf(cluster.kubectl({"patch", "quota", "q", "-n", "full", "--subresource", "status", "--type", "merge",
                            "-p", R"({"status": {"hard": )" + none + R"(, "used": )" + none + "}}"}));
  Dice dice(7);
  std::string pods;
  for (int i = 0; i < 60; ++i) {
    pods += "---\napiVersion: v1\nkind: Pod\nmetadata: {name: p" + std::to_string(i) +
            ", namespace: full}\nspec: {" + anyPodSpec(dice) + "}\n";
  }
  const Words refusals = split(trim(cluster.objections(pods)), '\n');
  const Json plans = Json::parse(gangline(Words{"explain", "-o", "json"} + under("volcano"), pods).out);
  REQUIRE(refusals.size() == plans.size());
  for (std::size_t i = 0; i < refusals.size(); ++i) {
    // "... requested: requests.cpu=1,requests.memory=2Gi, used: ..."
    const std::string& line = refusals[i];
    REQUIRE(line == Has{"requested: "});
    const auto start = line.find("requested: ") + 11;
    const Words charges = split(line.substr(start, line.find(", used:") - start), ',');
    CHECK(charges.size() == plans[i]["total"].size());
    for (const auto& charge : charges) {
      const Words pair = split(charge.substr(charge.find('.') + 1), '=');
      CHECK_MESSAGE((Quantity::parse(plans[i]["total"].value(pair[0], "")) == Quantity::parse(pair[1])), line,
                    plans[i]["total"].dump());
    }
  }
}

}  // namespace gangline::test
