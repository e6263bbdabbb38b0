#include "status_text.hpp"

#include <fmt/core.h>

#include "gauges.hpp"
#include "manifest/text.hpp"
#include "resources/pod_size.hpp"

namespace gangline::cli {
namespace {

using State = GangStatus::State;

/// Uses the largest unit of which the age has at least 2.
std::string ageOf(const GangStatus& gang, Timestamp now) {
  if (!gang.created) return "-";
  const long seconds = std::max<long>((now - *gang.created).count(), 0);
  for (const auto& [length, unit] : {std::pair{86400L, 'd'}, {3600L, 'h'}, {60L, 'm'}}) {
    if (seconds >= 2 * length) return fmt::format("{}{}", seconds / length, unit);
  }
  return fmt::format("{}s", seconds);
}

bool hasCounts(const GangStatus& gang) { return gang.state <= State::suspended; }

std::string displayOf(const GangStatus& gang) {
  return gang.id.display() + (gang.replica.empty() ? "" : "#" + gang.replica);
}

std::string orDash(const std::string& text) { return text.empty() ? "-" : text; }

std::string firstMessageOf(const GangStatus& gang) {
  if (gang.wait) return gang.wait->message;
  return gang.conditions.empty() ? "" : gang.conditions.front().message;
}

std::string rolesOf(const GangStatus& gang) {
  if (gang.roles.empty() || gang.state == State::unknown) return "";
  Rows rows = {{"ROLE", "WANTED", "NEEDED", "CREATED", "BOUND", "RUNNING", "SUCCEEDED", "FAILED", "EACH"}};
  for (const RoleSummary& role : gang.roles) {
    auto& row = rows.emplace_back(1, orDash(role.name));
    for (const int count : {role.wanted, role.needed, role.pods.created, role.pods.bound, role.pods.running,
                            role.succeeded, role.failed}) {
      row.push_back(std::to_string(count));
    }
    row.push_back(role.size.toString());
  }
  return "\n" + table(rows, "  ");
}

}  // namespace

Rows::value_type statusHeader(StatusColumns columns) {
  Rows::value_type row = {"NAME", "SCHEDULER", "QUEUE", "STATE", "BOUND", "AGE", "REASON"};
  if (columns.hasNamespace) row.insert(row.begin(), "NAMESPACE");
  if (columns.isWide) row.insert(row.end(), {"GROUP", "MESSAGE"});
  return row;
}

Rows::value_type statusRow(const GangStatus& gang, Timestamp now, StatusColumns columns) {
  std::vector<std::string> reasons;
  if (gang.wait) reasons.emplace_back(nameOf(*gang.wait));
  for (const Condition& condition : gang.conditions) reasons.emplace_back(condition.type);
  Rows::value_type row = {displayOf(gang),
                          orDash(gang.scheduler),
                          orDash(gang.queue),
                          std::string(nameOf(gang.state)),
                          hasCounts(gang) ? fmt::format("{}/{}", gang.bound, gang.needed) : "-",
                          ageOf(gang, now),
                          columns.isWide ? orDash(join(reasons, ",")) : join(reasons, ",")};
  if (columns.hasNamespace) row.insert(row.begin(), gang.id.namespaceName);
  if (columns.isWide) row.insert(row.end(), {orDash(gang.group), firstMessageOf(gang)});
  return row;
}

std::string statusInDetail(const GangStatus& gang, Timestamp now) {
  Rows rows = {{"scheduler", routeOf(gang.scheduler, gang.queue)},
               {"group", orDash(gang.group)},
               {"age", ageOf(gang, now)}};
  if (gang.wait) {
    addFolded(rows, "reason", fmt::format("{}: {}", nameOf(*gang.wait), gang.wait->message));
  }
  for (const auto& remark : gang.remarks) addFolded(rows, gang.wait ? "" : "note", remark);
  if (gang.wait && !gang.wait->remedy.empty()) addFolded(rows, "what to do", gang.wait->remedy);
  for (const Condition& condition : gang.conditions) {
    rows.push_back({"not a gang", fmt::format("{}: {}", condition.type, condition.message)});
  }
  if (!gang.unseen.empty()) rows.push_back({"not seen", join({gang.unseen.begin(), gang.unseen.end()})});

  const bool isWell = !gang.wait && gang.conditions.empty() && gang.state != State::unknown;
  const std::string counts =
      hasCounts(gang) ? fmt::format(", {} of {} pods bound", gang.bound, gang.needed) : "";
  return fmt::format("{} in {}: {}{}\n{}{}{}", styled(printable(displayOf(gang)), Style::bold),
                     printable(gang.id.namespaceName),
                     styled(nameOf(gang.state), isWell ? Style::green : Style::yellow), counts,
                     table(rows, "  "), rolesOf(gang), barsOf(gang.gauges, gang.holder));
}

Json statusAsJson(const GangStatus& gang) {
  Json roles = Json::array();
  for (const RoleSummary& role : gang.roles) {
    roles.push_back({{"name", role.name},
                     {"wanted", role.wanted},
                     {"needed", role.needed},
                     {"created", role.pods.created},
                     {"bound", role.pods.bound},
                     {"running", role.pods.running},
                     {"succeeded", role.succeeded},
                     {"failed", role.failed},
                     {"requests", gangline::toJson(role.size)}});
  }
  Json conditions = Json::array();
  for (const Condition& condition : gang.conditions) {
    conditions.push_back({{"flaw", condition.type}, {"message", condition.message}});
  }
  Json wait;
  if (gang.wait) {
    wait = {{"cause", nameOf(*gang.wait)}, {"message", gang.wait->message}, {"remedy", gang.wait->remedy}};
    if (!gang.wait->plugin.empty()) wait["plugin"] = gang.wait->plugin;
  }
  return {{"kind", gang.id.kind},
          {"name", gang.id.name},
          {"namespace", gang.id.namespaceName},
          {"replica", gang.replica},
          {"scheduler", gang.scheduler},
          {"queue", gang.queue},
          {"group", gang.group},
          {"created", gang.created ? Json(formatTimestamp(*gang.created)) : Json()},
          {"state", nameOf(gang.state)},
          {"bound", gang.bound},
          {"needed", gang.needed},
          {"wait", wait},
          {"flaws", conditions},
          {"roles", roles},
          {"remarks", gang.remarks},
          {"behind", gang.behind},
          {"position", gang.position ? Json(*gang.position) : Json()},
          {"use", gaugesAsJson(gang.gauges)},
          {"unseen", gang.unseen}};
}

}  // namespace gangline::cli
