#include <mutex>
#include <set>

#include "cluster/workers.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// `list pods`; empty for discovery.
std::string rightUsedBy(const WebRequest& request) {
  Words path = split(request.target.substr(0, request.target.find('?')), '/');
  path.erase(path.begin(),
             path.begin() + std::min<std::ptrdiff_t>(path[1] == "api" ? 3 : 4, std::ssize(path)));
  if (path.size() > 2) path.erase(path.begin(), path.begin() + 2);
  if (path.empty()) return "";
  std::string verb = request.method == "POST" ? "create" : lowerCase(request.method);
  if (verb == "get" && path.size() == 1) verb = request.target == Has{"watch=true"} ? "watch" : "list";
  return verb + " " + path.front();
}

std::string rightsGrantedBy(const std::string& roles) {
  std::set<std::string> rights;
  for (const Json& role : documentsOf(roles)) {
    for (const Json& rule : role["rules"]) {
      for (const Json& resource : rule["resources"]) {
        for (const Json& verb : rule["verbs"]) {
          rights.insert(verb.get<std::string>() + " " + resource.get<std::string>());
        }
      }
    }
  }
  return join({rights.begin(), rights.end()});
}

}  // namespace

TEST_CASE("the documented RBAC is enough, and all of it is used" * needsKubernetes()) {
  const Sandbox box;
  const std::string roles = readFile(sourcePath("templates/rbac/submitter.yaml"));
  box.create(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: urgent}, value: "
      "1}");
  std::mutex mutex;
  std::set<std::string> used;
  const auto note = [&](const WebRequest& request, const Middleman::Forward& forward) {
    const WebReply reply = forward();
    const std::scoped_lock lock(mutex);
    if (reply.status != 403) used.insert(rightUsedBy(request));
    // Some reads are only for finding out what became of a create.
    return request.method == "POST" && reply.status == 201 && request.target != Has{"dryRun"} ? WebReply{0}
                                                                                              : reply;
  };
  std::optional<Middleman> ann(std::in_place, note, tokenFor(box, roles));
  const Words throughAnn = ann->flags();
  const auto asAnn = [&](const std::string& command, const Words& flags, const std::string& input = "") {
    const Outcome outcome = box.attempt(command, flags + throughAnn, input);
    CHECK_MESSAGE(outcome.err != Has{"may not"}, command);
    return outcome.status;
  };

  std::string input = application({"name: r"});
  Words names = {"w"};
  for (const char* kind : {"Job", "CronJob", "Deployment", "ReplicaSet", "StatefulSet", "Pod"}) {
    input += Manifest{.kind = kind, .name = names.emplace_back(lowerCase(kind))};
  }
  for (const auto& name :
       operatorExamples() + Words{"appwrapper", "dask-cluster", "dask-job", "disaggregatedset",
                                  "kubeflow-jax", "kubeflow-paddle", "kubeflow-xgboost", "ray-cron",
                                  "spark-cluster", "spark-scheduled"}) {
    input += example(name);
    names.push_back(at(yaml(example(name)), "/metadata/name"));
  }
  CHECK(asAnn("submit", under("volcano") + Words{"--wait", "--timeout", "2s"}, input) == 3);
  CHECK(asAnn("apply", under("volcano") + Words{"--run-id", "2"}, input) == 0);
  CHECK(asAnn("suspend", {"job"}) == 0);
  CHECK(asAnn("resume", {"job"}) == 0);
  CHECK(asAnn("gc", {"--grace", "0"}) == 0);
  CHECK(asAnn("delete", names) == 0);
  // With no queue, it reads the namespace.
  CHECK(asAnn("submit", {"--scheduler", "volcano"}, Manifest{.name = "plain"}) == 0);
  CHECK(asAnn("delete", {"plain"}) == 0);

  for (const char* scheduler : {"coscheduling", "kai", "kube-batch", "kueue"}) {
    CHECK(asAnn("submit", under(scheduler), example("spark")) == 0);
    CHECK(asAnn("delete", {"etl"}) == 0);
  }

  box.create(objectsOf(example("trainjob")).back().dump());
  const std::string trainJob =
      custom("trainer.kubeflow.org/v1alpha1", "TrainJob", "runtimeRef: {kind: TrainingRuntime, name: torch}");
  CHECK(asAnn("submit", under("kueue"), trainJob) == 0);
  CHECK(asAnn("apply", under("kueue") + Words{"--run-id", "2", "--priority-class", "urgent"}, trainJob) == 0);
  CHECK(asAnn("delete", {"w"}) == 0);

  // Each of these names something that is missing.
  box.create(R"(
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: racks}, spec: {clusterQueue: racks}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: racks}, spec: {resourceGroups: [
  {coveredResources: [cpu], flavors: [{name: racks, resources: [{name: cpu, nominalQuota: 9}]}]}]}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: racks}, spec: {topologyName: none, nodeLabels: {a: b}}})");
  const Words inRack = {"--require-topology", "example.org/rack", "--dry-run=server"};
  asAnn("submit", inRack + Words{"--scheduler", "kueue", "--queue", "racks"}, Manifest{});
  asAnn("submit", inRack + under("volcano"), Manifest{});
  asAnn("submit", {"--scheduler", "koordinator", "--queue", "none"}, Manifest{});
  CHECK(box.attempt("submit", under("kueue") + throughAnn, replaced(trainJob, "kind: TrainingRuntime, ", ""))
            .status == 2);
  for (const std::string field : {"resourceClaimName", "resourceClaimTemplateName"}) {
    asAnn("submit", under("volcano") + Words{"--dry-run=server"},
          Manifest{.podSpec = "resourceClaims: [{name: c, " + field + ": none}]"});
  }
  asAnn("submit", under("volcano") + Words{"--dry-run=server"},
        replaced(Manifest{}, "requests: {", "limits: {example.org/gpu: 1}, requests: {"));

  const Manifest held{.kind = "Pod", .metadata = "finalizers: [kueue.x-k8s.io/managed]", .name = "held"};
  CHECK(asAnn("submit", under("kueue") + Words{"--priority-class", "urgent", "--set", "schedulerName=nobody"},
              held) == 0);
  const Json pod = yaml(box.kubectl({"get", "pod", "held", "-o", "json"}));
  box.create(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {finalizers: "
      "[kueue.x-k8s.io/resource-in-use], ownerReferences: [{apiVersion: v1, kind: Pod, name: held, uid: " +
      at(pod, "/metadata/uid") + "}], name: " + at(pod, labelAt("gangline.dev/group")) +
      "}, spec: {podSets: [{name: r, count: 1, template: {}}]}}");
  CHECK(asAnn("delete", {"held"}) == 0);
  CHECK(box.contents() == "");

  ann.reset();  // The watch may still be open.
  used.erase("");
  CHECK(join({used.begin(), used.end()}) == rightsGrantedBy(roles));
}

TEST_CASE("pool: the documented RBAC is enough" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const std::string token = tokenFor(box, readFile(sourcePath("templates/rbac/pool.yaml")));
  const Words asAnn = {"--kubeconfig",
                       dir.write("config", kubeconfigWith(sharedEndpoint(), "token: " + token))};
  for (const auto& scheduler : installableSchedulers()) {
    CAPTURE(scheduler);
    Process running(runCommand(box, under(scheduler) + asAnn + Words{"--rm"}),
                    box.placed(application({"name: r, replicas: 2"})));
    REQUIRE_SOON(hostsIn(box), firstHosts(2));
    box.succeed("scale", Words{"w", "r=3"} + asAnn);
    REQUIRE_SOON(hostsIn(box), firstHosts(3));
    box.endPods("Running");  // A group whose other pods have not started may be over with its first success.
    box.endPods();
    const Outcome outcome = running.wait();
    CHECK(outcome.status == 0);
    for (const auto& line : split(outcome.err, '\n')) {
      CHECK((line != Has{"may not"} || line == Has{"may not get queues"} ||
             line == Has{"may not list elasticquotas"}));
    }
    CHECK(box.contents() == "");
  }
}

TEST_CASE("status and fit see all with the viewer's rights, and with fewer say what they missed" *
          needsKubernetes()) {
  const TempDir dir;
  const auto asAnn = [&](const Sandbox& box, const std::string& roles, const std::string& command,
                         const Words& flags) {
    if (!roles.empty()) {
      dir.write("config", kubeconfigWith(sharedEndpoint(), "token: " + tokenFor(box, roles)));
    }
    return box.attempt(command, flags + Words{"--kubeconfig", dir.path("config")}, Manifest{.name = "next"});
  };
  const Sandbox box;
  CHECK(asAnn(box, readFile(sourcePath("templates/rbac/viewer.yaml")), "status", {}).status == 0);
  for (const auto& scheduler : installableSchedulers()) {
    box.submit(loosePods(1, scheduler), under(scheduler));
    CHECK(asAnn(box, "", "status", {scheduler}).err == "");
    CHECK(asAnn(box, "", "fit", under(scheduler)).err ==
          Has{"not all was evaluated, since you may not create "});
    CHECK(asAnn(box, "", "fit", under(scheduler)).err != Has{"list "});
  }

  const Sandbox own;
  own.submit(Manifest());
  REQUIRE(eventually([&] { return own.list("pods").size() == 1; }));
  const Outcome status = asAnn(own, R"(---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: bare}, rules: [
  {apiGroups: ['', batch], resources: [pods, jobs], verbs: [list]}]})",
                               "status", {"w"});
  CHECK(status.status == 0);
  CHECK(status.out == Has{"Job/w in " + own.name() + ": waiting, 0 of 1 pods bound"});
  CHECK(status.out == Has{"not seen    Event, Node, PodGroup"});
  CHECK(status.err == Has{"get podgroups.scheduling.volcano.sh, "});
  const Outcome fit = asAnn(own, "", "fit", under("volcano"));
  CHECK(fit.status == 1);
  CHECK(fit.out == Has{"not all nodes and pods were seen"});
  CHECK(fit.err == Has{"list nodes"});
}

TEST_CASE("a check that RBAC forbids is a warning, and clean-up does not guess" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const std::string token = tokenFor(box, R"(---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: bare}, rules: [
  {apiGroups: [batch], resources: [jobs], verbs: [create]},
  {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [create, list, patch, delete]}]})");
  const Words asAnn = {"--kubeconfig",
                       dir.write("config", kubeconfigWith(sharedEndpoint(), "token: " + token))};
  const Outcome outcome = box.submit(Manifest{.spec = "suspend: true"}, under("volcano") + asAnn);
  CHECK(outcome.err == Has{"some checks were left out, since you may not create pods, get jobs.batch, get "
                           "queues.scheduling.volcano.sh, list resourcequotas"});
  CHECK(box.attempt("submit", under("volcano") + asAnn + Words{"--strict"}, Manifest{.name = "strict"})
            .status == 2);

  const Outcome collected = box.attempt("gc", asAnn + Words{"--grace", "0"});
  CHECK(collected.status == 1);
  CHECK(collected.err == Has{"may not list pods"});
  box.kubectl(
      {"patch", "role", "bare", "--type", "json", "-p",
       R"([{"op": "add", "path": "/rules/-", "value": {"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}}])"});
  CHECK(eventually([&] {
    return box.attempt("gc", asAnn + Words{"--grace", "0"}).err == Has{"are kept, since you may not list"};
  }));
  CHECK(box.attempt("delete", asAnn + Words{"w"}).err == Has{"you may not read Job/w"});
  CHECK(box.contents() == "Job PodGroup");

  // The Job that is in the way may be this very attempt's, whose answer was lost.
  CHECK(box.attempt("submit", under("volcano") + asAnn, Manifest{}).err ==
        Has{"cannot see whether it was created"});
}

}  // namespace gangline::test
