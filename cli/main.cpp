#include <exception>
#include <filesystem>

#include "command_line.hpp"
#include "gangline/error.hpp"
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

ExitCode runCommand(int argc, char** argv) {
  auto [handler, arguments] = readCommandLine(argc, argv);
  if (const fs::path shipped = shippedPluginDir(); !shipped.empty()) {
    arguments.options.fallbackPluginDirs.push_back(shipped);
  }
  arguments.options = withEnvironment(std::move(arguments.options));
  return handler != nullptr ? handler(arguments) : success;
}

}  // namespace
}  // namespace gangline::cli

int main(int argc, char** argv) {
  using namespace gangline;
  try {
    return cli::runCommand(argc, argv);
  } catch (const Error& error) {
    cli::printError(error.diagnostic());
    return error.cause() == Error::Cause::input ? cli::badInput : cli::failure;
  } catch (const std::exception& error) {
    cli::printError({error.what()});
    return cli::failure;
  }
}
