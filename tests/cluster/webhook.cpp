#include "cluster/webhook.hpp"

#include <algorithm>
#include <atomic>

#include "manifest/base64.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

constexpr const char* home = "gangline-system";

std::string admin(const Words& arguments, const std::string& input = "") {
  return outputOf(Cluster::shared().kubectl(arguments), input);
}

}  // namespace

std::vector<Json> chartObjects(const Words& values, const Words& flags) {
  Words command = {
      "helm4",          "template", "gangline", sourcePath("templates/chart"),          "-n", home,
      "--kube-version", "1.34.0",   "--set",    "image.repository=example.org/gangline"};
  for (const auto& value : values) command = command + Words{"--set", value};
  return documentsOf(outputOf(command + flags));
}

Installation::Installation(const Words& values) {
  rendered_.objects = chartObjects(Words{"config.scheduler=volcano", "config.queue=team",
                                         "tenants.schedulers={" + join(installableSchedulers(), ",") + "}",
                                         "webhook.url=https://127.0.0.1:1/mutate"} +
                                   values);
  std::string rights = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: gangline-system}}\n";
  for (const char* kind : {"ServiceAccount", "ClusterRole", "ClusterRoleBinding"}) {
    rights += "---\n" + object(kind).dump() + "\n";
  }
  admin({"apply", "-f", "-"}, rights);
  const std::string token(trim(admin({"create", "token", "gangline", "-n", home})));
  dir_.write("kubeconfig", kubeconfigWith(sharedEndpoint(), "token: " + token));
  for (const auto& entry : object("ConfigMap").at("data").items()) dir_.write(entry.key(), entry.value());
  for (const auto& entry : object("Secret").at("data").items()) {
    dir_.write(entry.key(), fromBase64(entry.value()).value_or(""));
  }
}

Words Installation::command(const Words& flags) const {
  Words arguments = object("Deployment").at("/spec/template/spec/containers/0/args"_json_pointer);
  for (auto& word : arguments) {
    if (const auto path = word.find("=/etc/"); path != npos) {
      word = word.substr(0, path + 1) + file(word.substr(word.rfind('/') + 1));
    }
  }
  return ganglineCommand(
      arguments + Words{"--listen=127.0.0.1:0", "--kubeconfig", file("kubeconfig"), "--drain=0"} + flags);
}

Replica::Replica(const Installation& installation, const Words& flags)
    : process(installation.command(flags)) {
  const auto has = [&](const char* text) { return process.errorsSoFar() == Has{text}; };
  REQUIRE(eventually([&] { return has(R"("ready")") || has("error: "); }));
  for (const auto& line : split(process.errorsSoFar(), '\n')) {
    if (line == Has{R"("listening")"}) url_ = "https://" + at(Json::parse(line), "/address");
  }
  REQUIRE_MESSAGE(!url_.empty(), process.errorsSoFar());
  transport_ = std::make_unique<Transport>(Endpoint{url_, readFile(installation.file("ca.crt")), "", ""});
}

HttpResponse Replica::send(const HttpRequest& request, const Credential& credential) const {
  return transport_->send(request, credential);
}

Json Replica::review(const Json& object, const std::string& timeout) const {
  const HttpResponse response = send({"POST", "/mutate?timeout=" + timeout, reviewOf(object)});
  if (response.status != 200) throw std::runtime_error(response.faultText + response.body);
  return Json::parse(response.body).at("response");
}

double Replica::metric(const std::string& name) const {
  for (const auto& line : split(send({"GET", "/metrics"}).body, '\n')) {
    if (line.starts_with("gangline_" + name + " ")) return std::stod(line.substr(line.rfind(' ')));
  }
  throw std::runtime_error("no metric " + name);
}

Webhook::Webhook(const Words& values, const Words& flags)
    : installation(values), replica(std::make_unique<Replica>(installation, flags)), flags_(flags) {
  Json configuration = installation.object("MutatingWebhookConfiguration");
  for (Json& webhook : configuration["webhooks"]) webhook["clientConfig"]["url"] = replica->url() + "/mutate";
  admin({"apply", "-f", "-"}, configuration.dump());
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  REQUIRE(eventually([&] {
    tryCreate(box, Manifest{"Pod"}, {"--dry-run=server"});
    return replica->metric("review_seconds_count") > 0;
  }));
}

Webhook::~Webhook() {
  try {
    // The next webhook would take over what is left.
    admin({"delete", "mutatingwebhookconfiguration", "gangline"});
    admin({"delete", "namespace", box.name(), "--wait=false"});
  } catch (const std::exception& error) {
    FAIL_CHECK(error.what());
  }
}

void Webhook::restart() {
  const std::string address = replica->address();
  replica.reset();
  replica = std::make_unique<Replica>(installation, flags_ + Words{"--listen", address});
}

void Webhook::annotate(const std::string& annotation) const {
  box.kubectl({"annotate", "--overwrite", "namespace", box.name(), "gangline.dev/" + annotation});
}

std::string reviewOf(const Json& object) {
  static std::atomic<int> count = 0;
  return Json{{"apiVersion", "admission.k8s.io/v1"},
              {"kind", "AdmissionReview"},
              {"request",
               {{"uid", "request-" + std::to_string(++count)},
                {"operation", "CREATE"},
                {"namespace", ObjectId::of(object).namespaceName},
                {"object", object}}}}
      .dump();
}

Json patched(const Json& object, const Json& response) {
  if (!response.contains("patch")) return object;
  return object.patch(Json::parse(fromBase64(response.at("patch")).value_or("")));
}

Json awaitPods(const Sandbox& box, std::size_t count) {
  Json pods;
  eventually([&] {
    pods = box.list("pods");
    std::erase_if(pods.get_ref<Json::array_t&>(),
                  [](const Json& pod) { return pod["metadata"].contains("deletionTimestamp"); });
    const auto isGated = [](const Json& pod) { return at(pod, "/spec/schedulingGates") == Has{"gangline"}; };
    return pods.size() == count && std::ranges::none_of(pods, isGated);
  });
  REQUIRE_MESSAGE(pods.size() == count, box.kubectl({"get", "events"}));
  return pods;
}

std::string groupsIn(const Sandbox& box) {
  Words groups;
  for (const Json& group : box.list(volcanoGroups)) {
    std::string& text = groups.emplace_back(at(group, "/spec/minMember") + ":");
    for (const Json& amount : group["spec"].value("minResources", Json::object())) {
      text.append(" ").append(amount);
    }
  }
  std::ranges::sort(groups);
  return join(groups, "; ");
}

std::string settledGroups(const Sandbox& box, const std::string& expected) {
  std::string groups;
  eventually([&] { return (groups = groupsIn(box)) == expected; });
  return groups;
}

std::string awaitEvent(const Sandbox& box, const std::string& reason) {
  std::string messages;
  eventually([&] {
    messages = box.kubectl({"get", "events", "--field-selector", "reason=" + reason, "-o",
                            R"(jsonpath={range .items[*]}{.involvedObject.kind}: {.message}{"\n"}{end})"});
    return !messages.empty();
  });
  return messages;
}

Outcome tryCreate(const Sandbox& box, const std::string& manifests, const Words& flags) {
  return run(Cluster::shared().kubectl(Words{"create", "-n", box.name(), "-o", "json", "-f", "-"} + flags),
             box.placed(manifests));
}

Json ownedBy(Json object, const Json& owner) {
  Json reference = referenceTo(owner);
  reference["controller"] = true;
  object["metadata"]["ownerReferences"] = Json::array({reference});
  return object;
}

Json store(const Sandbox& box, const Json& object) {
  Json placed = object;
  placed["metadata"]["namespace"] = box.name();
  const Outcome outcome = tryCreate(box, placed.dump());
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return Json::parse(outcome.out);
}

}  // namespace gangline::test
