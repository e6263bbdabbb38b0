#include "cluster/cluster.hpp"

#include <iostream>

#include "manifest/text.hpp"
#include "support/needs.hpp"

namespace gangline::test {

namespace {

std::string standInCrds() {
  return looseCrd("scheduling.volcano.sh", "v1beta1", "PodGroup") +
         looseCrd("scheduling.volcano.sh", "v1beta1", "Queue", "Cluster") +
         looseCrd("kueue.x-k8s.io", "v1beta2", "Workload") +
         looseCrd("kueue.x-k8s.io", "v1beta2", "LocalQueue");
}

}  // namespace

std::string looseCrd(const std::string& group, const std::string& version, const std::string& kind,
                     const std::string& scope) {
  const std::string plural = lowerCase(kind) + (kind.ends_with('s') ? "es" : "s");
  return "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: " +
         plural + "." + group + "}, spec: {group: " + group + ", scope: " + scope +
         ", names: {kind: " + kind + ", plural: " + plural + "}, versions: [{name: " + version +
         ", served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: "
         "{type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}\n";
}

const Cluster& Cluster::shared() {
  static const Cluster cluster;
  return cluster;
}

Cluster::Cluster() {
  outputOf({sourcePath("scripts/local-cluster"), "up", dir_.path(), "2", "50"});
  // A failure here shows in the tests, and must not keep the destructor from stopping the cluster.
  run(kubectl({"create", "namespace", "ml"}));
  run(kubectl({"create", "priorityclass", "high", "--value", "100"}));
  if (upstream().empty()) {
    run(kubectl({"create", "-f", "-"}), standInCrds());
  } else {
    run(kubectl({"create", "-f", upstream() / "crds/volcano", "-f", upstream() / "crds/kueue"}));
  }
  run(kubectl({"create", "-f", "-"}),
      looseCrd("kueue.x-k8s.io", "v1beta2", "WorkloadPriorityClass", "Cluster"));
  run(kubectl({"wait", "--for", "condition=Established", "crd", "--all"}));
  run(kubectl({"create", "-f", "-"}),
      "{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team}}");
}

Cluster::~Cluster() {
  try {
    outputOf({sourcePath("scripts/local-cluster"), "down", dir_.path()});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}

Words Cluster::kubectl(const Words& arguments) const {
  return Words{"kubectl", "--kubeconfig", dir_.path("kubeconfig"), "--cache-dir", dir_.path("cache")} +
         arguments;
}

std::string Cluster::objections(const std::string& manifests) const {
  const Outcome outcome =
      run(kubectl({"create", "--dry-run=server", "--validate=strict", "-f", "-"}), manifests);
  return outcome.status == 0 ? "" : "refused: " + outcome.err;
}

}  // namespace gangline::test
