#pragma once

#include "support/gangline.hpp"

namespace gangline::test {

/// A real control plane, started on first use and stopped when the tests end. It has the namespace `ml`.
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

 private:
  Cluster();

  TempDir dir_;
};

}  // namespace gangline::test
