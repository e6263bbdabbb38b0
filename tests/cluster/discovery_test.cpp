#include <doctest/doctest.h>

#include "cluster/sandbox.hpp"
#include "kube/client.hpp"
#include "kube/kubeconfig.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

/// A CRD of the group `discovery.example.org` that serves one version.
std::string definitionOf(const std::string& kind, const std::string& served) {
  const std::string plural = lowerCase(kind) + "s";
  Json definition = yaml(
      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: " + plural +
      ".discovery.example.org}, spec: {group: discovery.example.org, scope: Namespaced, names: {kind: " +
      kind + ", plural: " + plural + "}}}");
  for (const std::string version : {"v1", "v2", "v3"}) {
    definition["spec"]["versions"].push_back({{"name", version},
                                              {"served", version == served},
                                              {"storage", version == "v1"},
                                              {"schema", {{"openAPIV3Schema", {{"type", "object"}}}}}});
  }
  return definition.dump();
}

}  // namespace

TEST_CASE("discovery finds a kind that joins a known API group, and forgets a version that is removed" *
          needsKubernetes()) {
  const Sandbox box;
  const Client client(ClientConfig({Cluster::shared().file("kubeconfig"), ""}, {}).access(),
                      std::chrono::seconds(30));
  const auto versionOf = [&](const char* kind) {
    return client.findResource("discovery.example.org", kind).value_or(Resource()).apiVersion;
  };
  box.create(definitionOf("Torch", "v1"));
  REQUIRE(eventually([&] { return versionOf("Torch") == "discovery.example.org/v1"; }));
  box.create(definitionOf("Mpi", "v2"));
  CHECK(eventually([&] { return versionOf("Mpi") == "discovery.example.org/v2"; }));

  const Json torch = {{"apiVersion", "discovery.example.org/v1"},
                      {"kind", "Torch"},
                      {"metadata", {{"name", "t"}, {"namespace", box.name()}}}};
  static_cast<void>(client.create(torch, [](const Json& /*found*/) { return true; }));
  box.kubectl({"apply", "--server-side", "--force-conflicts", "-f", "-"}, definitionOf("Torch", "v3"));
  CHECK(eventually([&] {
    Json found;
    static_cast<void>(errorOf([&] { found = client.get(ObjectId::of(torch)).value_or(Json()); }));
    return at(found, "/apiVersion") == "discovery.example.org/v3";
  }));
  box.kubectl({"delete", "crd", "torchs.discovery.example.org", "mpis.discovery.example.org"});
}

}  // namespace gangline::test
