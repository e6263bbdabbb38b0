#include "cluster/cluster.hpp"

#include <iostream>

#include "manifest/text.hpp"
#include "support/needs.hpp"
#include "support/shapes.hpp"

namespace gangline::test {

namespace {

/// For each, the real one is installed first where that is at hand.
std::string standInCrds() {
  std::string crds = looseCrd("kueue.x-k8s.io", "v1beta2", "Workload") +
                     looseCrd("kueue.x-k8s.io", "v1beta2", "LocalQueue") +
                     looseCrd("kueue.x-k8s.io", "v1beta2", "WorkloadPriorityClass", "Cluster") +
                     looseCrd("scheduling.x-k8s.io", "v1alpha1", "PodGroup") +
                     looseCrd("scheduling.sigs.k8s.io", "v1alpha1", "PodGroup") +
                     looseCrd("scheduling.run.ai", "v2alpha2", "PodGroup") +
                     looseCrd("scheduling.run.ai", "v2", "Queue", "Cluster");
  for (const auto& [group, version] :
       {std::pair{"scheduling.volcano.sh", "v1beta1"}, {"scheduling.incubator.k8s.io", "v1alpha1"}}) {
    crds += looseCrd(group, version, "PodGroup") + looseCrd(group, version, "Queue", "Cluster");
  }
  for (const char* kind : {"ClusterQueue", "ResourceFlavor", "Topology"})
    crds += looseCrd("kueue.x-k8s.io", "v1beta2", kind, "Cluster");
  crds += looseCrd("topology.volcano.sh", "v1alpha1", "HyperNode", "Cluster") +
          looseCrd("scheduling.sigs.k8s.io", "v1alpha1", "ElasticQuota") +
          looseCrd("kubernetes.dask.org", "v1", "DaskWorkerGroup") +
          looseCrd("trainer.kubeflow.org", "v1alpha1", "ClusterTrainingRuntime", "Cluster");
  for (const auto& name : exampleNames()) {
    for (const Json& object : objectsOf(example(name))) {
      const Words api = split(at(object, "/apiVersion"), '/');
      if (api.front() == Has{"."} && api.front() != "gangline.dev")
        crds += looseCrd(api.at(0), api.at(1), at(object, "/kind"));
    }
  }
  return crds;
}

/// kube-batch's own is in a form that Kubernetes no longer takes, so its schema is put in a newer one.
std::string kubeBatchCrd() {
  Json crd = yaml(looseCrd("scheduling.incubator.k8s.io", "v1alpha1", "PodGroup"));
  crd["spec"]["versions"][0]["schema"] =
      yaml(readFile(upstream() / "crds/kube-batch/scheduling_v1alpha1_podgroup.yaml"))["spec"]["validation"];
  return crd.dump();
}

}  // namespace

std::string looseCrd(const std::string& group, const std::string& version, const std::string& kind,
                     const std::string& scope) {
  const std::string plural =
      kind == "Topology" ? "topologies" : lowerCase(kind) + (kind.ends_with('s') ? "es" : "s");
  return "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: " +
         plural + "." + group +
         ", annotations: {api-approved.kubernetes.io: unapproved}}, spec: {group: " + group +
         ", scope: " + scope + ", names: {kind: " + kind + ", plural: " + plural +
         "}, versions: [{name: " + version +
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
  if (!upstream().empty()) {
    for (const char* folder : {"crds/coscheduling", "crds/kai", "crds/kueue", "crds/volcano", "workload-crds",
                               "more-kinds/crds"}) {
      run(kubectl({"create", "--validate=false", "-f", upstream() / folder}));
    }
    run(kubectl({"create", "-f", "-"}), kubeBatchCrd());
  }
  run(kubectl({"create", "--validate=false", "-f", "-"}), standInCrds());
  run(kubectl({"wait", "--for", "condition=Established", "crd", "--all"}));
  for (const std::string version : {"volcano.sh/v1beta1", "incubator.k8s.io/v1alpha1", "run.ai/v2"}) {
    run(kubectl({"create", "-f", "-"}),
        "---\n{apiVersion: scheduling." + version + ", kind: Queue, metadata: {name: team}}");
  }
  run(kubectl({"create", "-f", "-"}),
      "---\n{apiVersion: scheduling.sigs.k8s.io/v1alpha1, kind: ElasticQuota, metadata: {name: team, "
      "namespace: ml}}");
}

Cluster::~Cluster() {
  try {
    outputOf({sourcePath("scripts/local-cluster"), "down", dir_.path()});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}

void Cluster::restartApiServer() const {
  outputOf({sourcePath("scripts/local-cluster"), "restart", dir_.path()});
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
