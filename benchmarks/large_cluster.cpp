// For benchmarks/fit: answers as the API server of a cluster with that many nodes, and 30 pods on each.
//
//   large-cluster NODES          prints its URL, and then the time of each request, until its input ends
//   large-cluster NODES print    prints what `kubectl get nodes,pods -A -o json` would

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>

#include <fmt/core.h>

#include "support/web_server.hpp"

namespace {

using gangline::test::WebReply;
using gangline::test::WebRequest;

constexpr int podsOnANode = 30;
constexpr int nodesInARack = 20;

/// Most of a real object's bytes and fields are of this sort.
std::string managedFields(int count) {
  std::string fields;
  for (int i = 0; i < count; ++i) fields += fmt::format(R"("f:someField{}":{{".":{{}},"f:name":{{}}}},)", i);
  return R"("managedFields":[{"manager":"kubelet","operation":"Update","fieldsV1":{)" + fields +
         R"(".":{}}}])";
}

std::string node(int index) {
  static const std::string bulk = managedFields(80);
  return fmt::format(
      R"({{"apiVersion":"v1","kind":"Node","metadata":{{"name":"node-{0}",{1},"labels":{{)"
      R"("kubernetes.io/hostname":"node-{0}","kubernetes.io/os":"linux","zone":"z{2}","rack":"r{3}"}}}},"spec":{{}},"status":{{)"
      R"("allocatable":{{"cpu":"32","memory":"128Gi","ephemeral-storage":"500Gi","pods":"110"}},)"
      R"("conditions":[{{"type":"Ready","status":"True"}}]}}}})",
      index, bulk, index % 3, index / nodesInARack);
}

std::string pod(int index) {
  static const std::string bulk = managedFields(60);
  return fmt::format(
      R"({{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"service-6d5f7c9b8-{0}","namespace":"team-{1}",)"
      R"("uid":"5f0e4c1a-7b1d-4c7e-9a55-{0:012}","creationTimestamp":"2026-01-01T00:00:00Z","labels":{{"app":"service",)"
      R"("pod-template-hash":"6d5f7c9b8"}},{2}}},"spec":{{"nodeName":"node-{3}","schedulerName":"{4}","priority":0,)"
      R"("containers":[{{"name":"main","image":"example.org/service:1.2.3","args":["--port=8080","--verbose"],)"
      R"("env":[{{"name":"MODE","value":"production"}},{{"name":"REGION","value":"north"}}],)"
      R"("resources":{{"requests":{{"cpu":"{5}m","memory":"2Gi"}},"limits":{{"memory":"4Gi"}}}},)"
      R"("volumeMounts":[{{"name":"token","mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}}]}},)"
      R"({{"name":"proxy","image":"example.org/proxy:4","resources":{{"requests":{{"cpu":"100m","memory":"128Mi"}}}}}}],)"
      R"("tolerations":[{{"key":"node.kubernetes.io/not-ready","operator":"Exists","effect":"NoExecute"}}],)"
      R"("volumes":[{{"name":"token","projected":{{"sources":[{{"serviceAccountToken":{{"path":"token"}}}}]}}}}]}},)"
      R"("status":{{"phase":"Running","podIP":"10.0.0.1","conditions":[{{"type":"Ready","status":"True"}},)"
      R"({{"type":"PodScheduled","status":"True"}}],"containerStatuses":[{{"name":"main","ready":true,)"
      R"("state":{{"running":{{"startedAt":"2026-01-01T00:00:05Z"}}}},"containerID":"containerd://{0:064}"}}]}}}})",
      index, index % 200, bulk, index / podsOnANode, index % 4 == 0 ? "volcano" : "default-scheduler",
      500 + index % 7 * 100);
}

int parameter(const std::string& target, const std::string& name) {
  const auto at = target.find(name + "=");
  return at == std::string::npos ? 0 : std::stoi("0" + target.substr(at + name.size() + 1));
}

std::string page(const std::string& target, int all, std::string (*make)(int)) {
  const int first = parameter(target, "continue");
  const int limit = parameter(target, "limit");
  const int end = limit > 0 ? std::min(first + limit, all) : all;
  std::string text =
      fmt::format(R"({{"metadata":{{"continue":"{}"}},"items":[)", end < all ? std::to_string(end) : "");
  for (int index = first; index < end; ++index) text.append(index > first ? "," : "").append(make(index));
  return text + "]}";
}

std::string answerTo(const WebRequest& request, int nodes) {
  const std::string& target = request.target;
  if (request.method == "POST") return request.body;
  if (target.starts_with("/api/v1/nodes")) return page(target, nodes, node);
  if (target.starts_with("/api/v1/pods")) return page(target, nodes * podsOnANode, pod);
  if (target != "/api/v1") return "{}";
  return R"({"resources":[{"name":"nodes","kind":"Node","namespaced":false},{"name":"pods","kind":"Pod","namespaced":true}]})";
}

void print(int nodes) {
  std::cout << R"({"apiVersion":"v1","items":[)";
  for (int index = 0; index < nodes; ++index) std::cout << (index > 0 ? "," : "") << node(index);
  for (int index = 0; index < nodes * podsOnANode; ++index) std::cout << ',' << pod(index);
  std::cout << R"(],"kind":"List"})" << '\n';
}

void serve(int nodes) {
  std::cout << std::unitbuf;
  const gangline::test::WebServer server([nodes](const WebRequest& request) {
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    std::cout << fmt::format("{:.6f}\n", now.count());
    return WebReply{200, answerTo(request, nodes)};
  });
  std::cout << server.url() << '\n';
  std::cin.get();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: large-cluster NODES [print]");
  (argc > 2 ? print : serve)(std::stoi(argv[1]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
