#include "cluster/arena.hpp"

#include <iostream>

#include "kube/kubeconfig.hpp"
#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/stamp.hpp"

namespace gangline::test {

Need needsScheduler() {
  return {!environment("ACCEPTANCE_KUBECONFIG").empty() && onPath("kubectl"),
          "scripts/test --cluster KUBECONFIG --scheduler NAME"};
}

Arena::Arena()
    : name_("gangline-test-" + newRunId()),
      resource_("gangline.dev/" + name_),
      client_(ClientConfig({kubeconfig_, ""}, ProcessEnvironment::ofThisProcess()).access(),
              std::chrono::seconds(30)) {}

Arena::~Arena() {
  try {
    for (; !undo_.empty(); undo_.pop_back()) {
      if (const Outcome outcome = run(kubectlCommand(undo_.back())); outcome.status != 0)
        std::cerr << outcome.err;
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}

void Arena::open(bool hasTwoDomains) {
  std::map<std::string, std::string> nodes;  // One of each domain.
  client_.list({"", "Node"}, [&](const Json& one) {
    const std::string domain = hasTwoDomains ? labelOf(one, level_) : "all";
    if (!domain.empty() && listAt(one, {"spec", "taints"}).empty())
      nodes.emplace(domain, ObjectId::of(one).name);
  });
  if (nodes.size() < (hasTwoDomains ? 2U : 1U))
    throw std::runtime_error("the cluster has too few nodes without taints");
  offerSlots(nodes.begin()->second, hasTwoDomains ? 4 : 6);
  if (hasTwoDomains) offerSlots(nodes.rbegin()->second, 3);
  kubectl({"create", "namespace", name_});
  undo_.push_back({"delete", "namespace", name_, "--wait=false"});
  if (hasKueue()) createQueues(hasTwoDomains);
  undo_.push_back({"delete", "jobs,deployments,statefulsets,pods", "--all", "--wait=false"});
}

void Arena::offerSlots(const std::string& node, int slots) {
  const auto offer = [&](const Json& amount) {
    const Json room = {{resource_, amount}};
    const Json patch = {{"status", {{"capacity", room}, {"allocatable", room}}}};
    return Words{"patch", "node", node, "--subresource=status", "--type=merge", "-p", patch.dump()};
  };
  kubectl(offer(std::to_string(slots)));
  undo_.push_back(offer(nullptr));
  kubectl({"label", "node", node, resource_ + "=true"});
  undo_.push_back({"label", "node", node, resource_ + "-"});
}

void Arena::createQueues(bool hasTopology) {
  queue_ = name_;
  // Over a scheduler there is more quota than room, so that each of the two has to hold a gang back at times.
  const int quota = hasTopology || scheduler_ != "kueue" ? 7 : 6;
  const std::string generated = outputOf(
      {sourcePath("templates/kueue/generate"), name_, name_, resource_ + "=" + std::to_string(quota)});
  // The flavor is its own too, so that it can be removed with the rest.
  std::vector<Json> objects = objectsOf(replaceAll(generated, "any-node", name_));
  if (hasTopology && (scheduler_ == "kueue" || scheduler_ == "coscheduling")) {
    objects.front()["spec"] = {{"topologyName", topology_}, {"nodeLabels", {{resource_, "true"}}}};
  }
  kubectl(
      {"create", "-f",
       dir_.write("queues.json", Json{{"apiVersion", "v1"}, {"kind", "List"}, {"items", objects}}.dump())});
  undo_.push_back({"delete", "-f", dir_.path("queues.json"), "--wait=false"});
  kubectl({"wait", "--for", "condition=Active", "localqueue", name_});
}

void Arena::optIn() const {
  kubectl({"annotate", "namespace", name_, "gangline.dev/scheduler=" + scheduler_,
           "gangline.dev/queue=" + queue_});
  kubectl({"label", "namespace", name_, "gangline.dev/enabled=true"});
  const bool isServed = eventually([&] {
    return kubectl({"create", "--dry-run=server", "-o", "json", "-f", "-"},
                   manifest("Job", "trial", "parallelism: 1")) == Has{"gangline.dev/served-by"};
  });
  if (!isServed) throw std::runtime_error("no gangline webhook has answered; install the chart");
}

std::string Arena::gangline(const Words& arguments, const std::string& input) const {
  Words words = Words{buildPath("cli/gangline")} + arguments + Words{"-n", name_, "--config", "/dev/null"};
  const bool isOffline = arguments.front() == "render" || arguments.front() == "explain";
  if (!isOffline) words = words + Words{"--kubeconfig", kubeconfig_};
  if (!input.empty())
    words = words + Words{"--scheduler", scheduler_, "--queue", queue_, "--queueing", queueing_};
  return outputOf(words, input);
}

Words Arena::kubectlCommand(const Words& arguments) const {
  return Words{"kubectl", "--kubeconfig", kubeconfig_, "-n", name_} + arguments;
}

std::string Arena::kubectl(const Words& arguments, const std::string& input) const {
  return outputOf(kubectlCommand(arguments), input);
}

std::string Arena::manifest(const std::string& kind, const std::string& name, const std::string& spec,
                            int slots) const {
  // With no grace period, a deleted pod goes although its node has no kubelet.
  Json pod = yaml(
      "{spec: {terminationGracePeriodSeconds: 0, containers: [{name: main, image: 'busybox:1.37', command: "
      "[sleep, '600']}]}}");
  pod["spec"]["containers"][0]["resources"]["limits"][resource_] = slots;
  Json object = {{"apiVersion", "apps/v1"},
                 {"kind", kind},
                 {"metadata", {{"name", name}}},
                 {"spec", yaml("{" + spec + "}")}};
  if (scheduler_ == "kai" && !topology_.empty())
    object["metadata"]["annotations"]["kai.scheduler/topology"] = topology_;
  if (kind == "LeaderWorkerSet") {
    object["apiVersion"] = "leaderworkerset.x-k8s.io/v1";
    object["spec"]["leaderWorkerTemplate"]["workerTemplate"] = pod;
  } else if (kind == "Job" || kind == "Application") {
    object["apiVersion"] = kind == "Job" ? "batch/v1" : "gangline.dev/v1";
    pod["spec"]["restartPolicy"] = "Never";
  } else {
    pod["metadata"]["labels"] = object["spec"]["selector"]["matchLabels"] = {{"app", name}};
  }
  // KAI ranks a Deployment above a Job, so it would evict its rival.
  if (scheduler_ == "kai") object["metadata"]["labels"]["priorityClassName"] = "train";
  if (kind != "LeaderWorkerSet")
    (kind == "Application" ? object["spec"]["roles"][0] : object["spec"])["template"] = pod;
  return "---\n" + object.dump() + "\n";
}

void Arena::forEachLivePod(const std::string& gang, const std::function<void(const Json&)>& visit) const {
  client_.list({"", "Pod", name_, "gangline.dev/gang=" + gang}, [&](const Json& pod) {
    if (isLivePod(pod)) visit(pod);
  });
}

Words Arena::livePods(const std::string& gang) const {
  Words names;
  forEachLivePod(gang, [&](const Json& pod) { names.push_back(ObjectId::of(pod).name); });
  return names;
}

std::string Arena::countsOf(const std::string& gang) const {
  int bound = 0;
  int live = 0;
  forEachLivePod(gang, [&](const Json& pod) {
    ++live;
    bound += isBound(pod) ? 1 : 0;
  });
  return std::to_string(bound) + " of " + std::to_string(live);
}

std::string Arena::boundBy(const std::string& gang, const FieldPath& path) const {
  std::map<std::string, int> pods;
  forEachLivePod(gang, [&](const Json& pod) {
    if (isBound(pod)) ++pods[std::string(textAt(pod, path))];
  });
  Words counts;
  for (const auto& [value, count] : pods) counts.push_back(std::to_string(count));
  std::ranges::sort(counts, std::greater());
  return join(counts, "+");
}

void Arena::endPods(const Words& pods, const std::string& phase) const {
  kubectl(Words{"patch", "--subresource=status", "--type=merge", "-p",
                Json{{"status", {{"phase", phase}}}}.dump(), "pod"} +
          pods);
}

}  // namespace gangline::test
