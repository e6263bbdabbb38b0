#include "narrator.hpp"

namespace gangline::cli {

ExitCode collectGarbage(const Arguments& arguments) {
  return withLauncher(
      arguments, [&](const Launcher& launcher, Narrator& narrator, const std::stop_token& stop) {
        launcher.collectGarbage({arguments.dryRun, arguments.allNamespaces, arguments.grace}, stop);
        if (!narrator.hasToldOfChanges()) {
          narrator.say(arguments.allNamespaces ? "nothing to release"
                                               : "nothing to release in this namespace; -A looks in all");
        }
        return success;
      });
}

}  // namespace gangline::cli
