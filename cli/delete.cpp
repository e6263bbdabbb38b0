#include "narrator.hpp"
#include "system/clock.hpp"

namespace gangline::cli {

ExitCode deleteGangs(const Arguments& arguments) {
  if (arguments.names.empty() == arguments.files.empty()) {
    throw Error({"say what to delete: either NAME, or -f FILE"});
  }
  if (!arguments.names.empty() && !arguments.options.selector.empty()) {
    throw Error({"-l chooses among the manifests of -f; drop it"});
  }
  std::vector<Source> sources = readSources(arguments.files, arguments.recursive);
  const DeleteOptions options{arguments.dryRun, arguments.ignoreNotFound, arguments.wait, arguments.timeout};
  return withLauncher(
      arguments, [&](const Launcher& launcher, Narrator& narrator, const std::stop_token& stop) {
        if (sources.empty() ? launcher.remove(arguments.names, options, stop)
                            : launcher.removeDescribed(std::move(sources), options, stop)) {
          return success;
        }
        narrator.say("some of it is still being deleted after " + formatDuration(arguments.timeout));
        return answerIsNo;
      });
}

}  // namespace gangline::cli
