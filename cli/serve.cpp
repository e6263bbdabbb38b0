#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "allocator.hpp"
#include "commands.hpp"
#include "interruption.hpp"

namespace gangline::cli {
namespace {

spdlog::level::level_enum levelOf(LogEntry::Level level) {
  constexpr std::array levels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                 spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

}  // namespace

ExitCode serve(const Arguments& arguments) {
  returnFreedMemoryAtOnce();
  const Interruption interruption;
  spdlog::logger logger("gangline", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_level(spdlog::level::from_str(arguments.logLevel));
  // One JSON object a line. The message brings its own members, and the closing brace.
  logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)", spdlog::pattern_time_type::utc);

  const auto log = [&](const LogEntry& entry) {
    if (!logger.should_log(levelOf(entry.level))) return;
    Json line = {{"message", entry.message}};
    line.update(entry.fields);
    const std::string text = line.dump(-1, ' ', true, Json::error_handler_t::replace);
    logger.log(levelOf(entry.level), std::string_view(text).substr(1));
  };
  webhook::serve(arguments.options, arguments.cluster, arguments.webhook, log, interruption.token());
  return success;
}

}  // namespace gangline::cli
