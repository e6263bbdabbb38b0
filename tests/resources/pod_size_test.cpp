#include "resources/pod_size.hpp"

#include "manifest/files.hpp"
#include "support/checks.hpp"

namespace gangline::test {
namespace {

std::string requestsOf(const std::string& spec) {
  return sizeOf(parseSingle({"pod.yaml", "spec: {" + spec + "}"}).root()).requests.toString();
}

std::string asking(const std::string& requests, const std::string& more = "") {
  return "{name: c, " + more + "resources: {requests: {" + requests + "}}}";
}

}  // namespace

TEST_CASE("a pod's request follows Kubernetes' formula") {
  const std::string sidecar = asking("cpu: 1", "restartPolicy: Always, ");
  const std::string main = "containers: [" + asking("cpu: 2") + "], ";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"containers: [{name: c}]", "nothing"},
      {"containers: [" + asking("cpu: 0.1, memory: 1Gi") + ", " + asking("cpu: 200m") + "]",
       "cpu 300m, memory 1Gi"},
      {"containers: [{resources: {requests: {cpu: 1}, limits: {cpu: 4, nvidia.com/gpu: 2}}}]",
       "cpu 1, nvidia.com/gpu 2"},
      {"containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 4}}}]", "cpu 0"},
      {"containers: [" + asking("cpu: 100u") + ", " + asking("cpu: 100u") + "]", "cpu 2m"},
      {main + "initContainers: [" + asking("cpu: 1, memory: 1Gi") + "]", "cpu 2, memory 1Gi"},
      {main + "initContainers: [" + asking("cpu: 5") + ", " + asking("cpu: 3") + "]", "cpu 5"},
      {main + "initContainers: [" + sidecar + "]", "cpu 3"},
      {main + "initContainers: [" + sidecar + ", " + asking("cpu: 4") + "]", "cpu 5"},
      {main + "initContainers: [" + asking("cpu: 4") + ", " + sidecar + "]", "cpu 4"},
      {main + "overhead: {cpu: 250m, memory: 120Mi}", "cpu 2250m, memory 120Mi"},
      {main + "resources: {requests: {cpu: 6}}, overhead: {cpu: 1}", "cpu 7"},
      {main + "resources: {limits: {cpu: 8, memory: 4Gi}}", "cpu 2, memory 4Gi"},
      {main + "resources: {requests: {nvidia.com/gpu: 1, hugepages-2Mi: 4Mi}}", "cpu 2, hugepages-2Mi 4Mi"},
  };
  for (const auto& row : rows) CHECK_MESSAGE(requestsOf(row.first) == row.second, row.first);
}

TEST_CASE("a bad amount is named") {
  const auto error = [](const std::string& containers) {
    return errorOf([&] { requestsOf("containers: [" + containers + "]"); });
  };
  CHECK(error(asking("memory: 2GB")) ==
        Has{"pod.yaml:1: spec.containers[0].resources.requests.memory: \"2GB\" is not a quantity"});
  CHECK(error(asking("cpu: -1")) == Has{"is negative"});
  CHECK(error(asking("cpu: [1]")) == Has{"is not a quantity"});
  CHECK(error(asking("memory: 8Ei")) == Has{"above the largest quantity"});
  CHECK(error(asking("memory: 4Ei") + ", " + asking("memory: 4Ei")) == Has{"together ask for more"});
}

}  // namespace gangline::test
