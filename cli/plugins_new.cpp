#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "commands.hpp"
#include "embedded.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

void checkNewName(const std::string& name) {
  if (!isDnsLabel(name)) {
    throw Error(
        {inQuotes(name) + " cannot be a plugin's name; use at most 63 lower-case letters, digits and `-`"});
  }
  // The first is gangline's; Meson gives no target one of the others.
  constexpr std::array reserved = {"none", "all",       "benchmark", "clean",       "coverage",
                                   "dist", "phony",     "distcheck", "reconfigure", "install",
                                   "test", "uninstall", "scan-build"};
  if (std::ranges::count(reserved, name) > 0 || name.starts_with("meson-")) {
    throw Error({fmt::format("the name {0} is reserved; try my-{0}", name)});
  }
}

std::string renamed(std::string_view text, const std::string& name) {
  constexpr std::string_view placeholder = "starter";
  std::string result;
  for (auto at = text.find(placeholder); at != npos; at = text.find(placeholder)) {
    result.append(text.substr(0, at)).append(name);
    text.remove_prefix(at + placeholder.size());
  }
  return result.append(text);
}

}  // namespace

ExitCode newPlugin(const Arguments& arguments) {
  const std::string& name = arguments.operand;
  checkNewName(name);
  const std::filesystem::path folder = name;
  if (std::error_code fault; !std::filesystem::create_directory(folder, fault)) {
    throw Error({.message = fault && fault != std::errc::file_exists
                                ? "cannot be created: " + fault.message()
                                : "exists; remove it, or choose another name",
                 .file = name});
  }
  std::string created;
  const bool isGo = arguments.language == "go";
  auto files = embeddedFiles(isGo ? "plugin-go" : "plugin");
  if (isGo) {
    files.insert(*embeddedFiles("plugin").find("starter.yaml"));
    files.insert(*embeddedFiles("gangline").find("plugin.h"));
  }
  for (const auto& [file, text] : files) {
    const std::filesystem::path path = folder / renamed(file, name);
    if (!(std::ofstream(path) << renamed(text, name) << std::flush)) {
      std::filesystem::remove_all(folder);
      throw std::runtime_error("cannot write " + path.string());
    }
    created += path.string() + "\n";
  }
  printData(created);
  fmt::print(
      stderr, "\nBuild and test it:\n  cd {} && {}\n", name,
      isGo ? fmt::format("go build -buildmode=c-shared -o {0}.so && gangline plugins check {0}.so", name)
           : "meson setup build && meson test -C build");
  return success;
}

}  // namespace gangline::cli
