#include "cluster/sandbox.hpp"

#include <algorithm>

#include "kube/kubeconfig.hpp"
#include "kube/transport.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

Access adminAccess() { return ClientConfig({Cluster::shared().file("kubeconfig"), ""}, {}).access(); }

std::string nextBoxName() {
  static int count = 0;
  return "box-" + std::to_string(++count);
}

}  // namespace

Sandbox::Sandbox() : Sandbox(nextBoxName()) {}

Sandbox::Sandbox(std::string name) : name_(std::move(name)) {
  create("{apiVersion: v1, kind: Namespace, metadata: {name: " + name_ +
         "}}\n---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: "
         "{clusterQueue: all}}");
}

std::string Sandbox::placed(std::string manifests) const {
  const std::string usual = "namespace: ml";
  for (auto at = manifests.find(usual); at != npos; at = manifests.find(usual, at)) {
    manifests.replace(at, usual.size(), "namespace: " + name_);
  }
  return "---\n" + manifests;
}

Words Sandbox::command(const std::string& command, const Words& flags) const {
  return ganglineCommand(Words{command, "--kubeconfig", Cluster::shared().file("kubeconfig"), "-n", name_} +
                         flags);
}

Outcome Sandbox::attempt(const std::string& command, const Words& flags, const std::string& input) const {
  return run(this->command(command, flags), placed(input));
}

Outcome Sandbox::succeed(const std::string& command, const Words& flags, const std::string& input) const {
  Outcome outcome = attempt(command, flags, input);
  if (outcome.status != 0) {
    throw std::runtime_error(command + " exited with " + std::to_string(outcome.status) + ": " + outcome.err);
  }
  return outcome;
}

std::string Sandbox::kubectl(const Words& arguments, const std::string& input) const {
  return outputOf(Cluster::shared().kubectl(Words{"-n", name_} + arguments), placed(input));
}

Json Sandbox::list(const std::string& kinds) const {
  return Json::parse(kubectl({"get", kinds, "-o", "json"})).at("items");
}

Json Sandbox::only(const std::string& kind) const {
  const Json items = list(kind);
  if (items.size() != 1) throw std::runtime_error(std::to_string(items.size()) + " objects of kind " + kind);
  return items.front();
}

Json Sandbox::gangObjects() const {
  Json objects = Json::array();
  for (const Json& object :
       list("jobs,cronjobs,deployments,statefulsets,pods,configmaps,services,workloads," +
            std::string(volcanoGroups))) {
    const bool isControllersPod = at(object, "/metadata/ownerReferences/0/controller") == "true";
    if (!isControllersPod && at(object, "/metadata/name") != "kube-root-ca.crt") objects.push_back(object);
  }
  return objects;
}

std::string Sandbox::contents() const { return kindsOf(gangObjects()); }

void Sandbox::endPods(const std::string& phase) const {
  const std::string patch = R"({"status": {"phase": ")" + phase + "\"}}";
  for (const Json& pod : list("pods")) {
    const Outcome outcome = run(Cluster::shared().kubectl(
        {"patch", "pod", at(pod, "/metadata/name"), "-n", name_, "--subresource", "status", "-p", patch}));
    // A Job deletes its other pods once one has failed.
    REQUIRE_MESSAGE((outcome.status == 0 || outcome.err == Has{"NotFound"}), outcome.err);
  }
}

void Sandbox::limit(const std::string& hard) const {
  create("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {" + hard + "}}}");
  REQUIRE(eventually([&] { return at(only("resourcequotas"), "/status/used") != "(absent)"; }));
}

std::string kindsOf(const Json& objects) {
  Words kinds;
  for (const Json& object : objects) kinds.push_back(at(object, "/kind"));
  std::ranges::sort(kinds);
  return join(kinds, " ");
}

Middleman::Middleman(std::function<WebReply(const WebRequest&, const Forward&)> meddle,
                     const std::string& token) {
  const Access access = adminAccess();
  const Credential credential =
      token.empty() ? access.login.credential : Credential{"Bearer " + token, "", ""};
  const auto onward = std::make_shared<Transport>(access.endpoint);
  server_ = std::make_unique<WebServer>([=, meddle = std::move(meddle)](const WebRequest& request) {
    return meddle(request, [&] {
      HttpRequest copy{request.method, request.target, request.body};
      if (!request.body.empty()) copy.headers = {"Content-Type: " + request.headers.at("content-type")};
      const HttpResponse response = onward->send(copy, credential);
      return WebReply{response.status, response.body};
    });
  });
  dir_.write("kubeconfig", kubeconfigWith("server: '" + server_->url() + "'"));
}

std::string kubeconfigWith(const std::string& cluster, const std::string& user) {
  return "current-context: c\ncontexts: [{name: c, context: {cluster: k, user: u}}]\nclusters: [{name: k, "
         "cluster: {" +
         cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n";
}

std::string tokenFor(const Sandbox& box, const std::string& roles) {
  box.kubectl({"apply", "-f", "-"}, roles);
  box.kubectl({"create", "serviceaccount", "ann"});
  for (const Json& role : documentsOf(roles)) {
    const std::string kind = lowerCase(at(role, "/kind"));
    box.kubectl({"create", kind + "binding", box.name(), "--" + kind, at(role, "/metadata/name"),
                 "--serviceaccount", box.name() + ":ann"});
  }
  return std::string(trim(box.kubectl({"create", "token", "ann"})));
}

std::string sharedEndpoint() {
  return "server: '" + adminAccess().endpoint.server +
         "', certificate-authority: " + Cluster::shared().file("certs/apiserver.crt");
}

std::string loosePods(int count, const std::string& gang) {
  std::string pods;
  for (int i = 0; i < count; ++i) {
    pods += Manifest{.kind = "Pod",
                     .metadata = "labels: {gangline.dev/gang: " + gang + "}",
                     .name = gang + "-" + std::to_string(i)};
  }
  return pods;
}

}  // namespace gangline::test
