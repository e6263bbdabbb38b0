// `gangline fit` against the real kube-scheduler, on a control plane of its own.

#include <map>

#include "cluster/cluster.hpp"
#include "cluster/own_cluster.hpp"
#include "manifest/text.hpp"
#include "support/devices.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

constexpr const char* requiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";

/// Each case has nodes of its own, so that all can run at once.
class Cases {
 public:
  std::string nodes;
  std::string foreignPods;
  std::string endings;
  std::string deletions;
  std::string jobs;

  void add(unsigned seed) {
    Dice dice(seed);
    const std::string name = "case-" + std::to_string(seed);
    const int count = dice.between(2, 5);
    for (int index = 0; index < count; ++index) {
      addNode(name + "-" + std::to_string(index), name, index, dice);
    }
    Json pod = {{"restartPolicy", "Never"}, {"nodeSelector", {{"case", name}}}};
    addSize(pod, dice);
    addRules(pod, name, dice);
    if (seed % 2 == 1) addPodRule(pod, name, dice);
    const Json spec = {{"parallelism", dice.between(1, 6)}, {"template", {{"spec", pod}}}};
    jobs += object("batch/v1", "Job", name, {{"spec", spec}});
  }

 private:
  static std::string object(const char* apiVersion, const char* kind, const std::string& name, Json fields) {
    fields.merge_patch({{"apiVersion", apiVersion}, {"kind", kind}, {"metadata", {{"name", name}}}});
    return fields.dump() + "\n";
  }

  static Json container(const std::string& name, Dice& dice) {
    Json requests = {{"cpu", dice.pick({"100m", "250m", "500m", "700m", "1", "1500m"})}};
    if (dice.oneIn(2)) requests["memory"] = dice.pick({"512Mi", "1Gi", "1500M", "3Gi"});
    Json resources = {{dice.oneIn(4) ? "limits" : "requests", requests}};
    if (dice.oneIn(8)) resources["limits"]["example.org/gpu"] = 1;
    return {{"name", name}, {"image", "busybox"}, {"resources", resources}};
  }

  static void addSize(Json& pod, Dice& dice) {
    pod["containers"].push_back(container("main", dice));
    if (!dice.oneIn(4)) return;
    pod["initContainers"].push_back(container("first", dice));
    if (dice.oneIn(2)) pod["initContainers"][0]["restartPolicy"] = "Always";
  }

  static void addRules(Json& pod, const std::string& name, Dice& dice) {
    if (dice.oneIn(5)) pod["nodeSelector"]["zone"] = "a";
    if (dice.oneIn(2)) {
      pod["tolerations"].push_back(
          yaml(dice.pick({"{operator: Exists}", "{key: pool, operator: Exists}", "{key: pool, value: x}",
                          "{key: pool, value: x, effect: NoSchedule}",
                          "{key: node.kubernetes.io/unschedulable, operator: Exists}"})));
    }
    for (int terms = dice.between(-3, 2); terms > 0; --terms) {
      pod["affinity"]["nodeAffinity"][requiredTerms]["nodeSelectorTerms"].push_back(yaml(dice.pick(
          {"{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}",
           "{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}",
           "{matchExpressions: [{key: zone, operator: DoesNotExist}]}",
           "{matchExpressions: [{key: rack,operator: Gt,values: ['0']}, {key: zone,operator: Exists}]}",
           "{matchExpressions: [{key: rack, operator: Lt, values: ['2']}]}",
           "{matchFields: [{key: metadata.name, operator: NotIn, values: [" + name + "-0]}]}"})));
    }
  }

  static Json termFor(const std::string& key, const Json& labels) {
    return {{"topologyKey", key}, {"labelSelector", {{"matchLabels", labels}}}};
  }

  static Json portFrom(Dice& dice) {
    return yaml(
        dice.pick({"{containerPort: 80, hostPort: 80}", "{containerPort: 80, hostPort: 80, protocol: UDP}",
                   "{containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}",
                   "{containerPort: 80, hostPort: 80, hostIP: 10.0.0.2}"}));
  }

  /// Under each of these, the number of pods that are bound does not depend on the nodes that the scheduler
  /// prefers. Affinity among the Job's own pods is left out, since there it does.
  static void addPodRule(Json& pod, const std::string& name, Dice& dice) {
    const std::string key = dice.pick({"zone", "rack"});
    const Json own = termFor(key, {{"job-name", name}});
    const Json others = termFor(key, {{"of", name}, {"app", "db"}});
    if (dice.oneIn(4)) pod["containers"][0]["ports"].push_back(portFrom(dice));
    const int rule = dice.between(0, 4);
    if (rule < 2) pod["affinity"]["podAntiAffinity"][requiredTerms].push_back(rule == 0 ? own : others);
    if (rule == 2) pod["affinity"]["podAffinity"][requiredTerms].push_back(others);
    if (rule <= 2) return;
    Json spread = dice.oneIn(4) ? others : own;
    spread.update({{"maxSkew", dice.between(1, 2)},
                   {"whenUnsatisfiable", "DoNotSchedule"},
                   {"minDomains", dice.between(1, 3)},
                   {"nodeTaintsPolicy", dice.pick({"Honor", "Ignore"})}});
    pod["topologySpreadConstraints"].push_back(spread);
  }

  void addNode(const std::string& name, const std::string& ofCase, int index, Dice& dice) {
    const Json room = {{"cpu", dice.pick({"2", "3", "3900m", "6"})},
                       {"memory", dice.pick({"4Gi", "8Gi", "16Gi"})},
                       {"pods", dice.pick({"3", "110", "110", "110"})},
                       {"example.org/gpu", dice.pick({"0", "2", "4"})}};
    Json node = {{"status", {{"allocatable", room}, {"capacity", room}}}};
    node["metadata"]["labels"] = {{"case", ofCase}, {"rack", std::to_string(index)}};
    if (!dice.oneIn(4)) node["metadata"]["labels"]["zone"] = dice.pick({"a", "a", "b"});
    if (dice.oneIn(10)) node["spec"]["unschedulable"] = true;
    if (dice.oneIn(4)) {
      node["spec"]["taints"].push_back(
          {{"key", "pool"},
           {"value", dice.pick({"x", "z"})},
           {"effect", dice.pick({"NoSchedule", "NoExecute", "PreferNoSchedule"})}});
    }
    const bool isReady = !dice.oneIn(10);
    node["status"]["conditions"].push_back({{"type", "Ready"}, {"status", isReady ? "True" : "False"}});
    // The controller that would add this needs kubelets.
    if (!isReady) {
      node["spec"]["taints"].push_back({{"key", "node.kubernetes.io/not-ready"}, {"effect", "NoSchedule"}});
    }
    nodes += object("v1", "Node", name, node);
    for (int pods = dice.between(0, 3); pods > 0; --pods) {
      addForeignPod(name + "-" + std::to_string(pods), name, ofCase, dice);
    }
  }

  void addForeignPod(const std::string& name, const std::string& node, const std::string& ofCase,
                     Dice& dice) {
    Json spec = {{"nodeName", node},
                 {"schedulerName", dice.pick({"default-scheduler", "volcano", "yunikorn"})},
                 {"tolerations", yaml("[{operator: Exists}]")}};
    addSize(spec, dice);
    if (dice.oneIn(4)) spec["containers"][0]["ports"].push_back(portFrom(dice));
    if (dice.oneIn(16)) {
      spec["affinity"]["podAntiAffinity"][requiredTerms].push_back(
          termFor(dice.pick({"zone", "rack"}), {{"job-name", ofCase}}));
    }
    const Json labels = {{"of", ofCase}, {"app", dice.pick({"db", "web"})}};
    foreignPods += object("v1", "Pod", name, {{"metadata", {{"labels", labels}}}, {"spec", spec}});
    if (dice.oneIn(6)) {
      endings += object("v1", "Pod", name, {{"status", {{"phase", dice.pick({"Succeeded", "Failed"})}}}});
    } else if (dice.oneIn(6)) {
      deletions += object("v1", "Pod", name, Json::object());  // With no kubelet, it stays terminating.
    }
  }
};

/// By Job, how many pods are bound, once kube-scheduler has had its say on all.
std::map<std::string, int> awaitVerdicts(const OwnCluster& cluster, std::size_t pods) {
  std::map<std::string, int> bound;
  const auto isSettled = [&] {
    Words lines = split(
        cluster.kubectl(
            {"get", "pods", "-l", "job-name", "-o",
             R"(jsonpath={range .items[*]}{.metadata.labels.job-name} {.status.conditions[0].message} {.status.conditions[0].status}{"\n"}{end})"}),
        '\n');
    std::erase_if(lines, [](const std::string& line) {
      const bool awaitsClaim = line == Has{"ResourceClaim not created yet"} || line == Has{"could not find"};
      return awaitsClaim || (!line.ends_with(" True") && !line.ends_with(" False"));
    });
    bound.clear();
    for (const auto& line : lines) bound[line.substr(0, line.find(' '))] += line.ends_with(" True") ? 1 : 0;
    return lines.size() == pods;
  };
  REQUIRE((eventually(isSettled) || eventually(isSettled)));
  return bound;
}

/// Nodes with devices, a Job that takes some first, and the Job that is asked about.
struct DeviceCases {
  std::string objects = deviceClasses();
  std::string earlierJobs = {};
  std::string jobs = {};

  void add(unsigned seed) {
    Dice dice(seed);
    const std::string name = "case-" + std::to_string(seed);
    for (int index = dice.between(1, 3); index > 0; --index) {
      const std::string node = name + "-" + std::to_string(index);
      const Json room = {{"cpu", "64"}, {"pods", "20"}};
      objects += "---\n" +
                 Json{{"apiVersion", "v1"},
                      {"kind", "Node"},
                      {"metadata", {{"name", node}, {"labels", {{"case", name}}}}},
                      {"status", {{"capacity", room}, {"allocatable", room}}}}
                     .dump() +
                 "\n";
      std::vector<int> sizes(static_cast<std::size_t>(dice.between(1, 6)));
      std::ranges::generate(sizes, [&] { return dice.oneIn(2) ? 40 : 80; });
      objects += resourceSlice(node, sizes);
    }
    const auto job = [&](const std::string& jobName, int pods) {
      objects += claimTemplate(
          jobName,
          dice.pick(
              {"deviceClassName: gpu", "deviceClassName: large",
               R"(deviceClassName: gpu, selectors: [{cel: {expression: 'device.attributes["gpu.example.org"].model == "m40"'}}])"}) +
              ", count: " + std::to_string(dice.between(1, 2)));
      const Manifest manifest{.spec = "parallelism: " + std::to_string(pods),
                              .podSpec = claiming(jobName) + ", nodeSelector: {case: " + name + "}",
                              .name = jobName};
      return replaced(manifest, "namespace: ml", "namespace: default");
    };
    earlierJobs += job(name + "-earlier", 1);
    jobs += job(name, dice.between(1, 3));
  }
};

}  // namespace

TEST_CASE("fit counts claimed devices as kube-scheduler allocates them" * needsKubernetes()) {
  constexpr unsigned count = 60;
  DeviceCases cases;
  for (unsigned seed = 0; seed < count; ++seed) cases.add(seed);
  const OwnCluster cluster;
  cluster.kubectl({"create", "--validate=false", "-f", "-"}, cases.objects + cases.earlierJobs);
  awaitVerdicts(cluster, count);

  const Outcome live =
      gangline(Words{"fit", "--scheduler", "none", "-o", "json"} + cluster.access(), cases.jobs);
  REQUIRE_MESSAGE(live.status == 3, live.err);
  const Json gangs = Json::parse(live.out)["gangs"];
  std::size_t pods = count;
  for (const Json& gang : gangs) pods += gang["minimum"]["pods"].get<std::size_t>();
  cluster.kubectl({"create", "--validate=false", "-f", "-"}, cases.jobs);
  const std::map<std::string, int> bound = awaitVerdicts(cluster, pods);
  unsigned fitting = 0;
  for (const Json& gang : gangs) {
    const Json& minimum = gang["minimum"];
    const int placed = bound.at(at(gang, "/name"));
    CAPTURE(at(gang, "/name"));
    CHECK(minimum["fits"] == (minimum["pods"] == placed));
    if (minimum["fits"] == false)
      CHECK(at(minimum, "/shortages/0") == Has{"room for " + std::to_string(placed) + " of"});
    fitting += minimum["fits"] == true ? 1U : 0U;
  }
  MESSAGE(fitting, " of ", count, " cases fit");
  CHECK((fitting > count / 5 && fitting < count * 4 / 5));
}

TEST_CASE("fit says yes exactly when kube-scheduler then binds every pod" * needsKubernetes()) {
  const std::string asked = environment("FIT_CASES");
  const unsigned count = asked.empty() ? 200 : static_cast<unsigned>(std::stoi(asked));
  Cases cases;
  for (unsigned seed = 0; seed < count; ++seed) cases.add(seed);
  const OwnCluster cluster;
  cluster.kubectl({"create", "--validate=false", "-f", "-"}, cases.nodes + cases.foreignPods);
  cluster.kubectl(
      {"apply", "--validate=false", "--server-side", "--force-conflicts", "--subresource=status", "-f", "-"},
      cases.endings);
  cluster.kubectl({"delete", "--wait=false", "-f", "-"}, cases.deletions);

  const Words command = Words{"fit", "--scheduler", "none", "-o", "json"} + cluster.access();
  const Outcome live = gangline(command, cases.jobs);
  REQUIRE_MESSAGE(live.status == 3, live.err);
  const TempDir dir;
  const std::string saved = dir.write("saved", cluster.kubectl({"get", "nodes,pods", "-A", "-o", "json"}));
  const Json fromSnapshot =
      Json::parse(gangline(command + Words{"--snapshot", saved}, cases.jobs).out)["gangs"];
  const Json gangs = Json::parse(live.out)["gangs"];
  REQUIRE(gangs.size() == count);

  std::size_t pods = 0;
  for (const Json& gang : gangs) pods += gang["minimum"]["pods"].get<std::size_t>();
  cluster.kubectl({"create", "--validate=false", "-f", "-"}, cases.jobs);
  const std::map<std::string, int> bound = awaitVerdicts(cluster, pods);
  unsigned fitting = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const Json& minimum = gangs[index]["minimum"];
    const std::string name = at(gangs[index], "/name");
    CAPTURE(name);
    CHECK(minimum["fits"] == (minimum["pods"] == bound.at(name)));
    CHECK(minimum["doubts"].empty());
    if (minimum["fits"] == false) {
      CHECK(at(minimum, "/shortages/0") == Has{"room for " + std::to_string(bound.at(name)) + " of"});
    }
    CHECK(canonical(fromSnapshot[index]["minimum"]) == canonical(minimum));
    fitting += minimum["fits"] == true ? 1U : 0U;
  }
  MESSAGE(fitting, " of ", count, " cases fit");
  CHECK(fitting > count / 5);
  CHECK(fitting < count * 3 / 4);
}

}  // namespace gangline::test
