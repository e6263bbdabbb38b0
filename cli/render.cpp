#include "commands.hpp"
#include "gangline/renderer.hpp"
#include "terminal.hpp"

namespace gangline::cli {

namespace {

Rendering asFunction(const Arguments& arguments) {
  std::vector<Source> sources = readInput(arguments);
  if (sources.size() != 1) throw Error({"--krm takes one ResourceList; pass one file, or pipe it in"});
  return renderResourceList(arguments.options, std::move(sources.front()));
}

Rendering asFilter(const Arguments& arguments) {
  const Renderer renderer(arguments.options);
  return renderer.render(readInput(arguments),
                         arguments.output == "json" ? OutputFormat::json : OutputFormat::yaml);
}

}  // namespace

ExitCode render(const Arguments& arguments) {
  const Rendering rendering = arguments.krm ? asFunction(arguments) : asFilter(arguments);
  return conclude(rendering.text, rendering.warnings, arguments);
}

}  // namespace gangline::cli
