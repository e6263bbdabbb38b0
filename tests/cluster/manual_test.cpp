#include "support/manual.hpp"

#include "cluster/own_cluster.hpp"
#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"

namespace gangline::test {

TEST_CASE("the manual's commands for a cluster work" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  dir.write("job.yaml",
            replaced(readFile(sourcePath("examples/training-job.yaml")), "namespace: default", ""));
  dir.write("examples/training-job.yaml", readFile(dir.path("job.yaml")));
  dir.write("kubeconfig", box.kubectl({"config", "view", "--raw", "--flatten"}));
  const auto script = [&](const std::string& text) {
    return run({"env", "-C", dir.path(), "KUBECONFIG=kubeconfig", "GANGLINE_CONFIG=/dev/null",
                "HOME=" + dir.path(), "PATH=" + buildPath("cli:") + environment("PATH"), "bash", "-ec",
                text});
  };
  REQUIRE(script("kubectl config set-context --current --namespace " + box.name()).status == 0);

  for (const std::string& block :
       {blocksOf("README.md", "sh").at(1), blocksOf("docs/cluster.md", "sh").front()}) {
    // No Volcano is here to bind the pods, and the other namespaces are other tests'.
    const std::string commands = replaced(block, "--queue default --wait", "--queue team");
    const Outcome outcome = script(replaced(commands, "gc -A", "gc -A --dry-run"));
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(outcome.out == Has{"job.batch/train created"});
    CHECK(outcome.out == Has{"job.batch/train deleted"});
  }
  box.submit(Manifest{.name = "in-snapshot"});
  const Outcome outcome = script(blocksOf("docs/status.md", "sh").front());
  CHECK_MESSAGE(outcome.out == Has{"Job/in-snapshot"}, outcome.err);
}

TEST_CASE("the manual's commands for a GPU cluster work" * needsKubernetes()) {
  const OwnCluster cluster;
  std::string crds = looseCrd("topology.volcano.sh", "v1alpha1", "HyperNode", "Cluster") +
                     looseCrd("scheduling.volcano.sh", "v1beta1", "PodGroup");
  for (const char* kind : {"Topology", "ResourceFlavor", "ClusterQueue"})
    crds += looseCrd("kueue.x-k8s.io", "v1beta2", kind, "Cluster");
  for (const char* kind : {"LocalQueue", "Workload"}) crds += looseCrd("kueue.x-k8s.io", "v1beta2", kind);
  for (const char* name : {"node-1", "node-2", "node-3", "node-4"}) {
    crds +=
        "---\n{apiVersion: v1, kind: Node, status: {capacity: {pods: 9, nvidia.com/gpu: 8}}, metadata: "
        "{name: " +
        std::string(name) + "}}\n";
  }
  // No Kueue holds the pods here, and with no kubelet a pod that has a node never ends.
  crds += R"(---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: unbound},
 spec: {validations: [{expression: "false"}],
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods/binding], operations: [CREATE]}]}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: unbound},
 spec: {policyName: unbound, validationActions: [Deny]}}
)";
  cluster.kubectl({"create", "-f", "-"}, crds);
  REQUIRE(
      eventually([&] { return cluster.kubectl({"api-resources", "--cached=false"}) == Has{"workloads"}; }));

  const TempDir home;
  const Outcome outcome = run({"env", "-C", sourcePath(""), "KUBECONFIG=" + cluster.kubeconfig(),
                               "HOME=" + home.path(), "PATH=" + buildPath("cli:") + environment("PATH"),
                               "bash", "-ec", join(blocksOf("docs/gpu-clusters.md", "sh"), "\n")});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.out == Has{"within rack r1"});
  CHECK(outcome.out == Has{"kueue+volcano, queue gpu"});
  CHECK(cluster.kubectl({"get", "podgroups", "-o",
                         "jsonpath={.items[*].spec.networkTopology.highestTierName}"}) == "example.org/rack");

  const Outcome tooLarge =
      gangline(Words{"submit", "--scheduler", "volcano", "--config", sourcePath("examples/gpu/config.yaml")} +
                   cluster.access(),
               replaceAll(replaceAll(readFile(sourcePath("examples/gpu/train.yaml")), ": 2", ": 3"),
                          "name: train\n", "name: large\n"));
  CHECK(tooLarge.err == Has{"has room for 2 of 3"});
}

}  // namespace gangline::test
