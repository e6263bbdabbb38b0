// The command line's grammar. It is all in this file because CLI11 is slow to compile.

#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include "gangline/error.hpp"
#include "manifest/text.hpp"
#include "system/clock.hpp"

namespace gangline::cli {
namespace {

constexpr std::string_view exampleHead = "Example:\n  gangline ";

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
  addList(command, "--step", options.steps, "PLUGIN",
          "A further plugin, run before the scheduler; repeatable");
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
  addValue(command, "--scheduler", options.scheduler, "PLUGIN",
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
  return addValue(command, "-o,--output", arguments.output, join(formats, "|"),
                  "The format; default " + formats.front())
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

  addValue(command, "--scheduler", arguments.options.scheduler, "PLUGIN",
           "The plugin where a namespace names none");
  addValue(command, "--queue", arguments.options.queue, "NAME", "The queue where a namespace names none");
  addValue(command, "--priority-class", arguments.options.priorityClass, "NAME",
           "The priority class where a namespace names none");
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
  addValue(command, "--log-level", arguments.logLevel, "debug|info|warning|error",
           "The least that is logged; default info")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}).description(""));
}

void addSnapshotFlag(CLI::App& command, Arguments& arguments, const std::string& kinds) {
  addList(command, "--snapshot", arguments.snapshots, "FILE",
          "Instead of a cluster, what `kubectl get " + kinds + " -A -o json` printed; repeatable");
}

/// Returns what each command does.
std::map<const CLI::App*, Handler> addCommands(CLI::App& app, Arguments& arguments) {
  std::map<const CLI::App*, Handler> handlers;
  const auto add = [&](CLI::App& parent, const char* name, Handler handler, const char* summary,
                       const std::string& example) -> CLI::App& {
    CLI::App* command = parent.add_subcommand(name, summary);
    command->footer(std::string(exampleHead) + example + "\n");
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
                  "Store nothing. Alone or as =client it asks no cluster; =server has that check everything");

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

  CLI::App& running = add(
      app, "run", run, "Keep the pods of an Application, gangline's own kind for programs with no operator",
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

  CLI::App& starting =
      add(plugins, "new", newPlugin, "Write a working plugin's project to ./NAME", "plugins new acme");
  addValue(starting, "NAME", arguments.operand, "", "What --scheduler will call it")->required();

  CLI::App& checking =
      add(plugins, "check", checkPlugin, "Run the conformance suite on a plugin; exits with 1 if it fails",
          "plugins check build/acme.so");
  addValue(checking, "FILE", arguments.operand, "", "Its NAME.so")->required();
  addList(checking, "-f,--filename", arguments.files, "FILE",
          "Manifests to try besides the suite's own; repeatable");
  addValue(checking, "--queue", options.queue, "NAME", "The gangs' queue; else the config's, or `default`");
  addConfigFlags(checking, options);
  addOutputFlag(checking, arguments, {"text", "json"});

  CLI::App& completing =
      add(app, "completion", printCompletion, "Print the script by which a shell completes these commands",
          "completion bash >~/.local/share/bash-completion/completions/gangline");
  addValue(completing, "SHELL", arguments.operand, "bash|zsh", "The shell")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh"}).description(""));
  return handlers;
}

Grammar grammarOf(const CLI::App& command) {
  const std::string footer = command.get_footer();
  const auto example = footer.find(exampleHead);
  Grammar grammar{command.get_name(), command.get_description(),
                  example == npos ? "" : std::string(trim(footer.substr(example + exampleHead.size())))};
  for (const CLI::Option* option : command.get_options()) {
    Grammar::Flag flag{
        {}, option->get_expected_max() == 0 ? "" : option->get_type_name(), option->get_description()};
    for (const auto& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const auto& name : option->get_lnames()) flag.names.push_back("--" + name);
    if (option->get_positional()) flag.names = {option->get_name()};
    if (option->get_name() == "FILE") flag.value = "FILE";
    (option->get_positional() ? grammar.operands : grammar.flags).push_back(std::move(flag));
  }
  for (const CLI::App* next : command.get_subcommands({})) grammar.commands.push_back(grammarOf(*next));
  return grammar;
}

/// CLI11 names the words that it did not expect, but not what they may have been meant as.
std::string hintFor(const CLI::App& app) {
  const CLI::App* command = &app;
  std::string path = "gangline";
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += " " + command->get_name();
  }
  const std::vector<std::string> extras = app.remaining(true);
  const std::map<std::string, std::string> kubectls = {{"apply", "submit"},    {"create", "submit"},
                                                       {"describe", "status"}, {"get", "status"},
                                                       {"list", "status"},     {"template", "render"}};
  if (command == &app && !extras.empty() && kubectls.contains(extras.front())) {
    return "did you mean " + inQuotes(kubectls.at(extras.front())) + "?";
  }
  if (command != &app && !app.remaining().empty()) return "flags go after the command";
  const Grammar grammar = grammarOf(*command);
  std::vector<std::string> known;
  known.reserve(grammar.flags.size() + grammar.commands.size());
  for (const auto& flag : grammar.flags) known.push_back(flag.names.back());
  for (const auto& next : grammar.commands) known.push_back(next.name);
  const std::string guess =
      extras.empty() ? "" : suggest(extras.front().substr(0, extras.front().find('=')), known);
  return guess.ends_with('?') ? guess : "see `" + path + " --help`";
}

}  // namespace

Invocation readCommandLine(int argc, char** argv) {
  Invocation invocation;
  Arguments& arguments = invocation.arguments;
  CLI::App app("Puts any Kubernetes workload under any gang scheduler.", "gangline");
  app.set_version_flag("--version", "gangline " GANGLINE_VERSION);
  app.footer(std::string(exampleHead) +
             "explain -f job.yaml --scheduler volcano --queue default\n\n"
             "Each command has a --help. `man gangline` has them all, and says where the manual is.");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  const auto handlers = addCommands(app, arguments);

  // These are for shells and for the build, and take their words as they come.
  if (const std::string_view first = argc > 1 ? argv[1] : ""; first == "__complete" || first == "__manual") {
    arguments.grammar = grammarOf(app);
    arguments.names.assign(argv + 2, argv + argc);
    invocation.handler = first == "__complete" ? complete : printManual;
    return invocation;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw Error({std::string(error.what()) + "; " + hintFor(app)});
    app.exit(error);
    return invocation;
  }
  for (const auto& [command, handler] : handlers) {
    if (command->parsed()) invocation.handler = handler;
  }
  if (invocation.handler != nullptr) return invocation;
  std::cerr << app.help();
  throw Error({"name a command"});
}

}  // namespace gangline::cli
