#pragma once

#include <string>
#include <vector>

#include "gangline/worker_pool.hpp"
#include "grammar.hpp"
#include "webhook/serve.hpp"

namespace gangline::cli {

enum ExitCode { success = 0, failure = 1, badInput = 2, answerIsNo = 3 };

/// What the command line says.
struct Arguments {
  Options options;
  std::vector<std::string> files;
  bool recursive = false;
  bool strict = false;
  std::string output;
  bool krm = false;

  ClusterOptions cluster;
  std::vector<std::string> names;
  DryRun dryRun = DryRun::none;
  bool skipChecks = false;
  bool expectNodes = false;
  bool force = false;
  bool wait = false;
  std::chrono::milliseconds timeout = DeleteOptions().timeout;
  bool ignoreNotFound = false;
  bool allNamespaces = false;
  std::chrono::milliseconds grace = CollectOptions().grace;
  PoolOptions pool;
  std::vector<std::string> snapshots;
  bool watch = false;
  webhook::WebhookOptions webhook;
  std::string logLevel = "info";
  std::string operand;
  std::string language;
  Grammar grammar;
};

// Each may throw Error.
ExitCode render(const Arguments& arguments);
ExitCode explain(const Arguments& arguments);
ExitCode fit(const Arguments& arguments);
ExitCode status(const Arguments& arguments);
ExitCode submit(const Arguments& arguments);
ExitCode apply(const Arguments& arguments);
ExitCode suspend(const Arguments& arguments);
ExitCode resume(const Arguments& arguments);
ExitCode run(const Arguments& arguments);
ExitCode scale(const Arguments& arguments);
ExitCode serve(const Arguments& arguments);
ExitCode deleteGangs(const Arguments& arguments);
ExitCode collectGarbage(const Arguments& arguments);
ExitCode listKinds(const Arguments& arguments);
ExitCode listPlugins(const Arguments& arguments);
ExitCode newPlugin(const Arguments& arguments);
ExitCode checkPlugin(const Arguments& arguments);
ExitCode printCompletion(const Arguments& arguments);
ExitCode complete(const Arguments& arguments);
ExitCode printManual(const Arguments& arguments);

}  // namespace gangline::cli
