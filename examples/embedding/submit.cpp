// Submits manifests from a program, and waits for each gang: submit SCHEDULER FILE...

#include <iostream>

#include <gangline/launcher.hpp>

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: submit SCHEDULER FILE...\n";
    return 2;
  }
  try {
    gangline::Options options;
    options.scheduler = argv[1];
    const gangline::Listener listener = {
        .onWarning = [](const gangline::Diagnostic& warning) { std::cerr << warning.describe() << '\n'; }};
    // The config, the plugin folders and the kubeconfig are found as the command finds them.
    const gangline::Launcher launcher(gangline::withEnvironment(options), {}, listener);

    for (const auto& gang : launcher.submit(gangline::readSources({argv + 2, argv + argc}))) {
      const gangline::Binding binding = launcher.waitUntilBound(gang, std::chrono::minutes(1));
      std::cout << gang.plan.gang.name << ": " << binding.bound << " of " << binding.needed
                << " pods bound\n";
      if (!binding.isWhole()) return 3;
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
