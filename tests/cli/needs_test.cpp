#include "support/needs.hpp"

namespace gangline::test {

TEST_CASE("CI may not skip the tests that need Kubernetes, Helm or kustomize") {
  const bool hasAll = hasKubernetes() && onPath("helm3") && onPath("helm4") && onPath("kustomize");
  const bool inCi = environment("CI") == "true";
  CHECK((hasAll || !inCi));
}

}  // namespace gangline::test
