#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

namespace gangline::test {

/// A private folder that is removed with the object.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] std::string path(const std::string& name = "") const {
    return name.empty() ? root_ : root_ / name;
  }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;  // NOLINT(*-use-nodiscard)

 private:
  std::filesystem::path root_;
};

std::string readFile(const std::filesystem::path& path);

struct Outcome {
  int status;  ///< 128 plus the signal, if one ended it.
  std::string out;
  std::string err;
};

/// A running program, which does not outlive the object.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command, const std::string& input = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  Outcome wait();
  [[nodiscard]] std::string outputSoFar() const { return readFile(streams_.path("out")); }
  [[nodiscard]] std::string errorsSoFar() const { return readFile(streams_.path("err")); }

 private:
  TempDir streams_;
  std::atomic<int> id_ = 0;
};

/// Runs a program, with no shell between.
Outcome run(const std::vector<std::string>& command, const std::string& input = "");

/// The output of a command that must succeed.
std::string outputOf(const std::vector<std::string>& command, const std::string& input = "");

inline std::vector<std::string> operator+(std::vector<std::string> left,
                                          const std::vector<std::string>& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace gangline::test
