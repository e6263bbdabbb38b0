// The webhook as a server, and its chart.

#include <arpa/inet.h>
#include <csignal>
#include <deque>
#include <filesystem>
#include <future>
#include <poll.h>
#include <set>
#include <unistd.h>

#include "cluster/webhook.hpp"
#include "kinds/kinds.hpp"
#include "manifest/text.hpp"
#include "system/clock.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

/// A client that connects, and says nothing.
class SilentClient {
 public:
  explicit SilentClient(const Replica& replica) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const auto port = static_cast<std::uint16_t>(std::stoi(split(replica.address(), ':').back()));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }
  SilentClient(const SilentClient&) = delete;
  SilentClient& operator=(const SilentClient&) = delete;
  ~SilentClient() { close(socket_); }

  [[nodiscard]] bool isShutOut() const {
    pollfd wanted{socket_, POLLIN, 0};
    return poll(&wanted, 1, 0) == 1;
  }

 private:
  int socket_;
};

/// A certificate that signs itself, as NAME.crt and NAME.key.
Credential selfSigned(const TempDir& dir, const std::string& name) {
  outputOf({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
            "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
            dir.path(name + ".key"), "-out", dir.path(name + ".crt")});
  return {"", readFile(dir.path(name + ".crt")), readFile(dir.path(name + ".key"))};
}

Json podIn(const Sandbox& box) { return yaml(box.placed(Manifest{"Pod"})); }

}  // namespace

TEST_CASE("serve: bad requests get an error, and the next is served" * needsWebhook()) {
  const Installation installation;
  const Replica replica(installation);
  const std::string head = R"({"apiVersion": "admission.k8s.io/v1", "request": )";
  struct Case {
    HttpRequest request;
    int status;
    std::string text;
  };
  for (const auto& [request, status, text] : std::vector<Case>{
           {{"GET", "/healthz"}, 200, "ok"},
           {{"GET", "/readyz"}, 200, "ok"},
           {{"GET", "/mutate"}, 405, "use POST"},
           {{"GET", "/other"}, 404, "/mutate"},
           {{"POST", "/mutate", "{"}, 400, "not valid JSON"},
           {{"POST", "/mutate", "[]"}, 400, "must be a mapping"},
           {{"POST", "/mutate", std::string(100'000, '[')}, 400, "nested more than 200 levels"},
           {{"POST", "/mutate", R"({"apiVersion": "admission.k8s.io/v1beta1"})"},
            400,
            "must be admission.k8s.io/v1"},
           {{"POST", "/mutate", head + "{}}"}, 400, "request.uid"},
           {{"POST", "/mutate", head + R"({"uid": "1", "operation": "CREATE", "namespace": "../x"}})"},
            400,
            "not a valid name"},
           {{"POST", "/mutate", head + R"({"uid": "1", "operation": "DELETE"}})"}, 200, R"("allowed":true)"},
           {{"POST",
             "/mutate",
             head + R"({"uid": "1", "operation": "DELETE"}})" + std::string(6U << 20U, ' '),
             {"Expect:"}},
            200,
            R"("allowed":true)"},
           {{"POST", "/mutate", "{}", {"Content-Length: 8000000"}}, 413, "body limit"},
           {{"GET", "/healthz", "", {"X-Long: " + std::string(10'000, 'x')}}, 400, "header limit"},
       }) {
    const HttpResponse response = replica.send(request);
    CHECK_MESSAGE(response.status == status, text);
    CHECK(response.body == Has{text});
  }
  CHECK(replica.metric(R"(reviews_total{result="invalid"})") == 6);
  CHECK(replica.metric(R"(review_seconds_bucket{le="+Inf"})") == 8);
  for (const auto& line : split(trim(replica.process.errorsSoFar()), '\n')) {
    CHECK(parseTimestamp(at(Json::parse(line), "/time")).has_value());
  }
}

TEST_CASE("serve: silent clients keep nobody out, and are shown the door" * needsWebhook()) {
  const Installation installation;
  const Replica replica(installation);
  std::deque<SilentClient> clients;
  for (int i = 0; i < 600; ++i) clients.emplace_back(replica);
  CHECK(replica.send({"GET", "/healthz"}).status == 200);
  CHECK(eventually([&] { return std::ranges::count_if(clients, &SilentClient::isShutOut) >= 600 - 512; }));
  CHECK_FALSE(clients.back().isShutOut());
  CHECK(eventually([&] { return clients.back().isShutOut(); }));
}

TEST_CASE("serve: certificates are reloaded, and a client's can be required" * needsWebhook()) {
  const TempDir dir;
  const Installation installation;
  const Credential server = selfSigned(dir, "apiserver");
  const Credential neighbour = selfSigned(dir, "neighbour");
  const Credential stranger = selfSigned(dir, "stranger");
  const Replica replica(installation,
                        {"--client-ca", dir.write("ca.crt", server.certificate + neighbour.certificate),
                         "--client-name", "apiserver"});
  const auto statusFor = [&](const Credential& credential, const std::string& authority, const char* target) {
    return Transport({replica.url(), authority, "", ""})
        .send({target == std::string("/mutate") ? "POST" : "GET", target, ""}, credential)
        .status;
  };
  const std::string first = readFile(installation.file("ca.crt"));
  CHECK(statusFor(server, first, "/mutate") == 400);
  CHECK(statusFor(neighbour, first, "/mutate") == 403);
  CHECK(statusFor(stranger, first, "/mutate") == 0);
  CHECK(statusFor({}, first, "/mutate") == 403);
  CHECK(statusFor({}, first, "/readyz") == 200);

  const Credential renewed = selfSigned(dir, "renewed");
  const auto renew = [&](const std::string& ending) {
    std::filesystem::copy_file(dir.path("renewed" + ending), installation.file("tls" + ending),
                               std::filesystem::copy_options::overwrite_existing);
  };
  renew(".crt");
  CHECK(eventually([&] {
    CHECK(statusFor({}, first, "/readyz") == 200);
    return replica.process.errorsSoFar() == Has{"the earlier certificates stay in use"};
  }));
  renew(".key");
  CHECK(eventually([&] { return statusFor({}, renewed.certificate, "/readyz") == 200; }));
}

TEST_CASE("serve: a slow cluster call gets its answer in time, and stalls no other" * needsWebhook()) {
  const Installation installation;
  const Sandbox slow;
  const Sandbox quick;
  for (const Sandbox* box : {&slow, &quick}) {
    box->kubectl({"label", "namespace", box->name(), "gangline.dev/enabled=true"});
  }
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::atomic<int> held = 0;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.target == Has{"watch=true"}) return statusReply(500, "no watches here");
    if (request.target.ends_with("/namespaces/" + slow.name())) {
      ++held;
      released.wait_for(1min);
    }
    return forward();
  });
  Replica replica(installation, middleman.flags() + Words{"--drain=1s"});
  const Replica lenient(installation, middleman.flags() + Words{"--fail-open"});

  const Json late = replica.review(podIn(slow), "1s");
  CHECK(at(late, "/status/code") + " " + at(late, "/status/message") ==
        "503 the cluster has not answered within 500ms");
  const Json waved = lenient.review(podIn(slow), "1s");
  CHECK(at(waved, "/allowed") + " " + at(waved, "/warnings/0") ==
        Has{"true gangline: not a gang: the cluster has not answered"});
  CHECK(replica.metric(R"(reviews_total{result="timed_out"})") == 1);

  constexpr int many = 30;
  held = 0;
  std::vector<std::future<Json>> waiting;
  waiting.reserve(many);
  for (int i = 0; i < many; ++i) {
    waiting.push_back(std::async(std::launch::async, [&] { return replica.review(podIn(slow), "30s"); }));
  }
  CHECK(eventually([&] { return held == many; }));
  CHECK(at(patched(podIn(quick), replica.review(podIn(quick))), "/spec/schedulerName") == "volcano");

  // Those under way outlast the drain.
  replica.process.signal(SIGTERM);
  CHECK(eventually([&] { return replica.send({"GET", "/readyz"}).status == 503; }));
  CHECK(eventually([&] { return replica.send({"GET", "/healthz"}).status == 0; }));
  release.set_value();
  for (auto& answer : waiting) CHECK(at(answer.get(), "/allowed") == "true");
  CHECK(replica.process.wait().status == 0);
  for (const Sandbox* box : {&slow, &quick}) {
    box->kubectl({"delete", "namespace", box->name(), "--wait=false"});
  }
}

TEST_CASE("serve: large objects are looked up one at a time, and keep no small one waiting" *
          needsWebhook()) {
  const Installation installation;
  const Sandbox box;
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::atomic<int> held = 0;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.target == Has{"watch=true"}) return statusReply(500, "no watches here");
    if (request.target.ends_with("/namespaces/" + box.name()) && held++ == 0) released.wait_for(1min);
    return forward();
  });
  const Replica replica(installation, middleman.flags());
  Json large = podIn(box);
  large["spec"]["containers"][0]["args"] = {std::string(200'000, 'x')};

  auto first = std::async(std::launch::async, [&] { return replica.review(large, "30s"); });
  REQUIRE(eventually([&] { return held == 1; }));
  CHECK(at(replica.review(large, "2s"), "/status/message") == Has{"has not answered within 1s"});
  CHECK(held == 1);
  CHECK(at(replica.review(podIn(box)), "/allowed") == "true");
  release.set_value();
  CHECK(at(first.get(), "/allowed") == "true");
  box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
}

TEST_CASE("serve: what keeps it from starting" * needsWebhook()) {
  const Installation installation;
  const Replica replica(installation);
  for (const auto& [flags, message] : std::vector<std::pair<Words, std::string>>{
           {{"--listen", "8443"}, "write an IP address and a port"},
           {{"--listen", replica.address()}, "Address already in use"},
           {{"--tls-cert", "missing.crt"}, "missing.crt: cannot be read"},
           {{"--tls-key", installation.file("tls.crt")}, "is not the certificate's key"},
           {{"--tenant-annotations", "queu"}, R"(did you mean "queue"?)"},
           {{"--tenant-schedulers", "volcan"}, R"(did you mean "volcano"?)"},
           {{"--client-name", "x"}, "--client-name requires --client-ca"},
       }) {
    const Outcome outcome = run(installation.command(flags));
    CHECK(outcome.err == Has{message});
    CHECK(outcome.status == 2);
  }
}

TEST_CASE("the chart installs under the strictest pod security, and keeps its certificate" * needsWebhook()) {
  const Sandbox box;
  box.kubectl({"label", "namespace", box.name(), "pod-security.kubernetes.io/enforce=restricted"});
  const TempDir home;
  for (const char* helm : {"helm3", "helm4"}) {
    CAPTURE(helm);
    const auto helmWith = [&](const Words& arguments) {
      outputOf(Words{"env", "HOME=" + home.path(), helm, "--kubeconfig", Cluster::shared().file("kubeconfig"),
                     "-n", box.name()} +
               arguments);
    };
    const Words release = {"zz", sourcePath("templates/chart"), "--set",
                           "image.repository=x,config.scheduler=kueue"};
    helmWith(Words{"install"} + release);
    awaitPods(box, 2);
    const auto bundle = [&] {
      return box.kubectl({"get", "mutatingwebhookconfiguration", "gangline-zz", "-o",
                          "jsonpath={.webhooks[0].clientConfig.caBundle}"});
    };
    const std::string first = bundle();
    helmWith(Words{"upgrade"} + release + Words{"--set", "webhook.timeoutSeconds=5"});
    CHECK(bundle() == first);
    CHECK(kindsOf(box.list("pdb,networkpolicies,services")) == "NetworkPolicy PodDisruptionBudget Service");

    const auto may = [&](const Words& what) {
      return run(Cluster::shared().kubectl(
                     Words{"auth", "can-i", "--as", "system:serviceaccount:" + box.name() + ":gangline-zz"} +
                     what))
                 .status == 0;
    };
    CHECK(may({"create", "workloads.kueue.x-k8s.io"}));
    CHECK(may({"delete", "pods"}));
    for (const Words& what : {Words{"create", "pods"},
                              {"get", "secrets"},
                              {"list", "configmaps"},
                              {"patch", "jobs"},
                              {"create", volcanoGroups}}) {
      CHECK_MESSAGE(!may(what), join(what));
    }
    helmWith({"uninstall", "zz", "--no-hooks"});  // With no kubelet, its Job would never end.
    awaitPods(box, 0);
  }
}

TEST_CASE("the chart covers every kind that gangline reads" * needsWebhook()) {
  const Rendered chart{"", "",
                       chartObjects({"config.scheduler=volcano", "tls.certManager.enabled=true",
                                     "tls.certManager.issuerRef.name=ours"})};
  std::set<std::string> covered = {"gangline.dev/applications",
                                   "apps/replicasets"};  // Never stored; never a user's.
  for (const Json& rule : chart["MutatingWebhookConfiguration"]["webhooks"][0]["rules"]) {
    for (const Json& resource : rule["resources"]) {
      covered.insert(at(rule, "/apiGroups/0") + "/" + at(resource, ""));
    }
  }
  const Kinds kinds;
  for (const Kind& kind : kinds.all()) {
    CHECK_MESSAGE(covered.contains(kind.apiGroup + "/" + lowerCase(kind.name) + "s"), kind.name);
  }

  CHECK_FALSE(chart.kinds() == Has{"Secret"});
  CHECK(at(chart["Certificate"], "/spec/dnsNames/0") == "gangline.gangline-system.svc");
  CHECK(at(chart["MutatingWebhookConfiguration"], annotationAt("cert-manager.io/inject-ca-from")) ==
        "gangline-system/gangline");
  CHECK_THROWS_WITH(chartObjects({}), doctest::Contains("choose a scheduler"));
  CHECK_THROWS_WITH(chartObjects({"config.scheduler=volcano", "webhook.failurePolicy=Maybe"}),
                    doctest::Contains("failurePolicy"));
}

}  // namespace gangline::test
