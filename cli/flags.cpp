#include "flags.hpp"

#include "gangline/error.hpp"
#include "manifest/text.hpp"

namespace gangline::cli {
namespace {

void addStepFlags(CLI::App& command, Options& options) {
  addList(command, "--step", options.steps, "PLUGIN",
          "A further plugin, run before the scheduler; repeatable");
  addList(command, "--pod-template", options.podTemplates, "[ROLE=]FILE",
          "Merged over every pod, or over one role's; repeatable");
}

void addQueueingFlag(CLI::App& command, Options& options) {
  addValue(command, "--queueing", options.queueing, "PLUGIN",
           "A plugin that admits the gang before the scheduler places it, such as kueue; or none");
}

}  // namespace

void addConfigFlags(CLI::App& command, Options& options) {
  addValue(
      command, "--config", options.config, "FILE",
      "The config file; else $GANGLINE_CONFIG, ~/.config/gangline/config.yaml, /etc/gangline/config.yaml");
  addList(command, "--plugin-dir", options.pluginDirs, "DIR",
          "A folder to search for NAME.so first; repeatable");
  addList(command, "--set", options.set, "KEY=VALUE",
          "Any config key, such as plugins.yunikorn.gangSchedulingStyle=Soft; repeatable");
}

void addFileFlags(CLI::App& command, Arguments& arguments, const std::string& selectorHelp, bool readsInput) {
  addList(command, "-f,--filename", arguments.files, "FILE",
          std::string("A file, a folder, or - for standard input") + (readsInput ? " (the default)" : "") +
              "; repeatable");
  command.add_flag("-R,--recursive", arguments.recursive, "Read subfolders too");
  addValue(command, "-l,--selector", arguments.options.selector, "SELECTOR", selectorHelp);
}

void addPlanningFlags(CLI::App& command, Arguments& arguments, const std::string& selectorHelp) {
  Options& options = arguments.options;
  addFileFlags(command, arguments, selectorHelp);
  addValue(command, "-n,--namespace", options.namespaceName, "NAME",
           "The namespace for workloads that name none");
  addValue(command, "--scheduler", options.scheduler, "PLUGIN",
           "The scheduler plugin, or none; see `gangline plugins list`");
  addQueueingFlag(command, options);
  addValue(command, "--queue", options.queue, "NAME", "The queue: the scheduler's, or that of --queueing");
  addValue(command, "--priority-class", options.priorityClass, "NAME", "The gang's priority class");
  addValue(command, "--require-topology", options.requireTopology, "[ROLE[/N]=]LEVEL,...",
           "Keep the gang, a role, or each N of a role within one domain, such as a rack");
  addValue(command, "--prefer-topology", options.preferTopology, "[ROLE[/N]=]LEVEL,...",
           "The same, but only if there is room");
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

void addSubmitFlags(CLI::App& command, Arguments& arguments, const std::string& dryRunHelp) {
  addPlanningFlags(command, arguments, "Only objects with these labels");
  addOutputFlag(command, arguments, {"text", "yaml", "json"});
  addWaitFlags(command, arguments, "Wait until each gang's minimum is bound to nodes");
  command.add_flag("--skip-checks", arguments.skipChecks,
                   "Do not try the pods, the queue, the quota or the nodes first");
  command.add_flag("--expect-nodes", arguments.expectNodes,
                   "Nodes will be added, so accept a gang that is too large for the present ones");
  addClusterFlags(command, arguments, dryRunHelp);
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
  addDuration(command, "--list-every", pool.listEvery, "How soon a watch that hangs is noticed");
  addDuration(command, "--lease-duration", pool.leaseDuration,
              "How long the next run waits after this one is killed");
}

void addWebhookFlags(CLI::App& command, Arguments& arguments) {
  webhook::WebhookOptions& webhook = arguments.webhook;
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
  addQueueingFlag(command, arguments.options);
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
  addDuration(command, "--grace", webhook.grace,
              "How long Spark and Flink may take to start their workers, before an Event says so");
  addDuration(command, "--sizing-timeout", webhook.sizingTimeout,
              "How long a pod waits at the scheduling gate, at most");
  addDuration(command, "--list-every", webhook.listEvery,
              "How soon a watch that hangs is noticed, and each gang is checked again");
  addDuration(command, "--drain", webhook.drain, "How long it goes on serving after SIGTERM");
  addValue(command, "--log-level", arguments.logLevel, "debug|info|warning|error",
           "The least that is logged; default info")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}).description(""));
}

void addSnapshotFlag(CLI::App& command, Arguments& arguments, const std::string& kinds) {
  addList(command, "--snapshot", arguments.snapshots, "FILE",
          "Instead of a cluster, what `kubectl get " + kinds + " -A -o json` printed; repeatable");
}

}  // namespace gangline::cli
