#include <fmt/core.h>

#include "allocator.hpp"
#include "narrator.hpp"
#include "pipeline/identity.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

/// On a terminal, a table that stays below the other lines. Elsewhere, a line for each role that has changed.
class StatusBoard {
 public:
  explicit StatusBoard(Narrator& narrator) : narrator_(narrator) {}

  void show(const std::vector<RoleStatus>& roles) {
    std::vector<std::vector<std::string>> rows = {
        {"ROLE", "WANTED", "PENDING", "RUNNING", "STANDBY", "SUCCEEDED"}};
    for (const RoleStatus& role : roles) {
      auto& row = rows.emplace_back(1, role.role);
      for (const int count : {role.wanted, role.pending, role.running, role.standby, role.succeeded}) {
        row.push_back(std::to_string(count));
      }
      if (Narrator::hasTerminal() || std::ranges::count(shown_, role) > 0) continue;
      narrator_.say(fmt::format("{}: {} wanted, {} pending, {} running, {} standby, {} succeeded", role.role,
                                role.wanted, role.pending, role.running, role.standby, role.succeeded));
    }
    narrator_.pin(table(rows));
    shown_ = roles;
  }

 private:
  Narrator& narrator_;
  std::vector<RoleStatus> shown_;
};

void tellEnd(const Worker& worker, Narrator& narrator) {
  if (worker.state != Worker::State::failed && worker.state != Worker::State::lost) return;
  narrator.say(fmt::format("pod/{} {}{}", worker.name,
                           worker.state == Worker::State::failed ? "failed" : "is lost",
                           worker.reason.empty() ? "" : ": " + worker.reason));
}

ExitCode keep(std::vector<Source> sources, const Arguments& arguments, Narrator& narrator,
              const std::stop_token& stop) {
  PoolOptions options = arguments.pool;
  options.endsWithWork = true;
  options.strict = arguments.strict;
  options.skipChecks = arguments.skipChecks;
  StatusBoard board(narrator);
  WorkerPool pool(std::move(sources), arguments.options, options, arguments.cluster,
                  {.onEnd = [&](const Worker& worker) { tellEnd(worker, narrator); },
                   .onStatus = [&](const std::vector<RoleStatus>& roles) { board.show(roles); },
                   .cluster = narrator.listener()});
  const PoolResult result = pool.run(stop);
  narrator.unpin();

  using Outcome = PoolResult::Outcome;
  const std::string remove = "`" + deleteCommandFor(pool.plan().gang) + "`";
  if (result.outcome == Outcome::succeeded || result.outcome == Outcome::stopped) {
    narrator.say(result.reason);
  } else if (result.outcome == Outcome::left) {
    narrator.say(fmt::format("{}; run it again to go on, or remove it with {}", result.reason, remove));
  } else if (result.outcome == Outcome::failed && !options.removeAtEnd) {
    printError({fmt::format("{}; read their logs, and then clear it with {}", result.reason, remove)});
  } else {
    printError({result.reason});
  }
  return result.outcome == Outcome::succeeded ? success : failure;
}

}  // namespace

ExitCode run(const Arguments& arguments) {
  returnFreedMemoryAtOnce();
  std::vector<Source> sources = readInput(arguments);
  return withNarrator(arguments, [&](Narrator& narrator, const std::stop_token& stop) {
    return keep(std::move(sources), arguments, narrator, stop);
  });
}

}  // namespace gangline::cli
