#include "status/scene.hpp"

#include <algorithm>

namespace gangline::test {
namespace {

std::string merged(const std::string& object, const std::string& more) {
  Json value = yaml(object);
  value.merge_patch(yaml("{" + more + "}"));
  return "---\n" + value.dump() + "\n";
}

auto isOfKind(const std::string& kind) {
  return [kind](const Json& object) { return at(object, "/kind") == kind; };
}

const Json& workloadAmong(const std::vector<Json>& objects) {
  const auto found =
      std::ranges::find_if(objects, [](const Json& one) { return at(one, "/spec/template") != "(absent)"; });
  REQUIRE(found != objects.end());
  return *found;
}

}  // namespace

std::string node(const std::string& name, const std::string& allocatable, const std::string& more) {
  const std::string room = yaml("{pods: 110, " + allocatable + "}").dump();
  return merged(
      "{apiVersion: v1, kind: Node, metadata: {name: " + name + "}, status: {allocatable: " + room + "}}",
      more);
}

std::string pod(const std::string& name, const std::string& nodeName, const std::string& requests,
                const std::string& more) {
  return merged("{apiVersion: v1, kind: Pod, metadata: {namespace: other, name: " + name +
                    "}, spec: {nodeName: '" + nodeName + "', containers: [{name: c, resources: {requests: {" +
                    requests + "}}}]}, status: {phase: Running}}",
                more);
}

Scene& Scene::add(const std::string& documents) {
  std::ranges::move(documentsOf(documents), std::back_inserter(objects));
  return *this;
}

Scene& Scene::addRendered(const std::string& manifest, const Words& flags) {
  for (Json& object : documentsOf(outputOf(ganglineCommand(Words{"render"} + flags), manifest))) {
    object["metadata"]["uid"] = at(object, "/kind") + "-uid";
    objects.push_back(std::move(object));
  }
  return *this;
}

Scene& Scene::addPods(int count, const std::string& patch) {
  const Json workload = workloadAmong(objects);
  for (; count > 0; --count) {
    const std::string name = "w-" + std::to_string(std::ranges::count_if(objects, isOfKind("Pod")));
    Json made = workload["spec"]["template"];
    made.merge_patch(
        yaml("{apiVersion: v1, kind: Pod, status: {phase: Pending}, metadata: {namespace: ml, name: " + name +
             "}}"));
    made["metadata"]["uid"] = name + "-uid";
    made["metadata"]["ownerReferences"].push_back({{"apiVersion", "batch/v1"},
                                                   {"kind", "Job"},
                                                   {"name", "w"},
                                                   {"uid", "Job-uid"},
                                                   {"controller", true}});
    if (!made["spec"].contains("schedulerName")) made["spec"]["schedulerName"] = "default-scheduler";
    made.merge_patch(yaml(patch));
    objects.push_back(std::move(made));
  }
  return *this;
}

Scene& Scene::addEvent(const std::string& kind, const std::string& name, const std::string& fields) {
  const std::string number = std::to_string(10 + objects.size());
  return add(merged("{apiVersion: v1, kind: Event, metadata: {namespace: ml, name: e" + number +
                        "}, lastTimestamp: '2026-01-01T00:00:" + number +
                        "Z', involvedObject: {kind: " + kind + ", name: " + name + "}}",
                    fields));
}

Scene& Scene::change(const std::string& kind, const std::string& patch) {
  const auto found = std::ranges::find_if(objects, isOfKind(kind));
  REQUIRE(found != objects.end());
  found->merge_patch(yaml(patch));
  return *this;
}

Scene& Scene::remove(const std::string& kind) {
  REQUIRE(std::erase_if(objects, isOfKind(kind)) > 0);
  return *this;
}

std::string Scene::group() const {
  return at(workloadAmong(objects), "/spec/template" + labelAt("gangline.dev/group"));
}

Outcome Scene::attempt(const Words& arguments, const std::string& input) const {
  const TempDir dir;
  const Json list = {{"apiVersion", "v1"}, {"items", objects}, {"kind", "List"}};
  return gangline(arguments + Words{"-n", "ml", "--snapshot", dir.write("snapshot", list.dump())}, input);
}

Json Scene::fit(const std::string& manifests, const Words& flags) const {
  const Outcome outcome = attempt(Words{"fit", "-o", "json"} + flags, manifests);
  REQUIRE_MESSAGE(!outcome.out.empty(), outcome.err);
  Json answer = Json::parse(outcome.out);
  const int unlessItFits = answer["fits"].is_null() ? 1 : 3;
  CHECK(outcome.status == (answer["fits"] == true ? 0 : unlessItFits));
  return answer;
}

Json Scene::status(const Words& flags) const {
  const Outcome outcome = attempt(Words{"status", "-o", "json"} + flags);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.err == "");
  const Json gangs = Json::parse(outcome.out);
  REQUIRE_MESSAGE(gangs.size() == 1, outcome.out);
  return gangs.front();
}

std::string gistOf(const Json& status) {
  std::string gist = at(status, "/state") + " " + at(status, "/bound") + "/" + at(status, "/needed");
  if (!status["wait"].is_null()) gist += " " + at(status, "/wait/cause");
  for (const Json& condition : status["flaws"]) gist += " " + at(condition, "/flaw");
  return gist;
}

}  // namespace gangline::test
