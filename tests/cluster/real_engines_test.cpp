// Real Spark and Flink against the webhook. No pod runs, so the driver and the JobManager run here, from the
// ConfigMaps that their pods would have mounted.

#include <filesystem>
#include <iostream>
#include <unistd.h>

#include "capacity/amounts.hpp"
#include "cluster/webhook.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

namespace fs = std::filesystem;

Need needsEngines() {
  return {needsWebhook().met && !environment("GANGLINE_ENGINES").empty(), "scripts/test --engines"};
}

/// Where the engines run: with the shared cluster, a home of their own, and no DNS.
class EngineRoom {
 public:
  explicit EngineRoom(const Sandbox& box) : box_(box) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    dir.write("hosts", "127.0.0.1 localhost " + std::string(host.data()) + " orders-rest." + box.name() +
                           " shared-rest." + box.name() + "\n");
    for (const auto& entry : fs::directory_iterator(prefix_ / "lib")) {
      if (fs::exists(entry.path() / "site-packages/pyflink")) flink = entry.path() / "site-packages/pyflink";
    }
  }

  [[nodiscard]] Words command(const Words& words) const {
    return Words{"env",
                 "-i",
                 "-C",
                 dir.path(),
                 "HOME=" + dir.path(),
                 "PATH=" + (prefix_ / "bin").string() + ":/usr/bin:/bin",
                 "JAVA_HOME=" + (prefix_ / "lib/jvm").string(),
                 "KUBECONFIG=" + Cluster::shared().file("kubeconfig"),
                 "SPARK_LOCAL_IP=127.0.0.1",
                 "FLINK_LOG_DIR=" + dir.path(),
                 "FLINK_PID_DIR=" + dir.path(),
                 "JAVA_TOOL_OPTIONS=-Djdk.net.hosts.file=" + dir.path("hosts") +
                     " -Djava.io.tmpdir=" + dir.path()} +
           words;
  }

  /// Writes the ConfigMaps that the pod mounts to `mounted/`.
  void mount(const Json& pod) const {
    for (const Json& volume : pod["spec"]["volumes"]) {
      if (!volume.contains("configMap")) continue;
      const Json map =
          Json::parse(box_.kubectl({"get", "configmap", at(volume, "/configMap/name"), "-o", "json"}));
      for (const auto& file : map["data"].items()) dir.write("mounted/" + file.key(), file.value());
    }
  }

  TempDir dir;
  fs::path flink;

 private:
  const Sandbox& box_;
  fs::path prefix_ = environment("GANGLINE_ENGINES");
};

/// Compares the only group with the sum of the pods' containers, once the engine has made that many.
void checkTotals(const Sandbox& box, std::size_t count, const Process& engine) {
  INFO(engine.outputSoFar(), engine.errorsSoFar());
  awaitPods(box, count);
  pause(std::chrono::seconds(3), {});  // For one too many.
  const Json group = box.only(volcanoGroups);
  ResourceList sum;
  for (const Json& pod : awaitPods(box, count)) {
    CHECK(at(pod, annotationAt("scheduling.k8s.io/group-name")) == at(group, "/metadata/name"));
    CHECK(at(pod, "/spec/schedulerName") + at(pod, "/spec/schedulingGates") == "volcano(absent)");
    for (const Json& container : pod["spec"]["containers"]) {
      sum = sum + resourcesIn(container["resources"]["requests"]);
    }
  }
  CHECK_MESSAGE(resourcesIn(group["spec"]["minResources"]) == sum, group.dump(), " against ", sum.toString());
  CHECK_FALSE(box.kubectl({"get", "events"}) == Has{"WorkersDiffer"});
  std::cout << count << " pods: " << sum.toString() << "\n";
}

Words sparkFlags(const Words& settings) {
  Words flags;
  for (const auto& setting : settings) flags = flags + Words{"--conf", "spark." + setting};
  return flags;
}

constexpr const char* sidecarTemplate =
    "{apiVersion: v1, kind: Pod, spec: {containers: [{name: spark, resources: {requests: {ephemeral-storage: "
    "1Gi}}},"
    " {name: logs, image: busybox, resources: {requests: {cpu: 100m, memory: 64Mi}}}]}}";

}  // namespace

TEST_CASE("engines: spark-submit" * needsEngines()) {
  Words settings;
  std::size_t pods = 0;
  bool isClient = false;
  SUBCASE("Python with defaults") { pods = 3; }
  SUBCASE("a pod template") {
    settings = {"executor.instances=3", "executor.memory=3g",
                "executor.cores=2",     "executor.pyspark.memory=512m",
                "driver.memory=2g",     "kubernetes.executor.podTemplateFile=pod.yaml"};
    pods = 4;
  }
  SUBCASE("dynamic allocation") {
    settings = {"dynamicAllocation.enabled=true", "dynamicAllocation.shuffleTracking.enabled=true",
                "dynamicAllocation.initialExecutors=3", "executor.memory=4g",
                "kubernetes.executor.request.cores=500m"};
    pods = 4;
  }
  SUBCASE("client mode") {
    settings = {"executor.instances=2", "kubernetes.executor.annotation.gangline.dev/workers=2"};
    pods = 2;
    isClient = true;
  }

  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const EngineRoom room(box);
  room.dir.write("pod.yaml", yaml(sidecarTemplate).dump());
  room.dir.write("hold.py", "import time, pyspark\npyspark.SparkContext()\ntime.sleep(100)\n");
  const std::string api(
      trim(box.kubectl({"config", "view", "-o", "jsonpath={.clusters[0].cluster.server}"})));
  const Words submit =
      Words{"spark-submit", "--master", "k8s://" + api} +
      sparkFlags(settings + Words{"kubernetes.namespace=" + box.name(), "kubernetes.container.image=spark"});
  const Words loopback = sparkFlags({"driver.bindAddress=127.0.0.1", "driver.host=127.0.0.1",
                                     "ui.enabled=false", "kubernetes.driver.master=" + api});
  if (isClient) {
    checkTotals(box, pods, Process(room.command(submit + loopback + Words{"hold.py"})));
    return;
  }
  outputOf(room.command(submit + sparkFlags({"kubernetes.submission.waitAppCompletion=false"}) +
                        Words{"--deploy-mode", "cluster", "local:///opt/hold.py"}));
  room.mount(awaitPods(box, 1).front());
  const Words mounted =
      fs::exists(room.dir.path("mounted/podspec-configmap-key"))
          ? sparkFlags({"kubernetes.executor.podTemplateFile=mounted/podspec-configmap-key"})
          : Words();
  checkTotals(box, pods,
              Process(room.command(Words{"spark-submit", "--deploy-mode", "client", "--properties-file",
                                         "mounted/spark.properties"} +
                                   loopback + mounted + Words{"hold.py"})));
}

TEST_CASE("engines: Flink" * needsEngines()) {
  Words settings;
  std::size_t pods = 0;
  std::string target = "kubernetes-application";
  SUBCASE("an application") {
    settings = {"-Dparallelism.default=5", "-Dtaskmanager.numberOfTaskSlots=2",
                "-Dtaskmanager.memory.process.size=4096m", "-Dkubernetes.jobmanager.cpu.amount=0.5"};
    pods = 4;
  }
  SUBCASE("an application with defaults") { pods = 2; }
  SUBCASE("a session") {
    settings = {"-Dslotmanager.number-of-slots.min=2", "-Dexecution.attached=false"};
    pods = 3;
    target = "kubernetes-session";
  }

  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const EngineRoom room(box);
  const bool isSession = target == "kubernetes-session";
  settings =
      settings + Words{"-Dkubernetes.namespace=" + box.name(), "-Dkubernetes.container.image.ref=flink",
                       "-Dkubernetes.rest-service.exposed.type=ClusterIP",
                       isSession ? "-Dkubernetes.cluster-id=shared" : "-Dkubernetes.cluster-id=orders"};
  if (isSession) {
    outputOf(room.command(Words{room.flink / "bin/kubernetes-session.sh"} + settings));
  } else {
    room.dir.write("Stream.java",
                   R"(public class Stream { public static void main(String[] arguments) throws Exception {
      var job = org.apache.flink.streaming.api.environment.StreamExecutionEnvironment.getExecutionEnvironment();
      job.fromSequence(0, Long.MAX_VALUE).print();
      job.execute(); } })");
    outputOf(room.command({"javac", "-proc:none", "-cp", room.flink / "lib/*", "Stream.java"}));
    outputOf(room.command({"jar", "-cfe", "stream.jar", "Stream", "Stream.class"}));
    outputOf(room.command(Words{room.flink / "bin/flink", "run", "-t", target} + settings +
                          Words{"local:///opt/flink/usrlib/stream.jar"}));
  }

  room.mount(awaitPods(box, 1).front());
  const std::string mounted = room.dir.path("mounted");
  // Flink takes its bind addresses out of the ConfigMap.
  const Words manager = {"FLINK_CONF_DIR=" + mounted,
                         room.flink / "bin/kubernetes-jobmanager.sh",
                         target,
                         "-Dpipeline.jars=local://" + room.dir.path("stream.jar"),
                         "-Duser.artifacts.base-dir=" + room.dir.path("artifacts"),
                         "-Djobmanager.rpc.address=127.0.0.1",
                         "-Djobmanager.bind-host=127.0.0.1",
                         "-Drest.bind-address=127.0.0.1",
                         "-Drest.address=127.0.0.1"};
  checkTotals(box, pods, Process(room.command(manager)));
}

}  // namespace gangline::test
