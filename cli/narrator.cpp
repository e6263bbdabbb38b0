#include "narrator.hpp"

#include <algorithm>
#include <array>
#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/core.h>

#include "interruption.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"
#include "manifest/yaml_writer.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::string kubectlNameOf(const Json& object) {
  ObjectId id = ObjectId::of(object);
  id.kind = lowerCase(id.kind);
  return printable(id.reference());
}

std::string shortTextOf(const Json& value) {
  constexpr std::size_t longest = 200;
  // Only ASCII, so that the cut splits no character.
  const std::string text = value.is_null() ? "(none)" : value.dump(-1, ' ', true);
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

/// What a dry run shows of an update.
std::string linesOf(const std::vector<FieldChange>& fields) {
  std::string lines;
  for (const auto& [field, before, after] : fields) {
    lines += fmt::format("  {}: {} -> {}\n", printable(field), shortTextOf(before), shortTextOf(after));
  }
  return lines;
}

std::size_t terminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Narrator::Narrator(const Arguments& arguments) : output_(arguments.output) {
  if (arguments.dryRun != DryRun::none) {
    suffix_ = arguments.dryRun == DryRun::server ? " (server dry run)" : " (dry run)";
  }
}

Listener Narrator::listener() {
  Listener listener{
      .onChange = [this](const Change& change) { tell(change); },
      .onWarning =
          [this](const Diagnostic& warning) {
            // Only those about the input come in thousands. A pool's go on for as long as it runs.
            print([&] { warning.file.empty() ? printWarning(warning) : warnings_.print(warning); });
          }};
  if (hasTerminal()) listener.onProgress = [this](const Progress& progress) { draw(progress); };
  return listener;
}

void Narrator::say(const std::string& text) {
  print([&] { std::fputs((printable(text) + "\n").c_str(), stderr); });
}

bool Narrator::hasTerminal() { return isatty(STDERR_FILENO) == 1; }

void Narrator::print(const std::function<void()>& write) {
  clearBar();
  if (!pinned_.empty()) std::fputs(fmt::format("\r\x1b[{}A\x1b[J", pinned_.size()).c_str(), stderr);
  write();
  // A line that wraps could not be taken back.
  for (const auto& line : pinned_) std::fputs((line.substr(0, terminalWidth() - 1) + "\n").c_str(), stderr);
}

void Narrator::pin(const std::string& lines) {
  if (hasTerminal()) print([&] { pinned_ = split(trim(lines), '\n'); });
}

void Narrator::unpin() { pinned_.clear(); }

void Narrator::finish() {
  print([&] { warnings_.sumUp(); });
  if (output_ != "yaml" && output_ != "json") return;
  const Json list = {{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(objects_)}};
  printData(output_ == "json" ? list.dump(2) + "\n" : writeYaml(list));
}

void Narrator::tell(const Change& change) {
  constexpr std::array verbs = {"created", "unchanged", "configured", "deleted"};
  hasTold_ = true;
  const bool printsObjects = output_ == "yaml" || output_ == "json";
  if (printsObjects && (change.verb == Change::Verb::created || change.verb == Change::Verb::unchanged)) {
    objects_.push_back(change.object);
    return;
  }
  if (printsObjects && !change.fields.empty() && change.note.empty()) objects_.push_back(change.object);
  std::string line = fmt::format("{} {}{}{}\n", kubectlNameOf(change.object),
                                 verbs.at(static_cast<std::size_t>(change.verb)),
                                 change.note.empty() ? "" : " (" + printable(change.note) + ")", suffix_);
  if (!suffix_.empty()) line += linesOf(change.fields);
  std::FILE* stream = printsObjects ? stderr : stdout;
  print([&] {
    std::fputs(line.c_str(), stream);
    std::fflush(stream);
  });
}

void Narrator::draw(const Progress& progress) {
  constexpr int cells = 24;
  const auto now = std::chrono::steady_clock::now();
  // What is drawn last may stand for minutes, so only the middle of a burst is left out.
  const bool isBurst = progress.total > 100 && progress.done % (progress.total / 100) != 0;
  if (progress.total == 0 || (hasBar_ && isBurst && now - lastDrawn_ < std::chrono::milliseconds(50))) return;
  lastDrawn_ = now;
  hasBar_ = true;
  const std::string filled(static_cast<std::size_t>(cells * progress.done / progress.total), '#');
  const std::string line = fmt::format("[{:.<{}}] {} of {} {}, {}", filled, cells, progress.done,
                                       progress.total, progress.activity, printable(progress.gang));
  std::fputs(("\r\x1b[K" + line.substr(0, terminalWidth() - 1)).c_str(), stderr);
}

void Narrator::clearBar() {
  if (std::exchange(hasBar_, false)) std::fputs("\r\x1b[K", stderr);
}

ExitCode withNarrator(const Arguments& arguments,
                      const std::function<ExitCode(Narrator&, const std::stop_token&)>& command) {
  const Interruption interruption;
  ExitCode code = failure;
  try {
    Narrator narrator(arguments);
    code = command(narrator, interruption.token());
  } catch (const Error& error) {
    if (!interruption.token().stop_requested()) throw;
    printError(error.diagnostic());
  }
  if (code == failure) interruption.passOn();
  return code;
}

ExitCode withLauncher(
    const Arguments& arguments,
    const std::function<ExitCode(const Launcher&, Narrator&, const std::stop_token&)>& command) {
  return withNarrator(arguments, [&](Narrator& narrator, const std::stop_token& stop) {
    return command(Launcher(arguments.options, arguments.cluster, narrator.listener()), narrator, stop);
  });
}

}  // namespace gangline::cli
