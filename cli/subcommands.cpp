#include "subcommands.hpp"

#include "flags.hpp"

namespace gangline::cli {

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
      add(app, "submit", submit, "Create each gang on the cluster, and roll back one that cannot start",
          "submit -f job.yaml --scheduler volcano --queue default --wait");
  addSubmitFlags(submitting, arguments,
                 "Store nothing. Alone or as =client it asks no cluster; =server has that check everything");

  CLI::App& applying =
      add(app, "apply", apply, "Create each gang, or bring the one that exists in line with its manifest",
          "apply -f job.yaml --scheduler volcano --queue default --dry-run");
  applying.add_flag("--force", arguments.force,
                    "Delete a gang that cannot be changed in place, with its pods, and create it anew");
  addSubmitFlags(applying, arguments, "Store nothing, and print the fields that would change");

  const auto addSwitchFlags = [&](CLI::App& command) {
    command.add_option("NAME", arguments.names, "A gang's name, or KIND/NAME")->type_name("")->required();
    addValue(command, "-n,--namespace", options.namespaceName, "NAME", "Else the context's");
    addClusterFlags(command, arguments, "Only print what would change; =server has the cluster check it");
    addConfigFlags(command, options);
  };
  addSwitchFlags(
      add(app, "suspend", suspend, "Stop gangs' pods, and give back all that they hold", "suspend train"));
  addSwitchFlags(add(app, "resume", resume, "Start suspended gangs again", "resume train"));

  CLI::App& asking =
      add(app, "status", status, "List the gangs on the cluster, or say why one is waiting", "status train");
  asking
      .add_option("NAME", arguments.names,
                  "A gang's name, or KIND/NAME, for its roles and the reason of a wait")
      ->type_name("");
  addFileFlags(asking, arguments, "Only workloads with these labels", false);
  addValue(asking, "-n,--namespace", options.namespaceName, "NAME", "Else the context's");
  asking.add_flag("-A,--all-namespaces", arguments.allNamespaces, "Look in every namespace")->excludes("-f");
  addOutputFlag(asking, arguments, {"text", "wide", "json"});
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

  CLI::App& kinds =
      add(app, "kinds", listKinds, "List the kinds of workload, and where each is defined", "kinds");
  addConfigFlags(kinds, options);
  addOutputFlag(kinds, arguments, {"text", "json"});

  CLI::App& plugins = *app.add_subcommand("plugins", "Work with plugins");
  CLI::App& listing =
      add(plugins, "list", listPlugins, "List the installed plugins, and their features", "plugins list");
  addConfigFlags(listing, options);
  addOutputFlag(listing, arguments, {"text", "json"});

  CLI::App& starting =
      add(plugins, "new", newPlugin, "Write a working plugin's project to ./NAME", "plugins new acme");
  addValue(starting, "NAME", arguments.operand, "", "What --scheduler will call it")->required();
  addValue(starting, "--language", arguments.language, "c++|go", "Default c++")
      ->check(CLI::IsMember({"c++", "go"}).description(""));

  CLI::App& checking =
      add(plugins, "check", checkPlugin, "Run the conformance suite on a plugin; exits with 1 if it fails",
          "plugins check build/acme.so");
  addValue(checking, "FILE", arguments.operand, "", "Its NAME.so")->required();
  addList(checking, "-f,--filename", arguments.files, "FILE",
          "The scheduler's CRDs, and manifests to try besides the suite's own; repeatable");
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

}  // namespace gangline::cli
