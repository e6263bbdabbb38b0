#include "cluster/arena.hpp"

#include <iostream>

#include "kube/kubeconfig.hpp"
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
      client_(findAccess({kubeconfig_, ""}, ProcessEnvironment::ofThisProcess()), std::chrono::seconds(30)) {}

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

void Arena::open() {
  std::string node;
  client_.list({"", "Node"}, [&](const Json& one) {
    if (node.empty() && listAt(one, {"spec", "taints"}).empty()) node = ObjectId::of(one).name;
  });
  if (node.empty()) throw std::runtime_error("the cluster has no node without taints");
  const auto offer = [&](const Json& amount) {
    const Json room = {{resource_, amount}};
    const Json patch = {{"status", {{"capacity", room}, {"allocatable", room}}}};
    return Words{"patch", "node", node, "--subresource=status", "--type=merge", "-p", patch.dump()};
  };
  kubectl(offer("6"));
  undo_.push_back(offer(nullptr));
  kubectl({"create", "namespace", name_});
  undo_.push_back({"delete", "namespace", name_, "--wait=false"});
  if (scheduler_ == "kueue") {
    queue_ = name_;
    std::string queues = outputOf({sourcePath("templates/kueue/generate"), name_, name_, resource_ + "=6"});
    // The flavor is its own too, so that it can be removed with the rest.
    while (queues == Has{"any-node"}) queues = replaced(queues, "any-node", name_);
    kubectl({"create", "-f", dir_.write("queues.yaml", queues)});
    undo_.push_back({"delete", "-f", dir_.path("queues.yaml"), "--wait=false"});
    kubectl({"wait", "--for", "condition=Active", "localqueue", name_});
  }
  undo_.push_back({"delete", "jobs,deployments,statefulsets,pods", "--all", "--wait=false"});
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
  if (!input.empty()) words = words + Words{"--scheduler", scheduler_, "--queue", queue_};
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
  if (kind == "Job" || kind == "Application") {
    object["apiVersion"] = kind == "Job" ? "batch/v1" : "gangline.dev/v1";
    pod["spec"]["restartPolicy"] = "Never";
  } else {
    pod["metadata"]["labels"] = object["spec"]["selector"]["matchLabels"] = {{"app", name}};
  }
  // KAI ranks a Deployment above a Job, so it would evict its rival.
  if (scheduler_ == "kai") object["metadata"]["labels"]["priorityClassName"] = "train";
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

void Arena::endPods(const Words& pods, const std::string& phase) const {
  kubectl(Words{"patch", "--subresource=status", "--type=merge", "-p",
                Json{{"status", {{"phase", phase}}}}.dump(), "pod"} +
          pods);
}

}  // namespace gangline::test
