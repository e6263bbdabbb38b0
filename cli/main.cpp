// The command line's grammar. It is all in this file because CLI11 is slow to compile.

#include <exception>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "gangline/error.hpp"
#include "manifest/text.hpp"
#include "system/clock.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

namespace fs = std::filesystem;

/// The plugins that came with this binary, wherever the two have been put.
fs::path shippedPluginDir() {
  std::error_code failure;
  const fs::path folder = fs::read_symlink("/proc/self/exe", failure).parent_path();
  if (failure) return {};
  const bool inBuildTree = fs::exists(folder.parent_path() / "build.ninja", failure);
  return (folder / (inBuildTree ? "../plugins" : GANGLINE_PLUGINS_FROM_BINDIR)).lexically_normal();
}

/// A flag that may be repeated, with one value each time.
template <typename Values>
void addList(CLI::App& command, const std::string& names, Values& values, const std::string& type,
             const std::string& help) {
  const auto add = [&values](const std::string& value) { values.emplace_back(value); };
  command.add_option(names, help)->type_name(type)->expected(1)->take_all()->each(add);
}

/// As in kubectl, the last of a repeated flag wins.
template <typename Value>
CLI::Option* addValue(CLI::App& command, const std::string& names, Value& value, const std::string& type,
                      const std::string& help) {
  const auto set = [&value](const std::string& text) { value = text; };
  return command.add_option_function<std::string>(names, set, help)->type_name(type)->take_last();
}

void addConfigFlags(CLI::App& command, Options& options) {
  addValue(
      command, "--config", options.config, "FILE",
      "The config file; else $GANGLINE_CONFIG, ~/.config/gangline/config.yaml, /etc/gangline/config.yaml");
  addList(command, "--plugin-dir", options.pluginDirs, "DIR",
          "A folder to search for NAME.so first; repeatable");
  addList(command, "--set", options.set, "KEY=VALUE",
          "Any config key, such as plugins.yunikorn.gangSchedulingStyle=Soft; repeatable");
}

void addFileFlags(CLI::App& command, Arguments& arguments, const std::string& selectorHelp,
                  bool readsInput = true) {
  addList(command, "-f,--filename", arguments.files, "FILE",
          std::string("A file, a folder, or - for standard input") + (readsInput ? " (the default)" : "") +
              "; repeatable");
  command.add_flag("-R,--recursive", arguments.recursive, "Read subfolders too");
  addValue(command, "-l,--selector", arguments.options.selector, "SELECTOR", selectorHelp);
}

void addStepFlags(CLI::App& command, Options& options) {
  addList(command, "--step", options.steps, "NAME", "A further plugin, run before the scheduler; repeatable");
  addList(command, "--pod-template", options.podTemplates, "[ROLE=]FILE",
          "Merged over every pod, or over one role's; repeatable");
}

void addPlanningFlags(
    CLI::App& command, Arguments& arguments,
    const std::string& selectorHelp = "Only workloads with these labels; the rest pass through") {
  Options& options = arguments.options;
  addFileFlags(command, arguments, selectorHelp);
  addValue(command, "-n,--namespace", options.namespaceName, "NAME",
           "The namespace for workloads that name none");
  addValue(command, "--scheduler", options.scheduler, "NAME",
           "The scheduler plugin, or none; see `gangline plugins list`");
  addValue(command, "--queue", options.queue, "NAME", "The scheduler's queue");
  addValue(command, "--priority-class", options.priorityClass, "NAME", "The gang's priority class");
  addStepFlags(command, options);
  addValue(command, "--run-id", options.runId, "TEXT",
           "Gives the groups new names, for another run of the same workload");
  command.add_flag("--overwrite", options.overwrite,
                   "Remove another scheduler's name and keys instead of stopping at them");
  command.add_flag("--strict", arguments.strict, "Treat a warning as an error");
  addConfigFlags(command, options);
}

CLI::Option* addOutputFlag(CLI::App& command, Arguments& arguments, const std::vector<std::string>& formats) {
  return addValue(command, "-o,--output", arguments.output, "FORMAT",
                  formats.front() + " (the default) or " + join({formats.begin() + 1, formats.end()}, " or "))
      ->check(CLI::IsMember(formats).description(""));
}

CLI::Option* addDuration(CLI::App& command, const char* name, Duration& value, const std::string& help) {
  const auto set = [&value, name](const std::string& text) {
    const auto duration = parseDuration(text);
    if (!duration) {
      throw Error({std::string(name) + ": " + inQuotes(text) +
                   " is not a duration of up to a year; write it like 30s, 5m or 1h30m"});
    }
    value = *duration;
  };
  return command.add_option_function<std::string>(name, set, help + "; default " + formatDuration(value))
      ->type_name("DURATION")
      ->take_last();
}

void addAccessFlags(CLI::App& command, ClusterOptions& cluster) {
  addValue(command, "--kubeconfig", cluster.kubeconfig, "FILE",
           "Else $KUBECONFIG, ~/.kube/config, or the pod's service account");
  addValue(command, "--context", cluster.context, "NAME", "The kubeconfig's context");
  addDuration(command, "--request-timeout", cluster.requestTimeout, "For one request, or 0 for no limit");
}

void addClusterFlags(CLI::App& command, Arguments& arguments, const std::string& dryRunHelp) {
  // As in kubectl, its value comes only after `=`.
  const auto setDryRun = [&arguments](const std::string& mode) {
    const std::map<std::string, DryRun> modes = {{"none", DryRun::none},
                                                 {"client", DryRun::client},
                                                 {"server", DryRun::server},
                                                 {"true", DryRun::client}};
    if (!modes.contains(mode)) {
      throw Error({"--dry-run: " + inQuotes(mode) + " is not allowed; use client, server or none"});
    }
    arguments.dryRun = modes.at(mode);
  };
  command.add_flag("--dry-run", dryRunHelp)->each(setDryRun);
  addAccessFlags(command, arguments.cluster);
}

void addWaitFlags(CLI::App& command, Arguments& arguments, const std::string& help) {
  CLI::Option* wait = command.add_flag("--wait", arguments.wait, help);
  addDuration(command, "--timeout", arguments.timeout, "For --wait, which then exits with 3")->needs(wait);
}

void addPoolFlags(CLI::App& command, PoolOptions& pool) {
  command.add_flag("--rm", pool.removeAtEnd,
                   "Remove the Application and its pods at the end, also after Ctrl-C or SIGTERM");
  command
      .add_option_function<int>(
          "--max-failures", [&pool](int most) { pool.maxFailures = most; },
          "How many failed pods are replaced; default twice the pods, and at least 6")
      ->type_name("N")
      ->take_last();
  addDuration(command, "--forgive-after", pool.forgiveAfter,
              "Forget failures after this long without one, or 0 for never");
  addDuration(command, "--backoff", pool.backoff,
              "The first pause before a pod or a request is tried yet again");
  addDuration(command, "--list-every", pool.listEvery, "How soon a change that the watch missed is noticed");
  addDuration(command, "--lease-duration", pool.leaseDuration,
              "How long the next run waits after this one is killed");
}

void addWebhookFlags(CLI::App& command, Arguments& arguments) {
  admission::WebhookOptions& webhook = arguments.webhook;
  web::TlsFiles& tls = webhook.server.tls;
  addValue(command, "--listen", webhook.server.listen, "HOST:PORT",
           "An IP address, or none for all, and a port")
      ->required();
  addValue(command, "--tls-cert", tls.certificate, "FILE", "In PEM; read again when it changes")->required();
  addValue(command, "--tls-key", tls.key, "FILE", "Its key")->required();
  CLI::Option* authority = addValue(command, "--client-ca", tls.clientAuthority, "FILE",
                                    "Take reviews only from clients with a certificate that this has signed");
  addValue(command, "--client-name", tls.clientName, "NAME", "And only if that has this common name")
      ->needs(authority);

  addValue(command, "--scheduler", arguments.options.scheduler, "NAME",
           "The plugin where a namespace names none");
  addValue(command, "--queue", arguments.options.queue, "NAME", "The queue where a namespace names none");
  addValue(command, "--priority-class", arguments.options.priorityClass, "NAME", "Likewise");
  addStepFlags(command, arguments.options);
  command.add_flag("--overwrite", arguments.options.overwrite,
                   "Remove another scheduler's name and keys instead of refusing the pod");
  const auto addNames = [&](const char* name, std::vector<std::string>& names, const std::string& help) {
    const auto set = [&names](const std::string& text) {
      names = split(text, ',');
      std::erase(names, "");
    };
    command.add_option_function<std::string>(name, set, help)->type_name("A,B")->take_last();
  };
  addNames("--tenant-schedulers", webhook.tenancy.schedulers,
           "Further plugins that namespaces and workloads may choose; default none");
  addNames("--tenant-annotations", webhook.tenancy.annotations,
           "The annotations that workloads may use; default " + join(webhook.tenancy.annotations, ","));

  command.add_flag("--fail-open", webhook.failsOpen,
                   "When the cluster or a plugin fails, admit the pod as it is instead of refusing it");
  addDuration(command, "--grace", webhook.grace, "How long a group waits for its first pod");
  addDuration(command, "--sizing-timeout", webhook.sizingTimeout,
              "How long a Spark driver waits at its gate");
  addDuration(command, "--list-every", webhook.listEvery,
              "How soon a change that no watch showed is noticed");
  addDuration(command, "--drain", webhook.drain, "How long it goes on serving after SIGTERM");
  addValue(command, "--log-level", arguments.logLevel, "LEVEL", "debug, info (the default), warning or error")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}).description(""));
}

void addSnapshotFlag(CLI::App& command, Arguments& arguments, const std::string& kinds) {
  addList(command, "--snapshot", arguments.snapshots, "FILE",
          "Instead of a cluster, what `kubectl get " + kinds + " -A -o json` printed; repeatable");
}

using Handler = ExitCode (*)(const Arguments&);

/// Returns what each command does.
std::map<const CLI::App*, Handler> addCommands(CLI::App& app, Arguments& arguments) {
  std::map<const CLI::App*, Handler> handlers;
  const auto add = [&](CLI::App& parent, const char* name, Handler handler, const char* summary,
                       const std::string& example) -> CLI::App& {
    CLI::App* command = parent.add_subcommand(name, summary);
    command->footer("Example:\n  gangline " + example + "\n");
    handlers[command] = handler;
    return *command;
  };
  Options& options = arguments.options;

  CLI::App& rendering = add(app, "render", render, "Print the manifests with each workload made a gang",
                            "render -f job.yaml --scheduler volcano --queue default | kubectl apply -f -");
  addPlanningFlags(rendering, arguments);
  CLI::Option* format = addOutputFlag(rendering, arguments, {"yaml", "json"});
  rendering.add_flag("--krm", arguments.krm, "Work as a kustomize function: read and print a ResourceList")
      ->excludes(format);

  CLI::App& explaining = add(app, "explain", explain, "Show each gang's roles, sizes, steps and guarantee",
                             "explain -f job.yaml --scheduler kueue --queue team");
  addPlanningFlags(explaining, arguments);
  addOutputFlag(explaining, arguments, {"text", "json"});

  CLI::App& fitting =
      add(app, "fit", fit, "Say whether each gang would start now, or what is short; exits with 3 if not",
          "fit -f job.yaml --scheduler volcano --queue default");
  addPlanningFlags(fitting, arguments, "Only objects with these labels");
  addOutputFlag(fitting, arguments, {"text", "wide", "json"});
  addSnapshotFlag(fitting, arguments, "nodes,pods");
  addAccessFlags(fitting, arguments.cluster);

  CLI::App& submitting =
      add(app, "submit", submit, "Create each gang on the cluster whole, or leave nothing of it",
          "submit -f job.yaml --scheduler volcano --queue default --wait");
  addPlanningFlags(submitting, arguments, "Only objects with these labels");
  addOutputFlag(submitting, arguments, {"text", "yaml", "json"});
  addWaitFlags(submitting, arguments, "Wait until each gang's minimum is bound to nodes");
  submitting.add_flag("--skip-checks", arguments.skipChecks,
                      "Do not try the pods, the queue or the quota first");
  addClusterFlags(submitting, arguments,
                  "=client asks no cluster; =server has it check everything, and store nothing");

  CLI::App& asking =
      add(app, "status", status, "List the gangs on the cluster, or say why one is waiting", "status train");
  asking
      .add_option("NAME", arguments.names,
                  "A gang's name, or KIND/NAME, for its roles and the reason of a wait")
      ->type_name("");
  addValue(asking, "-n,--namespace", options.namespaceName, "NAME", "Else the context's");
  asking.add_flag("-A,--all-namespaces", arguments.allNamespaces, "Look in every namespace");
  addValue(asking, "-l,--selector", options.selector, "SELECTOR", "Only workloads with these labels");
  addOutputFlag(asking, arguments, {"text", "json"});
  addSnapshotFlag(asking, arguments, "nodes,pods,events,jobs,...");
  asking.add_flag("-w,--watch", arguments.watch, "Go on, and print each gang that changes")
      ->excludes("--snapshot");
  addAccessFlags(asking, arguments.cluster);
  addConfigFlags(asking, options);

  CLI::App& running =
      add(app, "run", run, "Launch or adopt an Application, and keep its pods at the wanted counts",
          "run -f app.yaml --scheduler volcano --queue default");
  addPlanningFlags(running, arguments, "Only objects with these labels");
  addPoolFlags(running, arguments.pool);
  running.add_flag("--skip-checks", arguments.skipChecks,
                   "Do not try the pods, the queue or the quota first");
  addAccessFlags(running, arguments.cluster);

  CLI::App& scaling = add(app, "scale", scale, "Change how many pods the roles of an Application have",
                          "scale wordcount worker=8");
  scaling
      .add_option("NAME_AND_COUNTS", arguments.names, "The Application, and ROLE=N for each role to change")
      ->type_name("");
  addValue(scaling, "-n,--namespace", options.namespaceName, "NAME", "Else the context's");
  addAccessFlags(scaling, arguments.cluster);
  addConfigFlags(scaling, options);

  CLI::App& serving =
      add(app, "serve", serve, "Be an admission webhook that makes gangs of the pods that others create",
          "serve --listen :8443 --tls-cert tls.crt --tls-key tls.key --scheduler volcano");
  addWebhookFlags(serving, arguments);
  addAccessFlags(serving, arguments.cluster);
  addConfigFlags(serving, options);

  CLI::App& deleting =
      add(app, "delete", deleteGangs, "Remove gangs, with all that was added for them", "delete train");
  deleting.add_option("NAME", arguments.names, "A gang's name, or KIND/NAME")->type_name("");
  addFileFlags(deleting, arguments, "With -f, only workloads with these labels", false);
  addValue(deleting, "-n,--namespace", options.namespaceName, "NAME", "Else the context's");
  deleting.add_flag("--ignore-not-found", arguments.ignoreNotFound, "A gang that is not there is no error");
  addWaitFlags(deleting, arguments, "Wait until the pods are gone");
  addClusterFlags(deleting, arguments, "Only print what would be deleted; =server has the cluster check it");
  addConfigFlags(deleting, options);

  CLI::App& collecting =
      add(app, "gc", collectGarbage, "Release groups whose work has ended or never came", "gc -A --dry-run");
  addValue(collecting, "-n,--namespace", options.namespaceName, "NAME", "Else the context's");
  collecting.add_flag("-A,--all-namespaces", arguments.allNamespaces, "Look in every namespace");
  addDuration(collecting, "--grace", arguments.grace, "Younger groups are left alone");
  addClusterFlags(collecting, arguments,
                  "Only print what would be released; =server has the cluster check it");
  addConfigFlags(collecting, options);

  CLI::App& plugins = *app.add_subcommand("plugins", "Work with plugins");
  CLI::App& listing =
      add(plugins, "list", listPlugins, "List the installed plugins, without loading them", "plugins list");
  addConfigFlags(listing, options);
  addOutputFlag(listing, arguments, {"text", "json"});
  return handlers;
}

int runCommandLine(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Puts any Kubernetes workload under any gang scheduler.", "gangline");
  app.set_version_flag("--version", "gangline " GANGLINE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  const auto handlers = addCommands(app, arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw Error({std::string(error.what()) + "; see --help"});
  }

  if (const fs::path shipped = shippedPluginDir(); !shipped.empty()) {
    arguments.options.fallbackPluginDirs.push_back(shipped);
  }
  arguments.options = withEnvironment(std::move(arguments.options));
  for (const auto& [command, handler] : handlers) {
    if (command->parsed()) return handler(arguments);
  }
  std::cerr << app.help();
  return badInput;
}

}  // namespace
}  // namespace gangline::cli

int main(int argc, char** argv) {
  using namespace gangline;
  try {
    return cli::runCommandLine(argc, argv);
  } catch (const Error& error) {
    cli::printError(error.diagnostic());
    return error.cause() == Error::Cause::input ? cli::badInput : cli::failure;
  } catch (const std::exception& error) {
    cli::printError({error.what()});
    return cli::failure;
  }
}
