#include "support/needs.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unistd.h>

#include "manifest/text.hpp"

namespace gangline::test {

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no test sets one.
  return value != nullptr ? value : "";
}

bool onPath(const std::string& program) {
  return std::ranges::any_of(split(environment("PATH"), ':'), [&](const std::filesystem::path& folder) {
    return access((folder / program).c_str(), X_OK) == 0;
  });
}

bool hasKubernetes() {
  return std::ranges::all_of(
      std::array{"etcd", "kubectl", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}, onPath);
}

std::filesystem::path upstream() { return environment("GANGLINE_UPSTREAM"); }

}  // namespace gangline::test
