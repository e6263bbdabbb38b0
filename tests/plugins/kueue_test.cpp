#include <set>

#include "support/gangline.hpp"

namespace gangline::test {
namespace {

std::string queueOf(const Json& object) { return at(object, labelAt("kueue.x-k8s.io/queue-name")); }
std::string groupOf(const Json& pod) { return at(pod, labelAt("kueue.x-k8s.io/pod-group-name")); }
std::string countOf(const Json& pod) { return at(pod, annotationAt("kueue.x-k8s.io/pod-group-total-count")); }

std::string member(const std::string& name, const std::string& count) {
  const std::string stated =
      count.empty() ? "" : ", annotations: {kueue.x-k8s.io/pod-group-total-count: '" + count + "'}";
  return Manifest{
      .kind = "Pod", .metadata = "labels: {kueue.x-k8s.io/pod-group-name: mine}" + stated, .name = name};
}

}  // namespace

TEST_CASE("Kueue: a controller gets the queue label, and never pod-group keys") {
  struct Row {
    std::string kind;
    std::string labelled;
    std::string guarantee;
  };
  const std::vector<Row> rows = {
      {"Job", "", "quota"},       {"CronJob", "/spec/jobTemplate", "quota"}, {"StatefulSet", "", "quota"},
      {"Deployment", "", "none"}, {"ReplicaSet", "/spec/template", "none"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.kind);
    const Rendered rendered = render(Manifest{row.kind}, under("kueue") + Words{"--priority-class", "high"});
    CHECK(rendered.kinds() == row.kind);
    CHECK(at(rendered[row.kind], row.labelled + labelAt("kueue.x-k8s.io/queue-name")) == "team");
    CHECK(at(rendered[row.kind], row.labelled + labelAt("kueue.x-k8s.io/priority-class")) == "high");
    for (const char* absent : {"pod-group", "schedulerName", "priorityClassName"}) {
      CHECK(rendered.text != Has{absent});
    }
    CHECK(at(explain(Manifest{row.kind}, under("kueue")), "/guarantee") == row.guarantee);
    CHECK((rendered.warnings == Has{"not a gang"}) == (row.guarantee == "none"));
  }
  const Manifest elastic{"Job", "parallelism: 8", "annotations: {gangline.dev/min-available: '5'}"};
  CHECK(at(render(elastic, under("kueue"))["Job"], annotationAt("kueue.x-k8s.io/job-min-parallelism")) ==
        "5");
}

TEST_CASE("Kueue: a pod group has its exact size, and each spare pod a group of its own") {
  const Rendered rendered =
      render(application({"name: chief", "name: worker, replicas: 4, minAvailable: 2"}), under("kueue"));
  REQUIRE(rendered.kinds() == "Service Pod Pod Pod Pod Pod");
  const Words counts = {"3", "3", "3", "1", "1"};
  std::multiset<std::string> groups;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Json& pod = rendered.objects[i + 1];
    CHECK(queueOf(pod) == "team");
    CHECK(countOf(pod) == counts[i]);
    CHECK(at(pod, annotationAt("kueue.x-k8s.io/role-hash")) == (i == 0 ? "chief" : "worker"));
    CHECK(at(pod, annotationAt("kueue.x-k8s.io/retriable-in-group")) == "false");
    CHECK(at(pod, labelAt("gangline.dev/group")) == groupOf(pod));
    groups.insert(groupOf(pod));
  }
  for (std::size_t i = 1; i <= counts.size(); ++i) {
    CHECK(std::to_string(groups.count(groupOf(rendered.objects[i]))) == counts[i - 1]);
  }
  CHECK(rendered.warnings == Has{"spare pods are admitted on their own"});

  CHECK(explain(application({"name: r, replicas: 4, minAvailable: 2"}), under("kueue"))["groups"].size() ==
        3);

  const Json single = render(Manifest{"Pod"}, under("kueue"))["Pod"];
  CHECK(queueOf(single) == "team");
  CHECK(groupOf(single) == "(absent)");
}

TEST_CASE("Kueue: the user's pod group keeps its name, and its size if it has one") {
  for (const auto& pod : render(member("a", "") + member("b", ""), under("kueue")).objects) {
    CHECK(groupOf(pod) == "mine");
    CHECK(countOf(pod) == "2");
  }
  const Rendered part = render(member("a", "3") + member("b", "3"), under("kueue"));
  CHECK(countOf(part.objects[0]) == "3");
  CHECK(part.warnings == Has{"waits for 3 pods"});
}

TEST_CASE("Kueue: what would run unqueued, hang or loop is refused") {
  CHECK(refusal(Manifest{}, {"--scheduler", "kueue"}) == Has{"Job/w: kueue: there is no queue"});
  CHECK(refusal(Manifest{}, {"--scheduler", "kueue", "--queue", "A_b"}) == Has{"is not a valid name"});
  CHECK(refusal(member("a", "1") + member("b", "1"), under("kueue")) == Has{"Kueue would delete"});
  CHECK(refusal(member("a", "2") + member("b", "5"), under("kueue")) == Has{"the same on all pods"});
  const Manifest looping{.kind = "Deployment",
                         .podMetadata = "labels: {app: w, kueue.x-k8s.io/pod-group-name: g}"};
  CHECK(refusal(looping, under("kueue")) == Has{"remove the pod-group keys"});
  Words roles(19);
  for (std::size_t i = 0; i < roles.size(); ++i) roles[i] = "name: r" + std::to_string(i);
  CHECK(refusal(application(roles), under("kueue")) == Has{"19 roles, and Kueue takes 18"});
}

TEST_CASE("Kueue: the starter queues are what their generator prints") {
  const std::string generate = sourcePath("templates/kueue/generate");
  CHECK(outputOf({generate, "team", "default", "cpu=16", "memory=64Gi", "nvidia.com/gpu=0"}) ==
        readFile(sourcePath("templates/kueue/queues.yaml")));
  CHECK(at(documentsOf(outputOf({generate, "yes", "123", "cpu=1"})).at(2), "/metadata") ==
        R"({"name":"yes","namespace":"123"})");
  CHECK(run({generate, "a: b", "ml", "cpu=1"}).status == 2);
  CHECK(run({generate, "a", "ml", "cpu=lots"}).status == 2);
}

}  // namespace gangline::test
