// On a cluster that has a real scheduler. docs/development.md says what this does to it.

#include <iostream>
#include <thread>

#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"
#include "reconcile/stamp.hpp"

namespace gangline::test {
namespace {

Need needsScheduler() {
  return {!environment("ACCEPTANCE_KUBECONFIG").empty() && onPath("kubectl"),
          "scripts/test --cluster KUBECONFIG --scheduler NAME"};
}

/// A namespace, and six units of a resource that nothing else asks for. So the room is known, however large
/// or busy the cluster is.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    try {
      for (; !undo_.empty(); undo_.pop_back()) {
        if (const Outcome outcome = run(kubectl(undo_.back())); outcome.status != 0) std::cerr << outcome.err;
      }
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
    }
  }

  void open() {
    const std::string node = usableNode();
    const auto offer = [&](const Json& amount) {
      const Json room = {{resource, amount}};
      return Words{
          "patch",         "node",   node,
          "--subresource", "status", "--type",
          "merge",         "-p",     Json{{"status", {{"capacity", room}, {"allocatable", room}}}}.dump()};
    };
    outputOf(kubectl(offer("6")));
    undo_.push_back(offer(nullptr));
    outputOf(kubectl({"create", "namespace", name_}));
    undo_.push_back({"delete", "namespace", name_, "--wait=false"});
    if (scheduler_ == "kueue") {
      queue_ = name_;
      const std::string queues =
          outputOf({sourcePath("templates/kueue/generate"), name_, name_, std::string(resource) + "=6"});
      outputOf(kubectl({"create", "-f", dir_.write("queues.yaml", queues)}));
      undo_.push_back({"delete", "-f", dir_.path("queues.yaml"), "--wait=false"});
      outputOf(kubectl({"wait", "--for", "condition=Active", "localqueue", name_}));
    }
    undo_.push_back({"delete", "jobs,pods", "--all", "--force", "--grace-period", "0", "--wait=false"});
  }

  /// With the caller's environment, which an exec plugin and a plugin of their own need.
  [[nodiscard]] Outcome command(const Words& arguments, const std::string& input = "") const {
    Words words = Words{buildPath("cli/gangline")} + arguments +
                  Words{"--kubeconfig", kubeconfig_, "-n", name_, "--config", "/dev/null"};
    if (arguments.front() == "submit") words = words + Words{"--scheduler", scheduler_, "--queue", queue_};
    return run(words, input);
  }

  [[nodiscard]] int bound(const std::string& gang) const {
    int count = 0;
    for (const Json& pod : podsOf(gang)) count += pod["spec"].contains("nodeName") ? 1 : 0;
    return count;
  }

  [[nodiscard]] Json podsOf(const std::string& gang) const {
    return Json::parse(outputOf(kubectl({"get", "pods", "-l", "gangline.dev/gang=" + gang, "-o", "json"})))
        .at("items");
  }

  /// Where nodes have no kubelet, nothing else ends a deleted pod.
  void endDeletedPods(const std::string& gang) const {
    for (const Json& pod : podsOf(gang)) {
      if (!pod["metadata"].contains("deletionTimestamp")) continue;
      run(kubectl(
          {"delete", "pod", at(pod, "/metadata/name"), "--force", "--grace-period", "0", "--wait=false"}));
    }
  }

  static constexpr const char* resource = "gangline.dev/test-slot";

 private:
  [[nodiscard]] Words kubectl(const Words& arguments) const {
    return Words{"kubectl", "--kubeconfig", kubeconfig_, "-n", name_} + arguments;
  }

  [[nodiscard]] std::string usableNode() const {
    const Json nodes = Json::parse(outputOf(kubectl({"get", "nodes", "-o", "json"})));
    for (const Json& node : nodes["items"]) {
      if (at(node, "/spec/taints") == "(absent)") return at(node, "/metadata/name");
    }
    throw std::runtime_error("the cluster has no node without taints");
  }

  std::string kubeconfig_ = environment("ACCEPTANCE_KUBECONFIG");
  std::string scheduler_ = environment("ACCEPTANCE_SCHEDULER");
  std::string queue_ = environment("ACCEPTANCE_QUEUE");
  std::string name_ = "gangline-test-" + newRunId();
  TempDir dir_;
  std::vector<Words> undo_;
};

std::string gangOfFour(const std::string& kind, const std::string& name) {
  const std::string pod = std::string(
                              "template: {spec: {restartPolicy: Never, terminationGracePeriodSeconds: 1, "
                              "containers: [{name: main, "
                              "image: 'busybox:1.37', command: [sleep, '600'], resources: {limits: {") +
                          Arena::resource + ": 1}}}]}}";
  const std::string head = "---\nkind: " + kind + "\nmetadata: {name: " + name + "}\n";
  return kind == "Job"
             ? head + "apiVersion: batch/v1\nspec: {parallelism: 4, " + pod + "}"
             : head + "apiVersion: gangline.dev/v1\nspec: {roles: [{name: r, replicas: 4, " + pod + "}]}";
}

}  // namespace

TEST_CASE("acceptance: two gangs, and room for one" * needsScheduler()) {
  Arena arena;
  arena.open();
  for (const std::string kind : {"Job", "Application"}) {
    CAPTURE(kind);
    const Words names = {lowerCase(kind) + "-a", lowerCase(kind) + "-b"};
    const Outcome submitted =
        arena.command({"submit"}, gangOfFour(kind, names[0]) + "\n" + gangOfFour(kind, names[1]));
    REQUIRE_MESSAGE(submitted.status == 0, submitted.err);

    // The scheduler may choose either.
    REQUIRE(eventually([&] { return arena.bound(names[0]) + arena.bound(names[1]) >= 4; }));
    std::this_thread::sleep_for(std::chrono::seconds(5));
    const std::string& winner = names[arena.bound(names[0]) == 4 ? 0 : 1];
    const std::string& loser = names[winner == names[0] ? 1 : 0];
    REQUIRE(arena.bound(winner) == 4);
    REQUIRE(arena.bound(loser) == 0);

    const auto remove = [&](const std::string& gang) {
      const Outcome outcome = arena.command({"delete", gang});
      REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
      REQUIRE(eventually([&] {
        arena.endDeletedPods(gang);
        return arena.podsOf(gang).empty();
      }));
    };
    remove(winner);
    const Outcome waited = arena.command({"submit", "--wait", "--timeout", "2m"}, gangOfFour(kind, loser));
    CHECK_MESSAGE(waited.status == 0, waited.err);
    CHECK(arena.bound(loser) == 4);
    remove(loser);
  }
}

}  // namespace gangline::test
