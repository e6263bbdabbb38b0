#include "cluster/workers.hpp"

#include <algorithm>

#include "manifest/text.hpp"

namespace gangline::test {

std::map<std::string, Json> livePods(const Sandbox& box) {
  std::map<std::string, Json> pods;
  for (const Json& pod : box.list("pods")) {
    const std::string phase = at(pod, "/status/phase");
    if (pod["metadata"].contains("deletionTimestamp") || phase == "Failed" || phase == "Succeeded") continue;
    pods.emplace(at(pod, "/metadata/name"), pod);
  }
  return pods;
}

Words namesOf(const std::map<std::string, Json>& pods) {
  Words names;
  for (const auto& [name, pod] : pods) names.push_back(name);
  return names;
}

std::string hostsIn(const Sandbox& box) {
  Words hosts;
  for (const auto& [name, pod] : livePods(box)) hosts.push_back(at(pod, "/spec/hostname"));
  std::ranges::sort(hosts);
  return join(hosts, " ");
}

std::string firstHosts(int count) {
  Words hosts;
  for (int index = 0; index < count; ++index) hosts.push_back("w-r-" + std::to_string(index));
  return join(hosts, " ");
}

void patchStatus(const Sandbox& box, const std::string& pod, const std::string& status) {
  box.kubectl({"patch", "pod", pod, "--subresource", "status", "-p", R"({"status": {)" + status + "}}"});
}

void setPhase(const Sandbox& box, const std::string& pod, const std::string& phase) {
  patchStatus(box, pod, R"("phase": ")" + phase + "\"");
}

void bindToNode(const Sandbox& box, const std::string& pod) {
  box.create("{apiVersion: v1, kind: Binding, metadata: {name: " + pod +
             "}, target: {kind: Node, name: node-1}}");
}

std::string minimumIn(const Sandbox& box) {
  const Json groups = box.list(volcanoGroups);
  if (groups.size() != 1) return counted(groups.size(), "group");
  return "minMember " + at(groups[0], "/spec/minMember") + ", cpu " + at(groups[0], "/spec/minResources/cpu");
}

std::string settled(const std::string& expected, const std::function<std::string()>& read) {
  std::string actual;
  eventually([&] { return (actual = read()) == expected; });
  return actual;
}

Words runCommand(const Sandbox& box, const Words& flags) {
  return box.command("run", Words{"--lease-duration", "6s", "--backoff", "50ms"} + flags);
}

}  // namespace gangline::test
