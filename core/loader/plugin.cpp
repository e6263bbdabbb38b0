#include "loader/plugin.hpp"

#include <fmt/core.h>

#include "loader/plugin_options.hpp"
#include "loader/protocol.hpp"
#include "loader/shared_library.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

struct Reply {
  std::string text;
  bool lost = false;
};

/// Called by the plugin, so it may not throw.
void collect(void* context, const char* json, std::size_t size) noexcept {
  auto& reply = *static_cast<Reply*>(context);
  try {
    reply.lost = reply.lost || json == nullptr || size > limits::documentBytes - reply.text.size();
    if (!reply.lost) reply.text.append(json, size);
  } catch (const std::bad_alloc&) {
    reply.lost = true;
  }
}

/// Turns calls across the C boundary into values and Errors.
class Connection {
 public:
  Connection(std::string name, std::filesystem::path file)
      : name_(std::move(name)), file_(std::move(file)), plugin_(openPlugin(file_)) {}

  /// Calls the plugin, and passes its answer to `read`. An Error from `read` is reported as the plugin's
  /// fault. An operation that the plugin does not know has an empty answer, unless it is `required`.
  template <typename Read>
  auto ask(const char* operation, const std::string& request, bool required, const Read& read) const {
    const Json answer = call(operation, request, required);
    const Origin origin;
    try {
      return read(Field(answer, origin));
    } catch (const Error& error) {
      fail(fmt::format("gave a bad answer to `{}`: {}", operation, error.what()));
    }
  }

  void blameOptionsOn(std::map<std::string, Origin> origins) { optionOrigins_ = std::move(origins); }

 private:
  [[noreturn]] void fail(const std::string& what) const {
    throw Error({fmt::format("plugin {} ({}) {}", name_, file_.string(), what)}, Error::Cause::plugin);
  }

  [[noreturn]] void refuse(const Json& answer) const {
    const std::string message(textAt(answer, {"message"}));
    const auto option = optionOrigins_.find(std::string(textAt(answer, {"option"})));
    if (option != optionOrigins_.end()) throw option->second.error(message);
    throw Error({name_ + ": " + message});
  }

  [[nodiscard]] Json call(const char* operation, const std::string& request, bool required) const {
    Reply reply;
    int status = GANGLINE_FAILED;
    try {
      status = plugin_->call(operation, request.c_str(), request.size(), collect, &reply);
    } catch (const std::exception& error) {
      fail(fmt::format("threw an exception in `{}`: {}", operation, error.what()));
    } catch (...) {
      fail(fmt::format("threw an exception in `{}`", operation));
    }
    if (status == GANGLINE_NOT_SUPPORTED && !required) return nullptr;
    if (status == GANGLINE_NOT_SUPPORTED) fail(fmt::format("does not support `{}`", operation));
    if (reply.lost) fail(fmt::format("gave a null or oversized answer to `{}`", operation));

    Json answer;
    try {
      answer = readJson(reply.text);
    } catch (const SyntaxError& error) {
      fail(fmt::format("gave a bad answer to `{}`, with status {}: {}", operation, status, error.what()));
    }
    if (!answer.is_object()) {
      fail(fmt::format("gave a bad answer to `{}`: it is not a JSON object", operation));
    }
    if (status == GANGLINE_REFUSED) refuse(answer);
    if (status != GANGLINE_OK) {
      fail(fmt::format("failed in `{}`: {}", operation, textAt(answer, {"message"})));
    }
    return answer;
  }

  std::string name_;
  std::filesystem::path file_;
  std::shared_ptr<const gangline_plugin> plugin_;
  std::map<std::string, Origin> optionOrigins_;
};

}  // namespace

std::vector<std::string> featuresOf(const std::string& name, const std::filesystem::path& file) {
  return Connection(name, file).ask("describe", "{}", false, [](const Field& answer) {
    return answer["features"].texts();
  });
}

LoadedPlugin loadPlugin(const std::string& name, const std::filesystem::path& file,
                        const Settings& settings) {
  const auto connection = std::make_shared<Connection>(name, file);
  PluginDescription description = connection->ask("describe", "{}", false, readDescription);

  const bool hasOwnQueue = description.scheduler && description.scheduler->hasQueues &&
                           description.scheduler->features.contains(features::queued);
  if (hasOwnQueue) description.options.push_back({"queue", "string", {}});

  const auto given = settings.pluginOptions.find(name);
  ResolvedOptions resolved;
  if (given != settings.pluginOptions.end()) resolved = resolveOptions(given->second, description.options);
  connection->blameOptionsOn(std::move(resolved.origins));
  const std::string options = resolved.values.dump();
  connection->ask("check", fmt::format(R"({{"options":{}}})", options), false, [](const Field&) {});

  Scheduler calls;
  calls.traits = description.scheduler.value_or(SchedulerTraits());
  if (hasOwnQueue) calls.ownQueue = textAt(resolved.values, {"queue"});
  calls.step.name = name;
  calls.step.options = canonicalText(resolved.values);
  calls.step.run = [connection, options](const Gang& gang) {
    return connection->ask("plan", planRequest(gang, options), true,
                           [&](const Field& answer) { return readContribution(answer, gang); });
  };
  calls.step.consult = [connection, options](const char* operation, const Gang& gang, const Json& more,
                                             const std::function<void(const Field&)>& read) {
    connection->ask(operation, planRequest(gang, options, more), false, read);
  };
  calls.release = [connection, options](const std::string& namespaceName, const std::string& group) {
    return connection->ask("release", releaseRequest(namespaceName, group, options), false,
                           [&](const Field& answer) { return readRelease(answer, namespaceName); });
  };
  calls.resize = [connection, options](const Gang& gang) {
    return connection->ask("resize", planRequest(gang, options), false, readResizing);
  };
  calls.suspend = [connection, options](const Gang& gang) {
    return connection->ask("suspend", planRequest(gang, options), false, readSuspensionRules);
  };
  return {std::move(calls), description.scheduler.has_value()};
}

}  // namespace gangline
