// Today's commands take over what the first release left on a cluster. The README beside the fixtures says
// what each holds. All of their pods ask for one CPU, but for Spark's.

#include <algorithm>
#include <csignal>
#include <map>

#include "cluster/webhook.hpp"
#include "cluster/workers.hpp"
#include "manifest/base64.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

std::string releaseFile(const std::string& name) {
  return sourcePath("tests/fixtures/first-release/" + name);
}

std::string etcdKeyOf(const Json& object) {
  const std::string kind = at(object, "/kind");
  std::string folder = lowerCase(kind) + "s";
  if (kind == "Service") folder = "services/specs";
  if (kind == "PodGroup") folder = "scheduling.volcano.sh/podgroups";
  return "/registry/" + folder + "/" + at(object, "/metadata/namespace") + "/" + at(object, "/metadata/name");
}

/// A fixture, back in the namespace that it came from. Each serves one test, since Kubernetes' garbage
/// collector remembers the uids that have gone.
class Legacy {
 public:
  explicit Legacy(const std::string& fixture) : box("upgrade-" + fixture) {
    // The API server would draw new uids, and the names of served groups come from the old ones.
    Json puts = Json::array();
    for (const auto& line : split(trim(readFile(releaseFile("stored/" + fixture + ".json"))), '\n')) {
      const Json& object = objects_.emplace_back(Json::parse(line));
      puts.push_back({{"requestPut", {{"key", toBase64(etcdKeyOf(object))}, {"value", toBase64(line)}}}});
    }
    // A controller may hear of its workload before its pods, and must not make others.
    box.limit("pods: 0");
    const std::string etcd(trim(readFile(Cluster::shared().file("etcd.url"))));
    outputOf({"curl", "-sSf", "--noproxy", "*", "--data-binary", "@-", etcd + "/v3/kv/txn"},
             Json{{"success", puts}}.dump());
    REQUIRE(eventually([&] { return !box.list("pods").empty(); }));
    box.kubectl({"delete", "resourcequotas", "--all"});
  }
  Legacy(const Legacy&) = delete;
  Legacy& operator=(const Legacy&) = delete;
  ~Legacy() {
    try {
      // No kubelet would end them, and they hold room on the shared nodes.
      box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
      box.kubectl({"delete", "pods", "--all", "--force", "--wait=false"});
    } catch (const std::exception& error) {
      FAIL_CHECK(error.what());
    }
  }

  [[nodiscard]] const Json& firstPod() const {
    return *std::ranges::find(objects_, "Pod", [](const Json& object) { return at(object, "/kind"); });
  }
  [[nodiscard]] std::string group() const { return at(firstPod(), labelAt("gangline.dev/group")); }

  /// Every object of the fixture is still there, and is not another of its name.
  void checkKept() const {
    std::map<std::string, std::string> uids;
    for (const Json& object : everything()) uids[etcdKeyOf(object)] = at(object, "/metadata/uid");
    for (const Json& object : objects_) {
      if (object["kind"] == "Lease") continue;  // It goes with its holder.
      CHECK_MESSAGE(uids[etcdKeyOf(object)] == at(object, "/metadata/uid"), etcdKeyOf(object));
    }
  }

  /// As `checkKept`, and none has been added.
  void checkUntouched() const {
    checkKept();
    CHECK(kindsOf(everything()) == kindsOf(objects_));
  }

  /// `status` lists it as `expected`, and `gc` leaves it alone.
  void checkLive(const std::string& expected) const {
    CHECK(status() == expected);
    box.succeed("gc", {"--grace", "0"});
    checkUntouched();
  }

  /// `Job/train volcano running`
  [[nodiscard]] std::string status() const {
    const Json gangs = Json::parse(box.succeed("status", {"-o", "json"}).out);
    REQUIRE(gangs.size() == 1);
    const Json& gang = gangs.front();
    CHECK(at(gang, "/group") == group());
    return at(gang, "/kind") + "/" + at(gang, "/name") + " " + at(gang, "/scheduler") + " " +
           at(gang, "/state");
  }

  void checkDeletion(const std::string& name) const {
    box.succeed("delete", {name});
    REQUIRE_SOON(kindsOf(everything()), "");
  }

  Sandbox box;

 private:
  /// Less what is being deleted.
  [[nodiscard]] Json everything() const {
    Json objects = box.list("jobs,deployments,replicasets,configmaps,services,leases,pods," +
                            std::string(volcanoGroups));
    std::erase_if(objects.get_ref<Json::array_t&>(), [](const Json& object) {
      return object["metadata"].contains("deletionTimestamp") ||
             at(object, "/metadata/name") == "kube-root-ca.crt";
    });
    return objects;
  }

  Json objects_ = Json::array();
};

Words releaseManifest(const std::string& name) { return {"-f", releaseFile("manifests/" + name + ".yaml")}; }

void checkCollectionOnceEnded(const Legacy& legacy, const std::string& name) {
  const Sandbox& box = legacy.box;
  box.endPods();
  REQUIRE(eventually([&] { return legacy.status().ends_with(" ended"); }));
  CHECK(settled("", [&] {
          box.succeed("gc", {"--grace", "0"});
          return groupsIn(box);
        }).empty());
  CHECK(box.list("pods").size() == 2);
  legacy.checkDeletion(name);
}

void optIn(const Sandbox& box) {
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
}

}  // namespace

TEST_CASE("upgrade: a rendered Job renders the same, and is collected once it has ended" *
          needsKubernetes()) {
  const Legacy legacy("rendered-job");
  const Sandbox& box = legacy.box;
  legacy.checkLive("Job/train volcano running");

  // The API server refuses any change to a Job's pod template.
  const std::string manifest = readFile(releaseFile("manifests/train.yaml"));
  box.kubectl({"apply", "-f", "-"}, render(manifest, under("volcano") + Words{"-n", box.name()}).text);
  legacy.checkUntouched();
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") == "2");
  checkCollectionOnceEnded(legacy, "train");
}

TEST_CASE(
    "upgrade: a submitted gang is unchanged by submitting it again, and is collected once it has ended" *
    needsKubernetes()) {
  for (const auto& [kind, name] :
       {std::pair<std::string, std::string>{"Job", "train"}, {"Application", "crunch"}}) {
    CAPTURE(kind);
    const Legacy legacy("submitted-" + lowerCase(kind));
    legacy.checkLive(join(Words{kind, name}, "/") + " volcano running");

    const Outcome again = legacy.box.submit("", releaseManifest(name) + under("volcano"));
    for (const auto& line : split(trim(again.out), '\n')) CHECK(line == Has{" unchanged"});
    legacy.checkUntouched();
    CHECK(groupsIn(legacy.box) == "2: 2");
    checkCollectionOnceEnded(legacy, name);
  }
}

TEST_CASE("upgrade: run adopts an Application, and goes on from its record" * needsKubernetes()) {
  struct Row {
    std::string fixture;
    std::string scheduler;
    std::size_t pods;
    std::string groupsAtFour;
    std::string replacement;  ///< Its name counts the processes that have kept the pool.
    std::string failures;
  };
  for (const Row& row : std::vector<Row>{
           {"submitted-pool", "volcano", 2, "4: 4", "crunch-worker-0-a1-", "1"},
           {"pool-volcano", "volcano", 3, "4: 4", "crunch-worker-0-a2-", "2"},
           {"pool-kueue", "kueue", 3, "", "crunch-worker-0-a2-", "2"},
           {"pool-yunikorn", "yunikorn", 3, "", "crunch-worker-0-a2-", "2"},
       }) {
    CAPTURE(row.fixture);
    const Legacy legacy(row.fixture);
    const Sandbox& box = legacy.box;
    legacy.checkLive("Application/crunch " + row.scheduler + " running");
    const Words flags = releaseManifest("crunch") + under(row.scheduler);
    box.submit("", flags);
    legacy.checkUntouched();

    const Words adopted = namesOf(livePods(box));
    Process pool(runCommand(box, flags));
    const std::string count = std::to_string(row.pods);
    const Has adoption{join(Words{count + " wanted", "0 pending", count + " running"})};
    eventually([&] { return pool.errorsSoFar() == adoption || pool.errorsSoFar() == Has{"error: "}; });
    REQUIRE(pool.errorsSoFar() == adoption);
    CHECK(namesOf(livePods(box)) == adopted);

    box.succeed("scale", {"crunch", "worker=4"});
    const std::string hosts = "crunch-worker-0 crunch-worker-1 crunch-worker-2 crunch-worker-3";
    REQUIRE_SOON(hostsIn(box), hosts);
    REQUIRE_SOON(groupsIn(box), row.groupsAtFour);

    setPhase(box, "crunch-worker-0", "Failed");
    REQUIRE_SOON(hostsIn(box), hosts);
    const Json replacement = livePods(box).begin()->second;
    CHECK(at(replacement, "/metadata/name") == Has{row.replacement});
    CHECK(at(replacement, labelAt("gangline.dev/group")) == legacy.group());
    const Words record = {"get", "configmap", "crunch.gangline", "-o", "jsonpath={.data.pool}"};
    REQUIRE_SOON(at(Json::parse(box.kubectl(record)), "/failures"), row.failures);

    pool.signal(SIGTERM);
    CHECK(pool.wait().status == 143);
    legacy.checkKept();
    legacy.checkDeletion("crunch");
  }
}

TEST_CASE("upgrade: a served Job's group follows its work, and goes with it" * needsWebhook()) {
  const Legacy legacy("served-job");
  const Sandbox& box = legacy.box;
  optIn(box);
  legacy.checkLive("Job/train volcano running");

  // One pod finishes while no webhook runs.
  setPhase(box, at(legacy.firstPod(), "/metadata/name"), "Succeeded");
  REQUIRE_SOON(at(box.only("jobs"), "/status/succeeded"), "1");
  CHECK(groupsIn(box) == "2: 2");
  const Webhook webhook;
  REQUIRE_SOON(groupsIn(box), "1: 1");
  legacy.checkUntouched();
  box.endPods();
  REQUIRE_SOON(groupsIn(box), "");
  legacy.checkDeletion("train");
}

TEST_CASE("upgrade: a served Deployment's new pods join the group that it has" * needsWebhook()) {
  const Legacy legacy("served-deployment");
  const Sandbox& box = legacy.box;
  optIn(box);
  const Webhook webhook;
  legacy.checkLive("Deployment/web volcano running");

  box.kubectl({"scale", "deployment", "web", "--replicas", "3"});
  for (const Json& pod : awaitPods(box, 3)) {
    CHECK(at(pod, annotationAt("scheduling.k8s.io/group-name")) == legacy.group());
  }
  REQUIRE_SOON(groupsIn(box), "3: 3");
  // Kubernetes takes the pod that has no node.
  box.kubectl({"scale", "deployment", "web", "--replicas", "2"});
  REQUIRE_SOON(groupsIn(box), "2: 2");
  legacy.checkUntouched();
  legacy.checkDeletion("web");
}

TEST_CASE("upgrade: a Spark driver that was left at its gate is sized and released" * needsWebhook()) {
  const Legacy legacy("served-spark");
  const Sandbox& box = legacy.box;
  const std::string driver = at(legacy.firstPod(), "/metadata/name");
  optIn(box);
  CHECK(legacy.status() == "Pod/" + driver + " volcano waiting");
  REQUIRE(at(box.only("pods"), "/spec/schedulingGates/0/name") == "gangline.dev/sizing");

  const Webhook webhook;
  REQUIRE_SOON(at(box.only("pods"), "/spec/schedulingGates"), "(absent)");
  CHECK(groupsIn(box) == "1: 8 17792Mi");  // 2, 2432Mi + 3 x (2, 5Gi), as Spark's own pods ask.
  const Json group = box.only(volcanoGroups);
  CHECK(at(group, "/metadata/name") == legacy.group());
  CHECK(at(group, "/metadata/ownerReferences/0/uid") == at(legacy.firstPod(), "/metadata/uid"));

  const Json executor =
      Json::parse(split(trim(readFile(sourcePath("tests/captures/spark.json"))), '\n').back());
  CHECK(at(store(box, ownedBy(executor, legacy.firstPod())), annotationAt("scheduling.k8s.io/group-name")) ==
        legacy.group());
  legacy.checkKept();
  setPhase(box, driver, "Succeeded");
  REQUIRE_SOON(groupsIn(box), "");
  legacy.checkDeletion(driver);
}

}  // namespace gangline::test
