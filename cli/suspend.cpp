#include "narrator.hpp"

namespace gangline::cli {

ExitCode suspend(const Arguments& arguments) {
  return withLauncher(arguments,
                      [&](const Launcher& launcher, Narrator& /*narrator*/, const std::stop_token& stop) {
                        launcher.suspend(arguments.names, {arguments.dryRun}, stop);
                        return success;
                      });
}

ExitCode resume(const Arguments& arguments) {
  return withLauncher(arguments,
                      [&](const Launcher& launcher, Narrator& /*narrator*/, const std::stop_token& stop) {
                        launcher.resume(arguments.names, {arguments.dryRun}, stop);
                        return success;
                      });
}

}  // namespace gangline::cli
