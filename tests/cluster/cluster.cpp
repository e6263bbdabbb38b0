#include "cluster/cluster.hpp"

#include <iostream>

#include "support/needs.hpp"

namespace gangline::test {

const Cluster& Cluster::shared() {
  static const Cluster cluster;
  return cluster;
}

Cluster::Cluster() {
  outputOf({sourcePath("scripts/local-cluster"), "up", dir_.path()});
  // A failure here shows in the tests, and must not keep the destructor from stopping the cluster.
  run(kubectl({"create", "namespace", "ml"}));
  run(kubectl({"create", "priorityclass", "high", "--value", "100"}));
  if (upstream().empty()) return;
  run(kubectl({"create", "-f", upstream() / "crds/volcano", "-f", upstream() / "crds/kueue"}));
  run(kubectl({"wait", "--for", "condition=Established", "crd", "--all"}));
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
