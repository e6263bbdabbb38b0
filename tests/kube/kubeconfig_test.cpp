#include "kube/kubeconfig.hpp"

#include "cluster/sandbox.hpp"
#include "kube/proxy.hpp"
#include "manifest/base64.hpp"

namespace gangline::test {

TEST_CASE("a list of kubeconfigs is merged as kubectl merges it" * needsKubernetes()) {
  const TempDir dir;
  dir.write("one/ca.pem", "first authority");
  dir.write("two/ca.pem", "second authority");
  const std::string one = dir.write("one/config", R"(
contexts: [{name: a, context: {cluster: shared, user: ann, namespace: ml}}]
clusters: [{name: shared, cluster: {server: "https://one.example.org:6443/k8s/c-1", certificate-authority: ca.pem}}]
users: [{name: bob, user: {token: from-one}}]
)");
  const std::string two = dir.write("two/config", R"(
current-context: a
contexts: [{name: a, context: {cluster: own, user: bob}}, {name: b, context: {cluster: own, user: bob}}]
clusters:
- {name: shared, cluster: {server: "https://two.example.org", tls-server-name: other}}
- {name: own, cluster: {server: "https://[2001:db8::1]:443", certificate-authority: ../two/ca.pem, tls-server-name: own}}
users: [{name: ann, user: {token: from-two}}, {name: bob, user: {token: loses}}]
)");
  const std::string three = dir.write("three", "current-context: b");
  const std::string empty = dir.write("empty", "");
  for (const Words& files :
       {Words{one, two}, Words{two, one}, Words{dir.path("absent"), empty, three, one, two}}) {
    for (const std::string context : {"", "a", "b"}) {
      std::string list;
      for (const auto& file : files) list += file + ":";
      CAPTURE(list);
      CAPTURE(context);
      const Json truth = Json::parse(outputOf({"env", "KUBECONFIG=" + list, "kubectl", "config", "view",
                                               "--minify", "--flatten", "-o", "json", "--context", context}));
      const ClientConfig config({"", context}, {{files.begin(), files.end()}});
      const Access access = config.access();
      const Json& cluster = truth["clusters"][0]["cluster"];
      CHECK(access.endpoint.server == at(cluster, "/server"));
      CHECK(access.endpoint.tlsServerName == cluster.value("tls-server-name", ""));
      CHECK(toBase64(access.endpoint.certificateAuthority) ==
            cluster.value("certificate-authority-data", ""));
      CHECK(access.login.credential.authorization == "Bearer " + at(truth, "/users/0/user/token"));
      CHECK(config.namespaceName() == truth["contexts"][0]["context"].value("namespace", "default"));
    }
  }
}

TEST_CASE("a faulty kubeconfig is explained without a word of its secrets") {
  const TempDir dir;
  const std::string server = "server: 'https://example.org'";
  for (const Words& row : std::vector<Words>{
           {"", "no cluster is configured"},
           {"contexts: [{name: prod}]", "no current context"},
           {"current-context: prd\ncontexts: [{name: prod}]", "did you mean \"prod\"?"},
           {"users: [{name: u, user: {token: *hunter2}}]", "is not one valid YAML document"},
           {"hunter2", "must be a mapping"},
           {kubeconfigWith(server, "token: [hunter2]"), "token: must be a string"},
           {kubeconfigWith(server, R"(token: "hunter2\nX-Evil: 1")"), "control character"},
           {kubeconfigWith(server, "client-key-data: hunter2"), "is not base64"},
           {kubeconfigWith(server, "client-key: hunter2"), "cannot be read"},
           {kubeconfigWith(server, "client-certificate-data: YQ=="), "client-key: is required"},
           {kubeconfigWith(server, "exec: hunter2"), "must be a mapping"},
           {kubeconfigWith(server, "exec: {apiVersion: client.authentication.k8s.io/v1alpha1}"),
            "newer tool"},
           {kubeconfigWith(server, "auth-provider: {name: gcp, config: {access-token: hunter2}}"),
            "exec plugin"},
           {kubeconfigWith("server: 'file://me:hunter2@/etc/passwd'"), "server: must be a URL"},
           {kubeconfigWith(server + ", proxy-url: 'me:hunter2@ x'"), "proxy-url: must be a URL"},
           {kubeconfigWith(server + ", insecure-skip-tls-verify: true, certificate-authority-data: YQ=="),
            "contradicts"},
       }) {
    const std::string error = errorOf([&] {
      const ClientConfig config({dir.write("config", row[0]), ""}, {});
      return std::pair(config.access(), config.namespaceName());
    });
    CHECK(error == Has{row[1]});
    CHECK(error != Has{"hunter2"});
  }
}

TEST_CASE("credentials stay off plain HTTP and out of the server's name, and loopback takes no proxy") {
  const TempDir dir;
  const auto accessTo = [&](const std::string& server) {
    return ClientConfig({dir.write("config", kubeconfigWith("server: '" + server + "'", "token: t")), ""},
                        {.kubeconfigs = {}, .httpsProxy = "proxy.example.org"})
        .access();
  };
  CHECK(accessTo("http://example.org").login.credential.authorization == "");
  CHECK(accessTo("https://me:hunter2@example.org/").endpoint.server == "https://example.org");
  CHECK(accessTo("https://127.example.org").endpoint.proxy == "http://proxy.example.org:80");
  CHECK(accessTo("https://127.0.0.1:6443").endpoint.proxy == "");
}

TEST_CASE("NO_PROXY and proxy URLs mean what they mean to Go") {
  // The rules are those documented for golang.org/x/net/http/httpproxy.
  const std::string list =
      "foo.com, .y.com,*.eks.example.org, 10.1.0.0/17,1.2.3.4:6443 ,bar.com:80,2001:db8::/32,,";
  const auto bypasses = [](const std::string& host, const std::string& noProxy) {
    return bypassesProxy(Url::parse("https://" + host).value_or(Url()), noProxy);
  };
  for (const char* host : {"FOO.com", "a.foo.com:1", "x.y.com", "a.eks.example.org", "10.1.127.9",
                           "1.2.3.4:6443", "bar.com:80", "[2001:db8::7]", "localhost", "[::1]:1"}) {
    CHECK_MESSAGE(bypasses(host, list), std::string(host));
  }
  for (const char* host :
       {"afoo.com", "y.com", "eks.example.org", "10.1.128.0", "1.2.3.4", "bar.com", "[2001:db9::7]"}) {
    CHECK_MESSAGE(!bypasses(host, list), std::string(host));
    CHECK(bypasses(host, "*"));
  }
  CHECK(proxyForCurl("socks5://me:p%40ss@jump:1080/") == "socks5h://me:p%40ss@jump:1080");
  CHECK(proxyForCurl("https://proxy") == "https://proxy:443");
  CHECK(!proxyForCurl("ftp://proxy"));
}

TEST_CASE("base64 gives the vectors of RFC 4648") {
  for (const Words& row : std::vector<Words>{{"", ""},
                                             {"f", "Zg=="},
                                             {"fo", "Zm8="},
                                             {"foo", "Zm9v"},
                                             {"foob", "Zm9vYg=="},
                                             {"fooba", "Zm9vYmE="},
                                             {"\xff\xfe", "//4="}}) {
    CHECK(toBase64(row[0]) == row[1]);
    CHECK(fromBase64(row[1] + "\r\n") == row[0]);
  }
  for (const char* text : {"Zg", "Zg=", "Z===", "Zg==Zg==", "Zm9*", "\xff\xff\xff\xff"}) {
    CHECK(!fromBase64(text));
  }
}

}  // namespace gangline::test
