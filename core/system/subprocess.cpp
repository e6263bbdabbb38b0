#include "system/subprocess.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace gangline {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& overrides) {
  std::vector<std::string> all;
  for (char* const* entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
  for (const auto& variable : overrides) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    std::erase_if(all, [&](const std::string& old) { return old.starts_with(name); });
    all.push_back(variable);
  }
  return all;
}

/// Returns an errno.
int spawn(const Command& command, int output, pid_t& pid) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = environmentWith(command.variables);
  const std::vector<char*> argv = pointersTo(words);
  const std::vector<char*> envp = pointersTo(variables);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (!command.readsTerminal) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  // The caller may have blocked Ctrl-C for its own threads.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&pid, argv.front(), &files, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

/// Returns an errno.
int forkTo(const std::function<std::string()>& work, int output, pid_t& pid) noexcept {
  std::fflush(stdout);
  pid = fork();
  if (pid != 0) return pid < 0 ? errno : 0;
  dup2(output, STDOUT_FILENO);
  const std::string result = work();
  std::fwrite(result.data(), 1, result.size(), stdout);
  _exit(std::fflush(stdout) == 0 ? 0 : 1);
}

/// A process that does not outlive the object.
class ChildProcess {
 public:
  explicit ChildProcess(const std::function<int(int output, pid_t&)>& start) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
    const int failure = start(ends[1], pid_);
    close(ends[1]);
    output_ = ends[0];
    if (failure == 0) return;
    close(output_);
    throw std::system_error(failure, std::generic_category());
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() {
    close(output_);
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  /// Appends what arrives within `patience`. False if nothing did.
  bool read(std::string& text, Duration patience) {
    pollfd wanted{atEnd_ ? -1 : output_, POLLIN, 0};
    if (poll(&wanted, 1, atEnd_ ? 1 : static_cast<int>(patience.count())) != 1) return false;
    std::array<char, 4096> buffer{};
    const ssize_t bytes = ::read(output_, buffer.data(), buffer.size());
    atEnd_ = bytes == 0;
    if (bytes > 0) text.append(buffer.data(), static_cast<std::size_t>(bytes));
    return bytes > 0;
  }

  /// The wait status, once the process has ended. Throws std::system_error if that cannot be had, as when the
  /// caller ignores SIGCHLD.
  std::optional<int> status() {
    int status = 0;
    const pid_t ended = waitpid(pid_, &status, WNOHANG);
    if (ended == 0) return std::nullopt;
    pid_ = 0;
    if (ended < 0) throw std::system_error(errno, std::generic_category());
    return status;
  }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
  bool atEnd_ = false;
};

CommandResult awaitChild(ChildProcess& child, std::size_t mostMebibytes, Duration timeout,
                         const std::stop_token& stop) {
  const Deadline deadline = deadlineIn(timeout);
  std::string output;
  // A browser that it opened may keep the pipe open, so its end is not waited for.
  std::optional<int> status;
  while (child.read(output, Duration(status ? 0 : 50)) || !status) {
    throwIfStopped(stop);
    if (output.size() > mostMebibytes << 20U) {
      return {{}, "printed more than " + std::to_string(mostMebibytes) + " MiB"};
    }
    if (timeUntil(deadline) == Duration()) return {{}, "did not finish in " + formatDuration(timeout)};
    try {
      if (!status) status = child.status();
    } catch (const std::system_error& error) {
      return {{}, "ended with an exit status that cannot be read (" + error.code().message() + ")"};
    }
  }
  if (WIFSIGNALED(*status)) return {{}, "was ended by signal " + std::to_string(WTERMSIG(*status))};
  if (*status != 0) return {{}, "exited with " + std::to_string(WEXITSTATUS(*status))};
  return {std::move(output), {}};
}

}  // namespace

CommandResult runCommand(const Command& command, Duration timeout, const std::stop_token& stop) {
  ChildProcess child([&](int output, pid_t& pid) { return spawn(command, output, pid); });
  return awaitChild(child, 1, timeout, stop);
}

CommandResult runForked(const std::function<std::string()>& work, Duration timeout) {
  ChildProcess child([&](int output, pid_t& pid) { return forkTo(work, output, pid); });
  return awaitChild(child, 256, timeout, {});
}

}  // namespace gangline
