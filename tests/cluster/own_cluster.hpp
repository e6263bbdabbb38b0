#pragma once

#include "support/gangline.hpp"

namespace gangline::test {

class OwnCluster {
 public:
  OwnCluster() { outputOf({sourcePath("scripts/local-cluster"), "up", dir_.path()}); }
  OwnCluster(const OwnCluster&) = delete;
  OwnCluster& operator=(const OwnCluster&) = delete;
  ~OwnCluster() {
    run({sourcePath("scripts/local-cluster"), "down", dir_.path()});
  }  // NOLINT(*-exception-escape)

  [[nodiscard]] std::string kubeconfig() const { return dir_.path("kubeconfig"); }
  [[nodiscard]] Words access() const { return {"--kubeconfig", kubeconfig()}; }
  // NOLINTNEXTLINE(*-use-nodiscard)
  std::string kubectl(const Words& arguments, const std::string& input = "") const {
    return outputOf(Words{"kubectl", "--cache-dir", dir_.path("cache")} + access() + arguments, input);
  }

 private:
  TempDir dir_;
};

}  // namespace gangline::test
