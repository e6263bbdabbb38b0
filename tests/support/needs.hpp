#pragma once

// What some tests need from outside. `TEST_CASE("..." * needsKubernetes())` is a reported skip without it.

#include <filesystem>
#include <string>

#include <doctest/doctest.h>

namespace gangline::test {

std::string environment(const char* name);
bool onPath(const std::string& program);
bool hasKubernetes();

/// Other projects' manifests and CRDs; empty when they are not at hand.
std::filesystem::path upstream();

struct Need {
  bool met;
  const char* what;

  void fill(doctest::detail::TestCase& test) const {
    if (met) return;
    test.m_skip = true;
    test.m_description = what;
  }
};

inline Need needsKubernetes() { return {hasKubernetes(), "kubectl, etcd and a control plane on PATH"}; }
inline Need needsUpstream() { return {!upstream().empty(), "GANGLINE_UPSTREAM"}; }

}  // namespace gangline::test
