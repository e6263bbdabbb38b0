// Each way into a cluster, against a real API server.

#include <filesystem>
#include <set>

#include "cluster/sandbox.hpp"
#include "kube/client.hpp"
#include "kube/kubeconfig.hpp"
#include "manifest/base64.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

Client clientFor(const TempDir& dir, const std::string& kubeconfig) {
  return {ClientConfig({dir.write("config", kubeconfig), ""}, {}).access(), std::chrono::seconds(30)};
}

/// Who the API server takes the client for.
std::string userOf(const Client& client) {
  const Json review = {{"apiVersion", "authentication.k8s.io/v1"}, {"kind", "SelfSubjectReview"}};
  return at(client.tryCreate(review), "/status/userInfo/username");
}

/// Writes NAME.crt and NAME.key.
void issueCertificate(const TempDir& dir, const std::string& name) {
  const Cluster& cluster = Cluster::shared();
  outputOf({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
            "-subj", "/CN=" + name, "-CA", cluster.file("clients.crt"), "-CAkey", cluster.file("clients.key"),
            "-keyout", dir.path(name + ".key"), "-out", dir.path(name + ".crt")});
}

std::string accountToken(const Sandbox& box, const std::string& name) {
  box.kubectl({"create", "serviceaccount", name});
  return std::string(trim(box.kubectl({"create", "token", name})));
}

std::string adminToken() { return split(readFile(Cluster::shared().file("tokens.csv")), ',').front(); }

/// A plugin that prints `answer.json`, and logs each call with its arguments and environment.
std::string execUser(const TempDir& dir) {
  const std::string script = dir.write(
      "bin/login",
      "#!/bin/sh\ncd \"${0%/*}/..\"\necho \"$1|$REGION|$KUBERNETES_EXEC_INFO\" >>calls\ncat answer.json\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return "exec: {apiVersion: client.authentication.k8s.io/v1, command: bin/login, args: ['$(a b)'], env: "
         "[{name: REGION, value: north}], "
         "interactiveMode: Never, provideClusterInfo: true}";
}

void setExecAnswer(const TempDir& dir, const Json& status) {
  dir.write(
      "answer.json",
      Json{{"apiVersion", "client.authentication.k8s.io/v1"}, {"kind", "ExecCredential"}, {"status", status}}
          .dump());
}

}  // namespace

TEST_CASE("certificates, tokens and impersonation" * needsKubernetes()) {
  const TempDir dir;
  issueCertificate(dir, "ann");
  dir.write("token", adminToken() + "\n");
  const auto embedded = [&](const std::string& file) { return toBase64(readFile(dir.path(file))); };
  for (const Words& row : std::vector<Words>{
           {"client-certificate: ann.crt, client-key: ./ann.key", "ann"},
           {"client-certificate-data: " + embedded("ann.crt") + ", client-key-data: " + embedded("ann.key"),
            "ann"},
           {"token: '" + adminToken() + "'", "admin"},
           {"tokenFile: token", "admin"},
           {"auth-provider: {name: oidc, config: {id-token: '" + adminToken() + "'}}", "admin"},
           {"tokenFile: token, as: bob, as-groups: [a, b], as-user-extra: {example.org/k: [v]}", "bob"},
       }) {
    CHECK(userOf(clientFor(dir, kubeconfigWith(sharedEndpoint(), row[0]))) == row[1]);
  }
  issueCertificate(dir, "bob");

  // A pair that the server does not know is read again.
  outputOf({"openssl", "req", "-x509", "-key", dir.path("bob.key"), "-subj", "/CN=stranger", "-out",
            dir.path("renewed.crt")});
  const Client renewing = clientFor(
      dir, kubeconfigWith(sharedEndpoint(), "client-certificate: renewed.crt, client-key: bob.key"));
  CHECK(errorOf([&] { userOf(renewing); }) == Has{"does not accept the credentials"});
  dir.write("renewed.crt", readFile(dir.path("bob.crt")));
  CHECK(userOf(renewing) == "bob");
  CHECK(errorOf([&] {
          userOf(clientFor(
              dir, kubeconfigWith(sharedEndpoint(), "client-certificate: ann.crt, client-key: bob.key")));
        }) == Has{"check that it and its key are PEM, and a pair"});
}

TEST_CASE("the server is verified, under its tls-server-name" * needsKubernetes()) {
  const TempDir dir;
  const std::string endpoint = sharedEndpoint();
  const std::string server = endpoint.substr(0, endpoint.find(','));
  const auto outcomeOf = [&](const std::string& cluster) {
    return errorOf([&] { userOf(clientFor(dir, kubeconfigWith(cluster, "token: '" + adminToken() + "'"))); });
  };
  CHECK(outcomeOf(server + ", certificate-authority-data: " +
                  toBase64(readFile(Cluster::shared().file("certs/apiserver.crt")))) == "(no error)");
  CHECK(outcomeOf(endpoint + ", tls-server-name: kubernetes.default.svc") == "(no error)");
  CHECK(outcomeOf(server + ", insecure-skip-tls-verify: true") == "(no error)");
  for (const std::string& cluster :
       {server, endpoint + ", tls-server-name: other.example.org",
        server + ", certificate-authority: " + Cluster::shared().file("clients.crt")}) {
    CHECK(outcomeOf(cluster) == Has{"cannot verify the certificate"});
  }
}

TEST_CASE("proxy-url is used, and its password is never shown" * needsKubernetes()) {
  const TempDir dir;
  const WebServer proxy([](const WebRequest& request) {
    return WebReply{request.headers.at("proxy-authorization") == "Basic " + toBase64("me:right") ? 200 : 407};
  });
  const auto through = [&](const std::string& password) {
    const std::string url = "http://me:" + password + "@" + proxy.url().substr(7);
    return clientFor(
        dir, kubeconfigWith(sharedEndpoint() + ", tls-server-name: kubernetes, proxy-url: '" + url + "'",
                            "token: '" + adminToken() + "'"));
  };
  CHECK(userOf(through("right")) == "admin");
  CHECK(proxy.requests().at(0).target == Has{"127.0.0.1:"});
  const std::string error = errorOf([&] { userOf(through("hunter2")); });
  CHECK(error == Has{"the proxy answered 407"});
  CHECK(error != Has{"hunter2"});
}

TEST_CASE("an exec plugin runs once, and again when its credentials expire or are refused" *
          needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const auto calls = [&] { return split(trim(readFile(dir.path("calls"))), '\n'); };
  const Client client = clientFor(dir, kubeconfigWith(sharedEndpoint(), execUser(dir)));

  issueCertificate(dir, "ann");
  setExecAnswer(dir, {{"clientCertificateData", readFile(dir.path("ann.crt"))},
                      {"clientKeyData", readFile(dir.path("ann.key"))},
                      {"expirationTimestamp", "2020-01-01T00:00:00Z"}});
  CHECK(userOf(client) == "ann");
  const Words call = split(calls().front(), '|');
  CHECK(call[0] == "$(a b)");
  CHECK(call[1] == "north");
  CHECK(at(yaml(call[2]), "/spec/interactive") == "false");
  CHECK(at(yaml(call[2]), "/spec/cluster/server") == client.access().endpoint.server);

  setExecAnswer(dir,
                {{"token", accountToken(box, "bob")}, {"expirationTimestamp", "2999-01-01T00:00:00+01:00"}});
  CHECK(userOf(client) == Has{":bob"});
  const std::size_t soFar = calls().size();
  setExecAnswer(dir, {{"token", adminToken()}});
  CHECK(userOf(client) == Has{":bob"});
  CHECK(calls().size() == soFar);

  box.kubectl({"delete", "serviceaccount", "bob"});
  CHECK(eventually([&] { return userOf(client) == "admin"; }));
  CHECK(calls().size() == soFar + 1);
}

TEST_CASE("an exec plugin that fails is named, and its output is not shown" * needsKubernetes()) {
  const TempDir dir;
  const auto errorWith = [&](const std::string& user) {
    return errorOf([&] { userOf(clientFor(dir, kubeconfigWith(sharedEndpoint(), user))); });
  };
  const std::string head = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, ";
  CHECK(errorWith(head + "command: no-such-login, installHint: 'Get it from us.'}") ==
        Has{"cannot be run (No such file or directory); Get it from us."});
  CHECK(errorWith(head + "command: 'false'}") == Has{"exited with 1; log in"});
  CHECK(errorWith(head + "command: 'true', interactiveMode: Always}") == Has{"needs a terminal"});
  CHECK(errorWith(head + "command: 'yes'}") == Has{"printed more than 1 MiB"});
  const std::string garbled = errorWith(head + "command: echo, args: ['{\"token\": hunter2']}");
  CHECK(garbled == Has{"printed no valid ExecCredential"});
  CHECK(garbled != Has{"hunter2"});
}

TEST_CASE("in a pod, the service account is used as its token rotates" * needsKubernetes()) {
  const Sandbox box;
  const TempDir account;
  account.write("ca.crt", readFile(Cluster::shared().file("certs/apiserver.crt")));
  account.write("namespace", box.name());
  account.write("token", accountToken(box, "first"));
  const std::string server =
      ClientConfig({Cluster::shared().file("kubeconfig"), ""}, {}).access().endpoint.server;
  const ProcessEnvironment pod{.kubeconfigs = {account.path("none")},
                               .serviceHost = "127.0.0.1",
                               .servicePort = split(server, ':').back(),
                               .serviceAccount = account.path()};
  const Client client(ClientConfig({}, pod).access(), std::chrono::seconds(30));
  CHECK(ClientConfig({}, pod).namespaceName() == box.name());
  CHECK(userOf(client) == Has{":first"});
  account.write("token", accountToken(box, "second"));
  CHECK(userOf(client) == Has{":second"});
}

TEST_CASE("a kubeconfig may come through a pipe" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  Json kubeconfig = Json::parse(box.kubectl({"config", "view", "--flatten", "-o", "json"}));
  kubeconfig["contexts"][0]["context"]["namespace"] = box.name();
  const std::string job = dir.write("job.yaml", box.placed(Manifest{}));
  for (const Words& arguments :
       {Words{"fit", "-f", job} + under("volcano"), Words{"submit", "-f", job} + under("volcano"),
        Words{"status", "w"}, Words{"delete", "w"}}) {
    const Outcome outcome = run(Words{"sh", "-c", R"(cat | "$@")", "sh"} +
                                    ganglineCommand(arguments + Words{"--kubeconfig", "/dev/stdin"}),
                                kubeconfig.dump());
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
  }
}

TEST_CASE("a list of more than a page is whole" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  std::string maps;
  for (int i = 0; i < 520; ++i) {
    maps += "---\n{apiVersion: v1, kind: ConfigMap, metadata: {labels: {a: b}, name: c" + std::to_string(i) +
            "}}\n";
  }
  box.create(maps);
  const Client client = clientFor(dir, kubeconfigWith(sharedEndpoint(), "token: '" + adminToken() + "'"));
  std::set<std::string> names;
  client.list({"", "ConfigMap", box.name(), "a in (b, c)"},
              [&](const Json& object) { names.insert(ObjectId::of(object).display()); });
  CHECK(names.size() == 520);
  CHECK(names.contains("ConfigMap/c519"));
}

}  // namespace gangline::test
