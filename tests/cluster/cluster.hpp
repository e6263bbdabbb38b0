#pragma once

#include "support/gangline.hpp"

namespace gangline::test {

/// Four schedulers have `podgroups`.
inline constexpr const char* volcanoGroups = "podgroups.scheduling.volcano.sh";

/// A CustomResourceDefinition that takes any fields.
std::string looseCrd(const std::string& group, const std::string& version, const std::string& kind,
                     const std::string& scope = "Namespaced");

/// A real control plane, started on first use and stopped when the tests end. It has the namespace `ml`, the
/// CRDs of the schedulers and operators without those programs, a Queue `team` for each, and two nodes with
/// 50 CPUs each.
class Cluster {
 public:
  static const Cluster& shared();

  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// `kubectl` with the flags that aim it here, and then `arguments`.
  [[nodiscard]] Words kubectl(const Words& arguments) const;

  /// What the API server says against creating `manifests` under strict validation; empty if nothing.
  [[nodiscard]] std::string objections(const std::string& manifests) const;

  /// Kills it, and returns once it is ready again.
  void restartApiServer() const;

  /// A file of the control plane's, such as `kubeconfig`.
  [[nodiscard]] std::string file(const std::string& name) const { return dir_.path(name); }

 private:
  Cluster();

  TempDir dir_;
};

}  // namespace gangline::test
