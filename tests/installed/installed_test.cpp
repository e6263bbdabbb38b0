// What a stranger gets from the last commit, once the checkout and its build folder are gone.

#include <filesystem>

#include "manifest/text.hpp"
#include "support/manual.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

namespace fs = std::filesystem;

Need needsCheckout() {
  return {fs::exists(sourcePath(".git")) && onPath("dpkg-shlibdeps") && onPath("zsh"),
          "a git checkout, dpkg-dev and zsh"};
}

class Stranger {
 public:
  static const Stranger& shared() {
    static const Stranger stranger;
    return stranger;
  }

  /// Runs a script in an empty home, with what is installed under `prefix` and nothing else of gangline's.
  [[nodiscard]] Outcome run(const std::string& script, const std::string& prefix = "moved") const {
    const TempDir home;
    const std::string root = dir_.path(prefix);
    const std::string pkgconfig(trim(outputOf({"find", root, "-name", "pkgconfig"})));
    return test::run({"env", "-i", "-C", home.path(), "HOME=" + home.path(), "PREFIX=" + root,
                      "PKG_CONFIG_PATH=" + pkgconfig, "PATH=" + root + "/bin:" + environment("PATH"), "bash",
                      "-euo", "pipefail", "-c", script});
  }

  [[nodiscard]] std::string output(const std::string& script, const std::string& prefix = "moved") const {
    const Outcome outcome = run(script, prefix);
    CHECK_MESSAGE(outcome.status == 0, script, outcome.out, outcome.err);
    return outcome.out;
  }

  std::string fromClone;
  std::string control;

 private:
  Stranger() {
    const auto inClone = [&](const Words& command) {
      return outputOf(Words{"env", "-C", dir_.path("clone"), "GANGLINE_CONFIG=/dev/null"} + command);
    };
    outputOf({"git", "clone", "-q", "file://" + sourcePath(""), dir_.path("clone")});
    // With the tests' own flags, ccache has every object.
    inClone({"meson", "setup", "-Dwerror=true", "--prefix", dir_.path("prefix"), "build/release"});
    fromClone = inClone(split(split(blocksOf("README.md", "sh").front(), '\n').front(), ' '));
    inClone({"meson", "install", "-C", "build/release", "--no-rebuild"});
    const std::string deb(trim(inClone({"scripts/package"})));
    control = outputOf({"dpkg-deb", "--field", deb});
    outputOf({"dpkg-deb", "--extract", deb, dir_.path("deb")});
    fs::rename(dir_.path("prefix"), dir_.path("moved"));
    fs::remove_all(dir_.path("clone"));
  }

  TempDir dir_;
};

}  // namespace

TEST_CASE("installed: a clone, a moved prefix, the .deb and kubectl's plugin each render" * needsCheckout()) {
  const Stranger& stranger = Stranger::shared();
  CHECK(at(documentsOf(stranger.fromClone).at(0), "/spec/minMember") == "4");
  const std::string job =
      R"( render -f "$PREFIX/share/gangline/examples/training-job.yaml" --scheduler volcano --queue default)";
  for (const char* prefix : {"moved", "deb/usr"}) {
    CAPTURE(prefix);
    CHECK(stranger.output("gangline" + job, prefix) == stranger.fromClone);
    CHECK(stranger.output((onPath("kubectl") ? "kubectl gangline" : "kubectl-gangline") + job, prefix) ==
          stranger.fromClone);
    CHECK(stranger.output(R"(ls "$PREFIX/share/gangline/templates/chart")", prefix) == Has{"values.yaml"});
  }
  for (const char* library : {"libcurl4", "libyaml-cpp", "libssl", "libstdc++6"}) {
    CHECK(stranger.control.substr(0, stranger.control.find("Suggests")) == Has{library});
  }
}

TEST_CASE("installed: the tutorial leads to a plugin that is dropped in" * needsCheckout()) {
  const std::string said = Stranger::shared().output(join(blocksOf("docs/tutorial.md", "sh"), "") + R"(
      nm -D --defined-only --format=just-symbols ~/.local/share/gangline/plugins/*.so | tr '\n' ';')");
  for (const auto& shown : blocksOf("docs/tutorial.md", "text")) CHECK(said == Has{shown});
  CHECK(said.ends_with("\ngangline_plugin_entry;"));
}

TEST_CASE("installed: the manual's step and program build with pkg-config" * needsCheckout()) {
  const auto built = [](const char* page, const char* file) {
    return Stranger::shared().output(R"(cp -r "$PREFIX/share/gangline/examples" .; cat >)" +
                                         std::string(file) + " <<'END'\n" + blocksOf(page, "cpp").front() +
                                         "END\n" + blocksOf(page, "sh").front(),
                                     "deb/usr");
  };
  CHECK(built("docs/plugins.md", "team.cpp") == Has{"example.org/team: vision"});
  CHECK(built("docs/embedding.md", "render.cpp") == Has{"minMember: 4"});
}

TEST_CASE("installed: the manual's links lead somewhere" * needsCheckout()) {
  const std::string folder = Stranger::shared().output(R"(echo -n "$PREFIX/share/gangline")");
  CHECK(deadLinksIn(folder) == "");
}

TEST_CASE("installed: the man page, and completion" * needsCheckout()) {
  const Stranger& stranger = Stranger::shared();
  const Outcome manual =
      stranger.run(R"(MANWIDTH=200 man --warnings -l "$PREFIX/share/man/man1/gangline.1")");
  CHECK(manual.err.empty());
  for (const char* part : {"gangline plugins check", "--sizing-timeout DURATION", "EXIT STATUS"}) {
    CHECK(manual.out == Has{part});
  }

  for (const auto& [typed, offered] : std::vector<std::pair<std::string, std::string>>{
           {"s", "submit suspend status scale serve"},
           {"plugins ''", "list new check"},
           {"render --sch", "--scheduler"},
           {"render --scheduler k", "kai koordinator kube-batch kubernetes kueue"},
           {"render --scheduler = y", "yunikorn"},
           {"fit -o ''", "text wide json"},
           {"render --queue ''", ""},
       }) {
    CHECK(stranger.output(
              R"(source "$PREFIX/share/bash-completion/completions/gangline"; COMP_WORDS=(gangline )" +
              typed +
              R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gangline gangline; echo -n "${COMPREPLY[*]}")") ==
          offered);
  }
  CHECK(stranger.output("kubectl_complete-gangline render -f ''") == ":0\n");

  // Only a terminal has zsh complete.
  CHECK(stranger.output(R"(zsh -c 'zmodload zsh/zpty; zpty shell zsh -f
      zpty -w shell "fpath=($PREFIX/share/zsh/site-functions \$fpath); autoload compinit; compinit -uD"
      zpty -w shell "gangline expl	--scheduler=volc	-f $PREFIX/share/gangline/examples/training-j	; exit"
      zpty -r shell')") == Has{"whole: Volcano binds no pod until 4 fit"});
}

}  // namespace gangline::test
