// Random user actions, lost events and restarts, through the real webhook and the real `reconcile`. The
// controllers and the scheduler are models. The scheduler is the harshest of the real ones: it counts no
// finished pod, and a group holds its `minResources` with or without pods.

#include <doctest/doctest.h>

#include "reconcile/marks.hpp"
#include "support/fake_api.hpp"
#include "support/gangline.hpp"
#include "support/needs.hpp"
#include "webhook/stepped_serve.hpp"

namespace gangline::test {
namespace {

class GangModel {
 public:
  explicit GangModel(unsigned seed) : dice_(seed) {
    api_.put(yaml(
        "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {gangline.dev/enabled: 'true'}}}"));
    api_.put(yaml("{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team}}"));
    serve_ = std::make_unique<SteppedServe>(api_.client());
  }

  /// Returns the first condition that does not hold, with the steps that led there; empty if all hold.
  std::string run() {
    for (int round = 0; round < 10; ++round) {
      std::set<std::string> unstarted = {"a", "b", "c"};
      for (const Json& pod : podsWhere(isLiveAndBound)) unstarted.erase(labelOf(pod, keys::gang));
      const int actions = dice_.oneIn(3) ? 3 : 1;
      for (int action = 0; action < actions; ++action) {
        act(dice_.pick({"a", "b", "c"}));
        for (int step = dice_.between(0, 8); step > 0; --step) takeAnyStep();
      }
      settle();
      // A gang that is resized as it starts may start at either size.
      if (std::string breach = breachNow(actions == 1 ? unstarted : std::set<std::string>());
          !breach.empty()) {
        return breach + ", after: " + story_;
      }
    }
    return "";
  }

 private:
  static constexpr int room = 6;

  static bool isLiveAndBound(const Json& pod) { return isLivePod(pod) && isBound(pod); }
  static bool isJob(const Json& workload) { return workload["kind"] == "Job"; }
  static bool isOrdered(const Json& workload) {
    return at(workload, "/spec/podManagementPolicy") == "OrderedReady";
  }

  /// How many pods its controller wants now.
  static int wantedBy(const Json& workload) {
    const Json& spec = workload["spec"];
    if (!isJob(workload)) return spec["replicas"];
    const int left = spec["completions"].get<int>() - workload["status"]["succeeded"].get<int>();
    return spec.value("suspend", false) ? 0 : std::min(spec["parallelism"].get<int>(), left);
  }

  [[nodiscard]] std::vector<Json> workloads() const {
    std::vector<Json> all = api_.all("Job");
    std::ranges::move(api_.all("StatefulSet"), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] std::vector<Json> podsWhere(bool (*holds)(const Json&), const std::string& gang = "") const {
    std::vector<Json> pods = api_.all("Pod");
    std::erase_if(pods, [&](const Json& pod) {
      return !holds(pod) || (!gang.empty() && labelOf(pod, keys::gang) != gang);
    });
    return pods;
  }

  void create(const std::string& name) {
    const int size = dice_.between(2, 4);
    const std::string spec =
        dice_.pick({"parallelism: " + std::to_string(size) +
                        ", completions: " + std::to_string(size + dice_.between(0, 2)),
                    "podManagementPolicy: Parallel, replicas: " + std::to_string(size),
                    "podManagementPolicy: OrderedReady, replicas: " + std::to_string(size)});
    const Manifest manifest{
        .kind = spec.starts_with("parallelism") ? "Job" : "StatefulSet", .spec = spec, .name = name};
    const bool isRendered = dice_.oneIn(2);
    story_ += (isRendered ? "render " : "create ") + name + " {" + spec + "}; ";
    for (Json object :
         documentsOf(isRendered ? gangline(Words{"render"} + under("volcano"), manifest).out : manifest)) {
      if (isJob(object)) object["status"]["succeeded"] = 0;
      api_.put(std::move(object));
    }
    // A rendered group gets its owner only if `serve` sees the workload before it is deleted.
    if (isRendered) catchUp();
  }

  void act(const std::string& name) {
    const std::vector<Json> all = workloads();
    const auto found = std::ranges::find(all, name, [](const Json& one) { return ObjectId::of(one).name; });
    if (found == all.end()) {
      create(name);
      return;
    }
    Json workload = *found;
    const std::vector<Json> placed = podsWhere(isLiveAndBound, name);
    const std::string action = isJob(workload)
                                   ? dice_.pick({"toggle", "finish", "finish", "lose", "clean", "delete"})
                                   : dice_.pick({"scale", "scale", "scale", "lose", "delete"});
    story_ += action + " " + name;
    if (action == "scale") story_ += " to " + (workload["spec"]["replicas"] = dice_.between(0, 5)).dump();
    if (action == "toggle") workload["spec"]["suspend"] = !workload["spec"].value("suspend", false);
    if (action == "lose" && !placed.empty()) api_.remove(placed.front());
    if (action == "clean")
      std::ranges::for_each(podsWhere(hasSucceeded, name), [&](const Json& pod) { api_.remove(pod); });
    if (action == "finish") finishPods(placed, workload);
    story_ += "; ";
    api_.put(workload);
    if (action == "delete") api_.remove(workload);
  }

  void finishPods(const std::vector<Json>& pods, Json& job) {
    for (Json pod : pods) {
      if (dice_.oneIn(4)) continue;
      pod["status"]["phase"] = "Succeeded";
      api_.put(pod);
      job["status"]["succeeded"] = job["status"]["succeeded"].get<int>() + 1;
    }
    if (job["status"]["succeeded"] >= job["spec"]["completions"]) {
      job["status"]["conditions"] = yaml("[{type: Complete, status: 'True'}]");
    }
  }

  /// Creates or deletes one pod. False if there is nothing to do.
  bool runController(const Json& workload) {
    const std::string name = ObjectId::of(workload).name;
    const std::vector<Json> live = podsWhere(isLivePod, name);
    if (std::ssize(live) > wantedBy(workload)) {
      api_.remove(*std::ranges::min_element(live, {}, isBound));
      return true;
    }
    if (std::ssize(live) == wantedBy(workload) ||
        (isOrdered(workload) && !std::ranges::all_of(live, isBound)))
      return false;
    Json pod = workload["spec"]["template"];
    Json owner = referenceTo(workload);
    owner["controller"] = true;
    const std::string podName = name + "-" + std::to_string(++serial_);
    pod.merge_patch(
        {{"apiVersion", "v1"},
         {"kind", "Pod"},
         {"metadata", {{"name", podName}, {"namespace", "ml"}, {"ownerReferences", Json::array({owner})}}}});
    api_.put(serve_->admit(pod, podName));
    return true;
  }

  bool runScheduler() {
    bool hasBound = false;
    for (const Json& group : api_.all("PodGroup")) {
      std::vector<Json> pods = podsWhere(isLivePod);
      std::erase_if(pods, [&](const Json& pod) {
        return isGated(pod) ||
               at(pod, annotationAt("scheduling.k8s.io/group-name")) != ObjectId::of(group).name;
      });
      const auto placed = std::erase_if(pods, isBound);
      pods.resize(std::min(pods.size(), room - podsWhere(isLiveAndBound).size()));
      if (placed + pods.size() < group["spec"]["minMember"].get<std::size_t>()) continue;
      for (Json& pod : pods) {
        pod["spec"]["nodeName"] = "node";
        api_.put(pod);
        hasBound = true;
      }
    }
    return hasBound;
  }

  /// Every key that `serve` may have in its queue.
  const std::set<GangKey>& noteKeys() {
    for (const char* kind : {"Pod", "PodGroup"}) {
      for (const Json& member : api_.all(kind)) keys_.insert(webhook::controllerKeyOf(member));
    }
    return keys_;
  }

  void takeAnyStep() {
    const std::vector<GangKey> keys(noteKeys().begin(), keys_.end());
    const std::vector<Json> all = workloads();
    const std::size_t step = dice_.below(12);
    if (step < 5 && !all.empty()) runController(all[dice_.below(all.size())]);
    if (step == 5 || step == 6) runScheduler();
    if (step == 7 || step == 8) serve_->list(step - 7);
    if ((step == 9 || step == 10) && !keys.empty()) serve_->reconcile(keys[dice_.below(keys.size())]);
    if (step == 11) serve_ = std::make_unique<SteppedServe>(api_.client());
  }

  void catchUp() {
    serve_->list(0);
    serve_->list(1);
    for (const GangKey& key : noteKeys()) serve_->reconcile(key);
  }

  void settle() {
    for (bool isBusy = true; std::exchange(isBusy, false);) {
      // The scheduler is quicker than the controller of `serve`.
      for (const Json& workload : workloads()) {
        for (; runController(workload); isBusy = true) runScheduler();
      }
      catchUp();
      isBusy = runScheduler() || isBusy;
    }
    keys_.clear();
  }

  [[nodiscard]] std::string breachNow(const std::set<std::string>& unstarted) const {
    for (const Json& group : api_.all("PodGroup")) {
      const std::string gang = labelOf(group, keys::gang);
      if (group["spec"].contains("minResources") && podsWhere(isLivePod, gang).empty())
        return "room is held for " + gang;
    }
    const auto free = room - std::ssize(podsWhere(isLiveAndBound));
    for (const Json& workload : workloads()) {
      const std::string name = ObjectId::of(workload).name;
      const auto placed = std::ssize(podsWhere(isLiveAndBound, name));
      const auto lacking = wantedBy(workload) - placed;
      if (lacking > 0 && lacking <= free) return name + " waits although there is room";
      if (lacking > 0 && placed > 0 && unstarted.contains(name) && !isOrdered(workload))
        return name + " is partly bound";
    }
    return "";
  }

  Dice dice_;
  FakeApi api_{{"v1 Namespace", "v1 Pod", "v1 Event", "batch/v1 Job", "apps/v1 StatefulSet",
                "scheduling.volcano.sh/v1beta1 PodGroup", "scheduling.volcano.sh/v1beta1 Queue"}};
  std::unique_ptr<SteppedServe> serve_;
  std::set<GangKey> keys_;
  int serial_ = 0;
  std::string story_;
};

}  // namespace

TEST_CASE("model: no gang is partly bound, nothing is held for absent pods, and no pod waits in vain") {
  const std::string asked = environment("MODEL_SEEDS");
  for (unsigned seed = 1; seed <= (asked.empty() ? 12 : std::stoul(asked)); ++seed) {
    CAPTURE(seed);
    REQUIRE(GangModel(seed).run() == "");  // NOLINT(readability-container-size-empty): it prints the story.
  }
}

}  // namespace gangline::test
