#include "manifest/strategic_merge.hpp"

#include <algorithm>

#include "manifest/files.hpp"
#include "support/checks.hpp"
#include "support/needs.hpp"
#include "support/process.hpp"

namespace gangline::test {
namespace {

struct Merge {
  std::string pod;
  std::string patch;
  std::string result;
};

/// The results are kubectl's; a test below asks it again.
std::vector<Merge> merges() {
  return {
      {"{nodeSelector: {a: x, b: x}}", "{nodeSelector: {b: null, c: z}}", "{nodeSelector: {a: x, c: z}}"},
      {"{containers: [{name: a, image: i}]}", "{containers: [{name: a, tty: true}]}",
       "{containers: [{name: a, image: i, tty: true}]}"},
      {"{containers: [{name: a}, {name: b}]}", "{containers: [{name: c}]}",
       "{containers: [{name: c}, {name: a}, {name: b}]}"},
      {"{containers: [{name: a}, {name: b}]}", "{containers: [{name: b}, {name: c}]}",
       "{containers: [{name: a}, {name: b}, {name: c}]}"},
      {"{containers: [{name: a}, {name: b}]}", "{containers: [{name: a, $patch: delete}]}",
       "{containers: [{name: b}]}"},
      {"{containers: [{name: a}]}", "{containers: [{$patch: replace}, {name: b}]}",
       "{containers: [{name: b}]}"},
      {"{containers: [{name: a}, {name: b}]}", "{$setElementOrder/containers: [{name: b}, {name: a}]}",
       "{containers: [{name: b}, {name: a}]}"},
      {"{tolerations: [{key: a}]}", "{tolerations: [{key: b}]}", "{tolerations: [{key: b}]}"},
      {"{nodeSelector: {a: x}}", "{nodeSelector: {$patch: replace, b: z}}", "{nodeSelector: {b: z}}"},
      {"{nodeSelector: {a: x}}", "{nodeSelector: {$patch: delete}}", "{nodeSelector: {}}"},
      {"{}", "{nodeSelector: {a: null, b: z}}", "{nodeSelector: {b: z}}"},
      {"{volumes: [{name: v, emptyDir: {}}]}",
       "{volumes: [{name: v, hostPath: {path: /}, $retainKeys: [name, hostPath]}]}",
       "{volumes: [{name: v, hostPath: {path: /}}]}"},
      {"{containers: [{name: a, args: [x], ports: [{containerPort: 80}]}]}",
       "{containers: [{name: a, args: [z], ports: [{containerPort: 80, name: web}]}]}",
       "{containers: [{name: a, args: [z], ports: [{containerPort: 80, name: web}]}]}"},
  };
}

Json merged(Json pod, const Json& patch) {
  const Origin origin = Origin::named("patch");
  strategicMerge(pod, Field(patch, origin));
  return pod;
}

Json podWith(const std::string& spec) {
  return yaml("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: " + spec + "}");
}

/// kubectl's results for one patch over many pods.
std::vector<Json> mergedByKubectl(const std::vector<Json>& pods, const Json& patch) {
  std::string input;
  for (const auto& pod : pods) input += pod.dump();
  return documentsOf(outputOf(
      {"kubectl", "patch", "--local", "--type", "strategic", "-f", "-", "-o", "json", "-p", patch.dump()},
      input));
}

/// Some of the four elements that `make` gives, in any order.
Json someOf(Dice& dice, const std::function<Json(const std::string&)>& make) {
  std::vector<std::string> keys = {"1", "2", "3", "4"};
  Json list = Json::array();
  for (auto count = 1 + dice.below(4); count > 0; --count) {
    std::swap(keys[dice.below(keys.size())], keys.back());
    list.push_back(make(keys.back()));
    keys.pop_back();
  }
  return list;
}

void addList(Dice& dice, Json& parent, const std::string& field, const std::string& key,
             const std::string& other) {
  if (dice.oneIn(3)) return;
  parent[field] = someOf(dice, [&](const std::string& id) {
    Json element = Json::object({{key, key == "containerPort" ? Json(std::stoi(id)) : Json(id)}});
    if (other != key && dice.oneIn(2)) element[other] = dice.pick({"a", "b", "c"});
    return element;
  });
}

Json anyPodPart(Dice& dice) {
  const auto container = [&](const std::string& name) {
    Json result = Json::object({{"name", name}});
    addList(dice, result, "env", "name", "value");
    addList(dice, result, "ports", "containerPort", "name");
    addList(dice, result, "volumeMounts", "mountPath", "subPath");
    addList(dice, result, "volumeDevices", "devicePath", "name");
    addList(dice, result, "envFrom", "prefix", "prefix");
    addList(dice, result, "resizePolicy", "resourceName", "restartPolicy");
    if (dice.oneIn(2)) result["resources"]["limits"][dice.pick({"cpu", "memory"})] = dice.pick({"1", "2"});
    if (dice.oneIn(2)) {
      result["resources"]["claims"] =
          someOf(dice, [](const std::string& id) { return Json::object({{"name", id}}); });
    }
    return result;
  };
  Json spec = Json::object();
  for (const char* field : {"containers", "initContainers", "ephemeralContainers"}) {
    spec[field] = someOf(dice, container);
  }
  addList(dice, spec, "volumes", "name", "name");
  addList(dice, spec, "imagePullSecrets", "name", "name");
  addList(dice, spec, "schedulingGates", "name", "name");
  addList(dice, spec, "resourceClaims", "name", "resourceClaimName");
  addList(dice, spec, "hostAliases", "ip", "ip");
  addList(dice, spec, "topologySpreadConstraints", "topologyKey", "whenUnsatisfiable");
  addList(dice, spec, "tolerations", "key", "value");
  addList(dice, spec, "readinessGates", "conditionType", "conditionType");
  Json metadata =
      Json::object({{"finalizers", someOf(dice, [](const std::string& id) { return "f/" + id; })}});
  addList(dice, metadata, "ownerReferences", "uid", "name");
  return Json::object({{"metadata", metadata}, {"spec", spec}});
}

}  // namespace

TEST_CASE("a strategic merge follows keys and directives") {
  for (const auto& row : merges()) {
    CAPTURE(row.patch);
    CHECK(canonical(merged(podWith(row.pod), yaml("spec: " + row.patch))) == canonical(podWith(row.result)));
  }
}

TEST_CASE("kubectl agrees with the table of merges" * needsKubernetes()) {
  for (const auto& row : merges()) {
    CAPTURE(row.patch);
    CHECK(canonical(mergedByKubectl({podWith(row.pod)}, yaml("spec: " + row.patch)).at(0)) ==
          canonical(podWith(row.result)));
  }
}

TEST_CASE("property: every list of a pod merges as in kubectl, order included" * needsKubernetes()) {
  Dice dice(3);
  for (int round = 0; round < 12; ++round) {
    const Json patch = anyPodPart(dice);
    std::vector<Json> pods(25);
    std::ranges::generate(pods, [&] { return merged(podWith("{}"), anyPodPart(dice)); });
    const auto expected = mergedByKubectl(pods, patch);
    REQUIRE(expected.size() == pods.size());
    for (std::size_t i = 0; i < pods.size(); ++i) {
      REQUIRE(canonical(merged(pods[i], patch)) == canonical(expected[i]));
    }
  }
}

TEST_CASE("a patch that cannot be merged says where") {
  const auto error = [](const std::string& patch) {
    return errorOf([&] { merged(podWith("{}"), yaml(patch)); });
  };
  CHECK(error("spec: {containers: [{image: x}]}") == Has{"spec.containers[0]: has no `name`"});
  CHECK(error("spec: {$patch: remove}") == Has{"\"remove\" is not allowed"});
  CHECK(error("spec: {$other: 1}") == Has{"unknown directive"});
}

}  // namespace gangline::test
