#include "support/process.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <spawn.h>
#include <sstream>
#include <stdexcept>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "manifest/text.hpp"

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

Process::Process(const std::vector<std::string>& command, const std::string& input) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, streams_.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, streams_.write("err", "").c_str(), O_WRONLY, 0);
  std::vector<std::string> words = command;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  // A shell that runs the tests in the background has them ignore Ctrl-C.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv.front(), &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw std::runtime_error("cannot run " + command.front());
  id_ = child;
}

Process::~Process() {
  signal(SIGKILL);
  if (id_ != 0) waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (const pid_t id = id_; id != 0) kill(id, number);
}

Outcome Process::wait() {
  // A test that would hang fails instead.
  constexpr int patienceInMilliseconds = 5 * 60 * 1000;
  if (pollfd end{static_cast<int>(syscall(SYS_pidfd_open, id_.load(), 0)), POLLIN, 0}; end.fd >= 0) {
    const bool isLate = poll(&end, 1, patienceInMilliseconds) == 0;
    close(end.fd);
    if (isLate) throw std::runtime_error("the process has not ended; it said: " + errorsSoFar());
  }
  int status = 0;
  if (id_ == 0 || waitpid(id_, &status, 0) < 0) throw std::runtime_error("no process to wait for");
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(streams_.path("out")),
          readFile(streams_.path("err"))};
}

Outcome run(const std::vector<std::string>& command, const std::string& input) {
  return Process(command, input).wait();
}

std::string outputOf(const std::vector<std::string>& command, const std::string& input) {
  const Outcome outcome = run(command, input);
  if (outcome.status != 0) throw std::runtime_error(join(command, " ") + " failed: " + outcome.err);
  return outcome.out;
}

}  // namespace gangline::test
