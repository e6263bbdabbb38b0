#include <fmt/core.h>

#include "manifest/text.hpp"
#include "status_text.hpp"
#include "survey/surveyor.hpp"

namespace gangline::cli {
namespace {

/// Prints each gang that is new or has changed, as `kubectl get --watch` does.
class StatusPrinter {
 public:
  explicit StatusPrinter(const Arguments& arguments)
      : arguments_(arguments), widest_(statusHeader(arguments.allNamespaces)) {}

  void print(const RollCall& roll) {
    for (const auto& warning : roll.warnings) warnOnce(warning);
    std::map<Identity, GangStatus> now;
    std::vector<GangStatus> changed;
    for (const GangStatus& gang : roll.gangs) {
      const auto before = shown_.extract({gang.id, gang.group});
      if (before.empty() || gistOf(before.mapped()) != gistOf(gang)) changed.push_back(gang);
      now.emplace(Identity(gang.id, gang.group), gang);
    }
    for (const auto& [identity, gang] : std::exchange(shown_, std::move(now))) {
      changed.push_back(
          {gang.id, gang.scheduler, gang.queue, gang.group, gang.created, GangStatus::State::gone});
    }
    if (changed.empty() && (arguments_.watch || arguments_.output != "json")) return;
    printData(textOf(changed, roll.time));
    hasPrinted_ = true;
  }

  void warnOnce(const Diagnostic& warning) {
    if (warned_.insert(warning.describe()).second) printWarning(warning);
  }

 private:
  using Identity = std::pair<ObjectId, std::string>;

  /// The use of the nodes, and the counts in a scheduler's message, change all the time.
  [[nodiscard]] Json gistOf(const GangStatus& gang) const {
    return Json::array(
        {statusRow(gang, {}, false), arguments_.names.empty() ? Json() : statusAsJson(gang)["roles"]});
  }

  std::string textOf(const std::vector<GangStatus>& gangs, Timestamp time) {
    if (arguments_.output == "json") {
      Json list = Json::array();
      for (const GangStatus& gang : gangs) list.push_back(statusAsJson(gang));
      return jsonText(list);
    }
    if (arguments_.names.empty()) return tableOf(gangs, time);
    std::vector<std::string> sections(hasPrinted_ ? 1 : 0);
    for (const GangStatus& gang : gangs) sections.push_back(statusInDetail(gang, time));
    return join(sections, "\n");
  }

  /// Later rows line up with the earlier ones, through a first row that is not printed.
  std::string tableOf(const std::vector<GangStatus>& gangs, Timestamp time) {
    Rows rows(1);
    if (!hasPrinted_) rows.push_back(widest_);
    for (const GangStatus& gang : gangs) {
      const auto& row = rows.emplace_back(statusRow(gang, time, arguments_.allNamespaces));
      for (std::size_t i = 0; i < row.size(); ++i) {
        widest_[i].resize(std::max(widest_[i].size(), row[i].size()), ' ');
      }
    }
    rows.front() = widest_;
    const std::string text = table(rows);
    return text.substr(text.find('\n') + 1);
  }

  const Arguments& arguments_;
  Rows::value_type widest_;
  std::map<Identity, GangStatus> shown_;
  std::set<std::string> warned_;
  bool hasPrinted_ = false;
};

void requireAllNamed(const RollCall& roll, const std::string& place) {
  if (roll.notFound.empty()) return;
  throw Error({fmt::format("there is no gang {} {}; `gangline status -A` lists all",
                           join(roll.notFound, " or "), place)},
              Error::Cause::cluster);
}

[[noreturn]] void watch(Surveyor& surveyor, StatusPrinter& printer, const Arguments& arguments,
                        Duration firstPass) {
  // A large cluster is read less often, so that a watch costs it a tenth of what a loop would.
  constexpr Duration shortestPause = std::chrono::seconds(2);
  for (Duration pass = firstPass;;) {
    pause(std::max(shortestPause, pass * 10), {});
    const Deadline start = deadlineIn({});
    try {
      printer.print(surveyor.status(arguments.names, arguments.allNamespaces));
      pass = std::chrono::duration_cast<Duration>(deadlineIn({}) - start);
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::noAnswer) throw;
      printer.warnOnce(error.diagnostic());
    }
  }
}

}  // namespace

ExitCode status(const Arguments& arguments) {
  Surveyor surveyor(arguments.options, arguments.cluster, arguments.snapshots, {.onWarning = printWarning});
  const Deadline start = deadlineIn({});
  const RollCall roll = surveyor.status(arguments.names, arguments.allNamespaces);
  StatusPrinter printer(arguments);
  printer.print(roll);
  if (arguments.watch) {
    watch(surveyor, printer, arguments, std::chrono::duration_cast<Duration>(deadlineIn({}) - start));
  }

  const std::string place =
      arguments.allNamespaces ? "in any namespace" : "in the namespace " + surveyor.usualNamespace();
  requireAllNamed(roll, place);
  if (roll.gangs.empty() && arguments.output != "json") {
    std::fputs(("no gangs " + printable(place) + "\n").c_str(), stderr);
  }
  return success;
}

}  // namespace gangline::cli
