// The C boundary, from other languages, compilers and releases.

#include <filesystem>

#include "manifest/text.hpp"
#include "support/gangline.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

/// The Job as a step that `compiler` has built leaves it, once that has passed `plugins check`.
Json jobAfter(const Words& compiler) {
  const TempDir dir;
  outputOf(compiler + Words{"-Wall", "-Wextra", "-Wpedantic", "-Werror", "-shared", "-fPIC", "-o",
                            dir.path("other.so")});
  const Outcome check = gangline({"plugins", "check", dir.path("other.so")});
  CHECK_MESSAGE(check.status == 0, check.out, check.err);
  return render(Manifest(), under("volcano") + Words{"--step", "other", "--plugin-dir", dir.path()})["Job"];
}

Need needsClang() { return {onPath("clang++-19"), "clang++-19"}; }

Words exportsOf(const std::string& library) {
  return split(trim(outputOf({"nm", "-D", "--defined-only", "--format=just-symbols", library})), '\n');
}

}  // namespace

TEST_CASE("a plugin in plain C loads, built with today's header or the first") {
  for (const char* headers : {"core/include", "tests/fixtures/first-release"}) {
    CAPTURE(headers);
    const Json job =
        jobAfter({"gcc", "-std=c99", "-I", sourcePath(headers), sourcePath("tests/fixtures/plain.c")});
    CHECK(at(job, labelAt("language")) == "c");
  }
}

TEST_CASE("a plugin from clang loads, though its strings are laid out otherwise" * needsClang()) {
  const Json job = jobAfter({"clang++-19", "-std=c++20", "-D_GLIBCXX_USE_CXX11_ABI=0", "-I",
                             sourcePath("core/include"), sourcePath("examples/plugins/cost-labels.cpp")});
  CHECK(at(job, "/spec/template" + labelAt("example.org/cost-center")) == "shared");
}

TEST_CASE("the shipped plugins export their entry point, and nothing else") {
  for (const auto& name : shippedSchedulers()) {
    CHECK_MESSAGE(join(exportsOf(buildPath("plugins/" + name + ".so"))) == "gangline_plugin_entry", name);
  }
}

}  // namespace gangline::test
