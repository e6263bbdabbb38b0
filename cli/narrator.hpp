#pragma once

#include <chrono>
#include <map>
#include <string>

#include "commands.hpp"
#include "gangline/launcher.hpp"
#include "terminal.hpp"

namespace gangline::cli {

/// Prints what happens on the cluster: a line for each object as kubectl has it, and on a terminal a progress
/// bar.
class Narrator {
 public:
  explicit Narrator(const Arguments& arguments);
  Narrator(const Narrator&) = delete;
  Narrator& operator=(const Narrator&) = delete;
  ~Narrator() { clearBar(); }

  /// Valid while the narrator is.
  Listener listener();

  /// A remark on standard error.
  void say(const std::string& text);

  /// On a terminal, keeps some lines below all others, until the next call.
  void pin(const std::string& lines);
  /// Leaves those where they are.
  void unpin();
  static bool hasTerminal();

  /// With `-o yaml` or `-o json`, prints the objects, which wait until all went well.
  void finish();

  [[nodiscard]] bool hasToldOfChanges() const { return hasTold_; }

 private:
  void tell(const Change& change);
  void draw(const Progress& progress);
  void clearBar();
  void print(const std::function<void()>& write);

  std::string output_;
  std::string suffix_;
  Json objects_ = Json::array();
  WarningPrinter warnings_;
  bool hasTold_ = false;
  bool hasBar_ = false;
  std::vector<std::string> pinned_;
  std::chrono::steady_clock::time_point lastDrawn_;
};

/// Runs a command that Ctrl-C stops. Unless it has succeeded all the same, the process then dies of that
/// signal.
ExitCode withNarrator(const Arguments& arguments,
                      const std::function<ExitCode(Narrator&, const std::stop_token&)>& command);

/// The same with a Launcher that narrates.
ExitCode withLauncher(
    const Arguments& arguments,
    const std::function<ExitCode(const Launcher&, Narrator&, const std::stop_token&)>& command);

}  // namespace gangline::cli
