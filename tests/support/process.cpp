#include "support/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

#include "manifest/text.hpp"
#include "support/needs.hpp"

namespace gangline::test {

namespace fs = std::filesystem;

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "gangline-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  root_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string TempDir::write(const std::string& name, const std::string& text) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << text;
  return root_ / name;
}

std::string readFile(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Outcome run(const std::vector<std::string>& command, const std::string& input) {
  const TempDir streams;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, streams.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, streams.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, streams.write("err", "").c_str(), O_WRONLY, 0);
  std::vector<std::string> words = command;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv.front(), &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child)
    throw std::runtime_error("cannot run " + command.front());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(streams.path("out")),
          readFile(streams.path("err"))};
}

std::string outputOf(const std::vector<std::string>& command, const std::string& input) {
  const Outcome outcome = run(command, input);
  if (outcome.status != 0) throw std::runtime_error(join(command, " ") + " failed: " + outcome.err);
  return outcome.out;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no test sets one.
  return value != nullptr ? value : "";
}

bool onPath(const std::string& program) {
  return std::ranges::any_of(split(environment("PATH"), ':'), [&](const fs::path& folder) {
    return access((folder / program).c_str(), X_OK) == 0;
  });
}

bool hasKubernetes() { return onPath("kubectl") && onPath("kube-apiserver") && onPath("etcd"); }

fs::path upstream() { return environment("GANGLINE_UPSTREAM"); }

}  // namespace gangline::test
