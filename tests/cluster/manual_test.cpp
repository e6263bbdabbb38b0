#include "support/manual.hpp"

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

}  // namespace gangline::test
