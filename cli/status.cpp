#include "status/status.hpp"

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "status/trimming.hpp"
#include "status_text.hpp"

namespace gangline::cli {
namespace {

/// Prints each gang that is new or has changed, as `kubectl get --watch` does.
class StatusPrinter {
 public:
  StatusPrinter(const Arguments& arguments, const StatusQuery& query)
      : arguments_(arguments),
        isInDetail_(!query.begin()->second.empty()),
        columns_{arguments.allNamespaces || query.size() > 1, arguments.output == "wide"},
        widest_(statusHeader(columns_)) {}

  void print(const StatusReport& report) {
    for (const auto& warning : report.warnings) warnOnce(warning);
    std::map<Identity, GangStatus> now;
    std::vector<GangStatus> changed;
    std::set<std::pair<ObjectId, std::string>> regrouped;  // By replica.
    for (const GangStatus& gang : report.gangs) {
      const auto before = shown_.extract({gang.id, gang.group, gang.replica});
      if (before.empty()) regrouped.emplace(gang.id, gang.replica);
      if (before.empty() || summaryOf(before.mapped()) != summaryOf(gang)) changed.push_back(gang);
      now.emplace(Identity(gang.id, gang.group, gang.replica), gang);
    }
    for (const auto& [identity, gang] : std::exchange(shown_, std::move(now))) {
      if (regrouped.contains({gang.id, gang.replica})) continue;  // It goes on under another group.
      changed.push_back({gang.id, gang.scheduler, gang.queue, gang.group, gang.created, gang.replica,
                         GangStatus::State::gone});
    }
    if (changed.empty() && (arguments_.watch || arguments_.output != "json")) return;
    printData(textOf(changed, report.time));
    hasPrinted_ = true;
  }

  void warnOnce(const Diagnostic& warning) {
    if (warned_.insert(warning.describe()).second) printWarning(warning);
  }

 private:
  using Identity = std::tuple<ObjectId, std::string, std::string>;

  /// What counts as a change. The nodes' usage and a scheduler's message are left out, since they change
  /// often.
  [[nodiscard]] Json summaryOf(const GangStatus& gang) const {
    return Json::array({statusRow(gang, {}, {}), isInDetail_ ? statusAsJson(gang)["roles"] : Json()});
  }

  std::string textOf(const std::vector<GangStatus>& gangs, Timestamp time) {
    if (arguments_.output == "json") {
      Json list = Json::array();
      for (const GangStatus& gang : gangs) list.push_back(statusAsJson(gang));
      return jsonText(list);
    }
    if (!isInDetail_ || columns_.isWide) return tableOf(gangs, time);
    std::vector<std::string> sections(hasPrinted_ ? 1 : 0);
    for (const GangStatus& gang : gangs) sections.push_back(statusInDetail(gang, time));
    return join(sections, "\n");
  }

  /// Later rows line up with the earlier ones, through a first row that is not printed.
  std::string tableOf(const std::vector<GangStatus>& gangs, Timestamp time) {
    Rows rows(1);
    if (!hasPrinted_) rows.push_back(widest_);
    for (const GangStatus& gang : gangs) {
      const auto& row = rows.emplace_back(statusRow(gang, time, columns_));
      for (std::size_t i = 0; i < row.size(); ++i) {
        widest_[i].resize(std::max(widest_[i].size(), row[i].size()), ' ');
      }
    }
    rows.front() = widest_;
    const std::string text = table(rows);
    return text.substr(text.find('\n') + 1);
  }

  const Arguments& arguments_;
  bool isInDetail_;
  StatusColumns columns_;
  Rows::value_type widest_;
  std::map<Identity, GangStatus> shown_;
  std::set<std::string> warned_;
  bool hasPrinted_ = false;
};

std::string placeOf(const std::string& namespaceName) {
  return namespaceName.empty() ? "in any namespace" : "in the namespace " + namespaceName;
}

void requireAllNamed(const StatusReport& report) {
  if (report.notFound.empty()) return;
  std::map<std::string, std::vector<std::string>> byPlace;
  for (const ObjectId& id : report.notFound) {
    byPlace[placeOf(id.namespaceName)].push_back(id.kind.empty() ? id.name : id.display());
  }
  std::vector<std::string> parts;
  parts.reserve(byPlace.size());
  for (const auto& [place, names] : byPlace) parts.push_back(join(names, " or ") + " " + place);
  throw Error({fmt::format("there is no gang {}; `gangline status -A` lists all", join(parts, ", nor "))},
              Error::Cause::cluster);
}

}  // namespace

ExitCode status(const Arguments& arguments) {
  if (!arguments.files.empty() && !arguments.names.empty()) throw Error({"give either NAME or -f FILE"});
  ClientFactory factory(arguments.options, arguments.cluster, {.onWarning = printWarning});
  const auto snapshot = readSnapshots(arguments.snapshots);
  const StatusQuery query = arguments.files.empty()
                                ? queryForNames(arguments.names, arguments.allNamespaces, factory)
                                : queryForManifests(readInput(arguments), factory);
  StatusPrinter printer(arguments, query);
  if (arguments.watch) {
    watchStatus(
        query, factory, [&](const StatusReport& report) { printer.print(report); },
        [&](const Diagnostic& warning) { printer.warnOnce(warning); });
    return success;
  }

  const StatusReport report = statusOf(query, factory, snapshot.get());
  printer.print(report);
  requireAllNamed(report);
  if (report.gangs.empty() && arguments.output != "json") {
    std::fputs(("no gangs " + printable(placeOf(query.begin()->first)) + "\n").c_str(), stderr);
  }
  return success;
}

}  // namespace gangline::cli
