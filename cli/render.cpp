#include "commands.hpp"
#include "gangline/renderer.hpp"
#include "terminal.hpp"

namespace gangline::cli {

ExitCode render(const Arguments& arguments) {
  const Renderer renderer(arguments.options);
  const auto format = arguments.output == "json" ? OutputFormat::json : OutputFormat::yaml;
  const Rendering rendering = renderer.render(readInput(arguments), format);
  return conclude(rendering.text, rendering.warnings, arguments);
}

}  // namespace gangline::cli
