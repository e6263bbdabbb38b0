#include "pool/pool_record.hpp"

#include "pool/pod_state.hpp"
#include "support/checks.hpp"

namespace gangline::test {
namespace {

/// As docs/pool.md describes it. Every later release must read this.
const char* const recordOfFormat1 = R"(
apiVersion: v1
kind: ConfigMap
metadata: {name: w.gangline, namespace: ml}
data:
  format: "1"
  state: pooled
  minimum: "2"
  manifest: '{"metadata": {"name": "w"}, "spec": {"roles": [{"name": "r", "replicas": 4, "scale": {"max": 8}}]}}'
  replicas.r: "6"
  replicas.gpu: "1"
  size.gpu: '{"role": "r", "requests": {"cpu": "500m"}}'
  scaling: '{"growth": {"level": "none", "reason": "one by one"}, "whyNoShrink": "it holds on", "minAvailable": {"r": 2}}'
  pool: '{"attempt": 3, "generation": 1, "minimum": {"r": 2}, "seats": {"r": [0, 1]}, "finished": {"r": [5]},
          "failures": 4, "peak": 7, "result": "failed"}'
)";

}  // namespace

TEST_CASE("a pool's record of format 1 opens whole, and is written as it was read") {
  const Json record = yaml(recordOfFormat1);
  const PoolRecord stored = readPoolRecord(record);
  CHECK(stored.counts == Counts{{"r", 6}, {"gpu", 1}});
  CHECK(stored.sizes.at("gpu").role == "r");
  CHECK(stored.sizes.at("gpu").requests ==
        ResourceList{{"cpu", Quantity::parse("0.5").value_or(Quantity())}});
  CHECK(stored.status ==
        PoolStatus{3, {1, {{"r", 2}}, {{"r", {0, 1}}}}, {{"r", {5}}}, 4, 7, PoolStatus::Result::failed});

  const ScaleBounds bounds = recordedBounds(record);
  CHECK(bounds.resizing.guarantee.reason == "one by one");
  CHECK(bounds.most(bounds.role("r")) == 8);
  CHECK(errorOf([&] { bounds.check({{"r", 1}}, stored.counts); }) == Has{"minimum of 2, and it holds on"});

  Json patch = patchForRecord(stored);
  recordBounds(patch, bounds);
  CHECK(patch["data"].size() == 6);
  for (const auto& entry : patch["data"].items()) {
    CHECK(canonical(yaml(entry.value())) == canonical(yaml(record["data"][entry.key()])));
  }
}

TEST_CASE("a damaged key of a pool's record is named") {
  const std::vector<std::pair<std::string, std::string>> damages = {
      {"replicas.r", "8x"},
      {"replicas.r", ""},
      {"replicas.r", "null"},
      {"pool", "{"},
      {"pool", R"({"attempt": -1})"},
      {"pool", R"({"result": "maybe"})"},
      {"size.gpu", R"({"role": "r", "requests": {"cpu": "much"}})"},
  };
  for (const auto& damage : damages) {
    Json record = yaml(recordOfFormat1);
    record["data"][damage.first] = damage.second;
    CHECK(errorOf([&] { readPoolRecord(record); }) == Has{"has a damaged key " + damage.first});
  }
}

TEST_CASE("an eviction by a queue is a disruption, and has its reason") {
  const auto state = readPodState(yaml("{metadata: {labels: {gangline.dev/application: w}, ownerReferences: "
                                       "[{uid: u}]}, spec: {hostname: w-r-0}, status: {phase: "
                                       "Failed, conditions: [{type: TerminationTarget, status: 'True', "
                                       "reason: WorkloadEvictedDueToPreempted}]}}"),
                                  "u")
                         .value_or(PodState());
  CHECK(state.isDisrupted);
  CHECK(state.reason == "WorkloadEvictedDueToPreempted");
}

TEST_CASE("a pod's note says which group it is in") {
  const auto stateWith = [](const std::string& note, const std::string& owner = "u") {
    Json pod = yaml(
        "{metadata: {name: w-r-3-a2-1, ownerReferences: [{uid: u}], "
        "labels: {gangline.dev/role: r, gangline.dev/application: w}}, spec: {hostname: w-r-3}}");
    pod["metadata"]["annotations"]["gangline.dev/worker"] = note;
    return readPodState(pod, owner).value_or(PodState{"someone else's"});
  };
  const PodState member = stateWith(R"({"generation": 2, "late": true})");
  CHECK(member.index == 3);
  CHECK(member.generation == 2);
  CHECK(member.isLate);
  CHECK(stateWith("{}").generation == std::nullopt);
  CHECK(stateWith("").generation == 0);
  CHECK(stateWith("{}", "another record").name == "someone else's");
}

}  // namespace gangline::test
