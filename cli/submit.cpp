#include <fmt/core.h>

#include "narrator.hpp"
#include "pipeline/identity.hpp"
#include "system/clock.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::string nameOf(const Submitted& gang) { return workloadOf(gang.plan.gang).display(); }

const char* verbFor(Submitted::Outcome outcome) {
  if (outcome == Submitted::Outcome::resumed) return "is now whole under";
  if (outcome == Submitted::Outcome::configured) return "is updated under";
  return outcome == Submitted::Outcome::replaced ? "is replaced, and goes to" : "goes to";
}

std::string summaryOf(const Submitted& submitted) {
  const auto& [outcome, plan] = submitted;
  const Gang& gang = plan.gang;
  if (outcome == Submitted::Outcome::unchanged) return "is already there; nothing was changed";
  if (outcome == Submitted::Outcome::ended) {
    return fmt::format("has already run; to run it again, first `{}`", deleteCommandFor(gang));
  }
  return fmt::format("{} {}{}: {} of {} pods needed{}, {}; guarantee {} ({}){}", verbFor(outcome),
                     plan.scheduler == "none" ? "no scheduler plugin" : plan.scheduler,
                     gang.queue.empty() ? "" : ", queue " + gang.queue, gang.members(), gang.replicas(),
                     gang.replication ? " in each replica" : "", gang.minResources().toString(),
                     gangline::nameOf(plan.guarantee.level), plan.guarantee.reason,
                     gang.suspended ? "; it is suspended until `gangline resume`" : "");
}

/// False if the minimum is not bound by the deadline.
bool waitFor(const Submitted& gang, Deadline deadline, const Launcher& launcher, Narrator& narrator,
             const std::stop_token& stop) {
  if (gang.plan.gang.lifetime == Lifetime::recurring) {
    narrator.say(nameOf(gang) + " has no pods until its time comes, so it is not waited for");
    return true;
  }
  Binding binding;
  try {
    binding = launcher.waitUntilBound(gang, timeUntil(deadline), stop);
  } catch (const Error& error) {
    throw Error({fmt::format("{} stays submitted, but the wait has ended: {}", nameOf(gang), error.what())},
                error.cause());
  }
  const std::string count =
      fmt::format("{}: {} of {} pods are bound", nameOf(gang), binding.bound, binding.needed);
  narrator.say(
      binding.isWhole()
          ? count
          : fmt::format("{}{}; {} `{}`", count, binding.reason.empty() ? "" : " (" + binding.reason + ")",
                        binding.isHopeless ? "it can no longer start, so clear it with"
                                           : "`gangline status` says why, and it stays submitted until",
                        deleteCommandFor(gang.plan.gang)));
  return binding.isWhole();
}

using Launch = std::function<std::vector<Submitted>(const Launcher&, std::vector<Source>,
                                                    const SubmitOptions&, const std::stop_token&)>;

ExitCode launchAndReport(const Arguments& arguments, const Launch& launch) {
  if (arguments.wait && arguments.dryRun != DryRun::none) {
    throw Error({"a dry run has nothing to wait for; drop --wait or --dry-run"});
  }
  std::vector<Source> sources = readInput(arguments);
  return withLauncher(
      arguments, [&](const Launcher& launcher, Narrator& narrator, const std::stop_token& stop) {
        const auto gangs =
            launch(launcher, std::move(sources),
                   {arguments.dryRun, arguments.strict, arguments.skipChecks, arguments.expectNodes}, stop);
        narrator.finish();
        for (const auto& gang : gangs) {
          narrator.say(nameOf(gang) + " " + summaryOf(gang) +
                       (arguments.dryRun == DryRun::none ? "" : " (dry run)"));
        }
        if (!arguments.wait) return success;
        const Deadline deadline = deadlineIn(arguments.timeout);
        bool allBound = true;
        for (const auto& gang : gangs) {
          allBound = waitFor(gang, deadline, launcher, narrator, stop) && allBound;
        }
        return allBound ? success : answerIsNo;
      });
}

}  // namespace

ExitCode submit(const Arguments& arguments) { return launchAndReport(arguments, &Launcher::submit); }

ExitCode apply(const Arguments& arguments) {
  return launchAndReport(arguments, [&](const Launcher& launcher, std::vector<Source> sources,
                                        const SubmitOptions& options, const std::stop_token& stop) {
    return launcher.apply(std::move(sources), {options, arguments.force}, stop);
  });
}

}  // namespace gangline::cli
