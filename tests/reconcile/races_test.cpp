// The real commands and `serve`, interleaved at every request. Each gang must end whole or clean, and a
// command that reports success must be right.
#include <csignal>

#include <doctest/doctest.h>

#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "support/interleaving.hpp"
#include "support/needs.hpp"
#include "webhook/stepped_serve.hpp"

namespace gangline::test {
namespace {

std::vector<std::string> kindsInRaces() {
  return {"v1 Namespace",
          "v1 Pod",
          "v1 Event",
          "v1 ConfigMap",
          "v1 Service",
          "batch/v1 Job",
          "coordination.k8s.io/v1 Lease",
          "scheduling.volcano.sh/v1beta1 PodGroup",
          "scheduling.volcano.sh/v1beta1 Queue",
          "kueue.x-k8s.io/v1beta2 Workload"};
}

void addHome(FakeApi& api) {
  api.put(yaml(
      "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {gangline.dev/enabled: 'true'}}}"));
  api.put(yaml("{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team}}"));
}

Words commandAt(const std::string& url, const TempDir& dir, const Words& arguments) {
  const std::string kubeconfig = dir.write("kubeconfig", kubeconfigWith("server: '" + url + "'"));
  return ganglineCommand(arguments + Words{"--kubeconfig", kubeconfig, "-n", "ml"});
}

/// One gang, which a `submit` has begun or finished, and two or three commands at once.
class CommandRace {
 public:
  explicit CommandRace(unsigned seed, bool hasPreconditions)
      : dice_(seed), shape_(dice_.pick({"Application", "Application", "Pod", "Job"})) {
    addHome(api_);
    if (!hasPreconditions) api_.ignorePreconditions();
  }

  /// What is wrong at the end, and how it came about; empty if nothing is.
  std::string run() {
    submitUntil(dice_.between(0, 8));
    Words commands = {dice_.pick({"gc", "gc", "gc", "delete"}), dice_.pick({"submit", "submit", "apply"})};
    if (dice_.oneIn(2))
      commands.push_back(dice_.pick({"gc", "submit", "apply", shape_ == "Application" ? "run" : "delete"}));

    std::vector<int> statuses(commands.size());
    std::vector<Interleaving::Actor> actors;
    actors.reserve(commands.size());
    for (std::size_t i = 0; i < commands.size(); ++i) {
      actors.emplace_back([&, i](const std::string& url) { statuses[i] = execute(commands[i], url); });
    }
    Interleaving(api_, dice_).run(actors);
    collectOrphans();

    bool isPromised = false;
    for (std::size_t i = 0; i < commands.size(); ++i) {
      story_ += ", " + commands[i] + " exits " + std::to_string(statuses[i]);
      isPromised = isPromised || (statuses[i] == 0 && commands[i] != "gc");
    }
    if (isPromised && std::ranges::count(commands, "delete") == 0)
      return isWhole() ? "" : "not whole: " + contents() + story_;

    // What a failed command leaves is for `gc`.
    const WebServer direct([&](const WebRequest& request) { return api_.answer(request); });
    execute("gc", direct.url());
    collectOrphans();
    return isWhole() || contents().empty() ? "" : "neither whole nor clean: " + contents() + story_;
  }

 private:
  [[nodiscard]] std::string manifest(int pods) const {
    if (shape_ == "Job") return Manifest{.spec = "parallelism: " + std::to_string(pods)};
    return shape_ == "Pod" ? loosePods(2) : application({"name: r, replicas: " + std::to_string(pods)});
  }

  /// A `submit` that loses the cluster after that many writes.
  void submitUntil(int writes) {
    story_ = "; after " + std::to_string(writes) + " writes for a " + shape_;
    std::atomic<int> count = 0;
    const WebServer failing([&](const WebRequest& request) {
      const bool isWrite = request.method != "GET" && request.target != Has{"dryRun"};
      return isWrite && ++count > writes ? statusReply(403, "no more") : api_.answer(request);
    });
    execute("submit", failing.url());
  }

  int execute(const std::string& command, const std::string& url) const {  // NOLINT(*-use-nodiscard)
    const TempDir dir;
    if (command == "gc") return test::run(commandAt(url, dir, {"gc", "--grace", "0"})).status;
    if (command == "delete") return test::run(commandAt(url, dir, {"delete", "w"})).status;
    Process process(commandAt(url, dir, Words{command} + under("volcano")),
                    manifest(command == "apply" ? 3 : 2));
    if (command != "run") return process.wait().status;

    const auto hasPods = [&] {
      return process.errorsSoFar() == Has{"2 pending"} || process.errorsSoFar() == Has{"3 pending"};
    };
    eventually([&] {
      return hasPods() || process.errorsSoFar() == Has{"error: "} || process.errorsSoFar() == Has{"deleted"};
    });
    process.signal(SIGTERM);
    return process.wait().status == 128 + SIGTERM && hasPods() ? 0 : 1;
  }

  [[nodiscard]] std::vector<Json> objects() const {
    std::vector<Json> all;
    for (const char* kind : {"ConfigMap", "Job", "Pod", "PodGroup", "Service"})
      std::ranges::move(api_.all(kind), std::back_inserter(all));
    return all;
  }

  /// As Kubernetes' garbage collector would.
  void collectOrphans() {
    const std::vector<Json> all = objects();
    for (const Json& object : all) {
      const auto exists = [&](const Json& owner) {
        return std::ranges::count(all, textAt(owner, {"uid"}), uidOf) > 0;
      };
      if (!ownersOf(object).empty() && std::ranges::none_of(ownersOf(object), exists)) api_.remove(object);
    }
  }

  [[nodiscard]] std::string contents() const { return kindsOf(objects()); }

  /// It has one group, all the pods that the group waits for, and whatever else its kind needs.
  [[nodiscard]] bool isWhole() const {
    const std::vector<Json> groups = api_.all("PodGroup");
    if (groups.size() != 1) return false;
    if (shape_ == "Job") return contents() == "Job PodGroup";
    const auto isMember = [&](const Json& pod) {
      return at(pod, annotationAt("scheduling.k8s.io/group-name")) == ObjectId::of(groups[0]).name;
    };
    const auto members = std::ranges::count_if(api_.all("Pod"), isMember);
    const bool hasRest = shape_ == "Pod" || api_.all("ConfigMap").size() + api_.all("Service").size() == 2;
    return hasRest && members >= std::max(groups[0]["spec"]["minMember"].get<int>(), 2);
  }

  Dice dice_;
  std::string shape_;
  FakeApi api_{kindsInRaces()};
  std::string story_;
};

/// Two replicas of `serve` and a `gc`, while a Spark driver under Kueue loses executors and asks for too
/// many.
class ServeRace {
 public:
  explicit ServeRace(unsigned seed) : dice_(seed), script_(seed) {
    addHome(api_);
    for (const auto& line : split(trim(readFile(sourcePath("tests/captures/spark.json"))), '\n')) {
      capture_.emplace_back(Json::parse(line))["metadata"]["namespace"] = "ml";
    }
    driver_ = api_.put(webhook_.admit(capture_[0], "driver"));
    api_.put(ownedByDriver(capture_[1]));
  }

  std::string run() {
    const auto serve = [&](const std::string& url) { reconcileAt(url, 3); };
    const auto gc = [](const std::string& url) {
      test::run(commandAt(url, TempDir(), {"gc", "--grace", "100000h"}));
    };
    Interleaving(api_, dice_, [&] { step(); }).run({serve, serve, gc});

    const WebServer direct([&](const WebRequest& request) { return api_.answer(request); });
    reconcileAt(direct.url(), 3);
    const std::vector<Json> pods = api_.all("Pod");
    if (std::ranges::any_of(pods, isGated)) breach_ += "a pod is still gated; ";
    if (std::ranges::count(pods, uidOf(driver_), uidOf) == 0) breach_ += "the driver is lost; ";
    if (api_.all("Workload").size() != 1) breach_ += "there is not one Workload; ";
    return breach_;
  }

 private:
  static constexpr std::size_t places = 3;  // As in the capture.

  static void reconcileAt(const std::string& url, int rounds) {
    Access access;
    access.endpoint.server = url;
    SteppedServe serve({access, std::chrono::seconds(30)}, "kueue");
    for (int round = 0; round < rounds; ++round) {
      for (const GangKey& key : serve.keys()) errorOf([&] { serve.reconcile(key); });
      serve.list(0);
      serve.list(1);
    }
  }

  [[nodiscard]] Json ownedByDriver(Json object) const {
    object["metadata"]["ownerReferences"][0]["uid"] = uidOf(driver_);
    return object;
  }

  /// Checks the Workload's members, and then does what Spark or a user might.
  void step() {
    std::vector<Json> members = api_.all("Pod");
    std::erase_if(members, [](const Json& pod) {
      return roleOfPod(pod) != "executor" || labelOf(pod, "kueue.x-k8s.io/pod-group-name").empty();
    });
    if (members.size() > places) breach_ = "the Workload has too many pods; ";
    if (members.size() < joined_) breach_ = "a member is lost; ";
    joined_ = members.size();

    if (!members.empty() && script_.oneIn(25)) {
      api_.remove(members.front());
      --joined_;
    }
    if (executors_ == 8 || !script_.oneIn(6)) return;
    // They seem to be of one second, and later ones sort first, so that two replicas would choose
    // differently.
    Json pod = ownedByDriver(capture_.back());
    const std::string name = "executor-" + std::to_string(9 - ++executors_);
    pod["metadata"]["name"] = name;
    pod = webhook_.admit(pod, name);
    pod["metadata"].update({{"uid", name}, {"creationTimestamp", formatTimestamp(start_)}});
    api_.put(pod);
  }

  Dice dice_;
  Dice script_;
  FakeApi api_{kindsInRaces()};
  SteppedServe webhook_{api_.client(), "kueue"};
  Timestamp start_ = timeNow();
  std::vector<Json> capture_;
  Json driver_;
  int executors_ = 0;
  std::size_t joined_ = 0;
  std::string breach_;
};

unsigned seedsOr(unsigned usual) {
  const std::string asked = environment("MODEL_SEEDS");
  return asked.empty() ? usual : static_cast<unsigned>(std::stoul(asked));
}

}  // namespace

// NOLINTBEGIN(readability-container-size-empty): a comparison prints the story.
TEST_CASE("races: a gang ends whole or clean, and a command that reports success is right") {
  for (unsigned seed = 1; seed <= seedsOr(40); ++seed) {
    CAPTURE(seed);
    CHECK(CommandRace(seed, true).run() == "");
  }
}

TEST_CASE("races: without preconditions, a gang is broken") {
  std::string breach;
  for (unsigned seed = 1; seed <= 400 && breach.empty(); ++seed) breach = CommandRace(seed, false).run();
  CHECK(breach != "");
}

TEST_CASE("races: two replicas of serve never put too many pods into one Workload") {
  for (unsigned seed = 1; seed <= seedsOr(15); ++seed) {
    CAPTURE(seed);
    CHECK(ServeRace(seed).run() == "");
  }
}
// NOLINTEND(readability-container-size-empty)

}  // namespace gangline::test
