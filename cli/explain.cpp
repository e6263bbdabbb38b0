#include <fmt/core.h>

#include "commands.hpp"
#include "gang/devices.hpp"
#include "gang/topology.hpp"
#include "gangline/renderer.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::string pods(int count) { return counted(static_cast<std::size_t>(count), "pod"); }

ResourceList minDevicesOf(const Gang& gang) {
  Gang counted = gang;
  for (Role& role : counted.roles) role.size.requests = devicesOf(role);
  return counted.minResources();
}

std::string describe(const DeviceClaim& claim) {
  std::vector<std::string> parts;
  for (const DeviceRequest& request : requestsOf(claim)) {
    parts.push_back(request.count > 0 ? fmt::format("{} {}", request.deviceClass, request.count)
                                      : request.name + " with no fixed count");
  }
  return fmt::format("{} {}: {}",
                     claim.isShared ? "all pods share the ResourceClaim" : "each pod claims by the template",
                     claim.name, claim.spec.is_null() ? "it is not in the input" : join(parts));
}

std::string summaryOf(const Plan& plan) {
  const Gang& gang = plan.gang;
  Rows rows;
  const auto addSetting = [&](const char* name, const std::string& value, const std::string& source) {
    if (!value.empty()) rows.push_back({name, fmt::format("{} (from {})", value, source)});
  };
  addSetting("scheduler", plan.scheduler, plan.sources.scheduler);
  addSetting("queue", gang.queue, plan.sources.queue);
  addSetting("priority", gang.priorityClass, plan.sources.priorityClass);
  addSetting("timeout", gang.timeoutSeconds ? fmt::format("{}s", *gang.timeoutSeconds) : "",
             plan.sources.timeout);
  addSetting("requires", toString(gang.topology.constraints, true), plan.sources.requiredTopology);
  addSetting("prefers", toString(gang.topology.constraints, false), plan.sources.preferredTopology);
  if (gang.replication)
    rows.push_back({"replicas", fmt::format("{}, each a gang of its own", gang.replication->count)});
  rows.push_back({"group", gang.group + (gang.userGroup ? " (named in the manifest)" : "")});
  if (plan.groups.size() > 1) rows.push_back({"", "and " + counted(plan.groups.size() - 1, "further group")});
  std::string minimum =
      fmt::format("{} of {}: {}", pods(gang.members()), gang.replicas(), gang.minResources().toString());
  if (gang.minMember() < gang.members()) minimum += fmt::format("; {} at first", gang.minMember());
  rows.push_back({"minimum", minimum});
  if (const ResourceList devices = minDevicesOf(gang); !devices.empty())
    rows.push_back({"devices", devices.toString()});
  rows.push_back({"guarantee", fmt::format("{}: {}", nameOf(plan.guarantee.level), plan.guarantee.reason)});
  return table(rows, "  ");
}

std::string arithmeticOf(const Role& role) {
  using Effect = PodSize::Term::Effect;
  Rows rows;
  for (const auto& term : role.size.terms) {
    std::string sign = rows.empty() ? "" : "+";
    if (term.effect == Effect::atLeast) sign = "at least";
    if (term.effect == Effect::replace) sign = "instead";
    const std::string limits =
        term.fromLimits.empty() ? "" : fmt::format(" ({} from limits)", join(term.fromLimits));
    rows.push_back({sign, term.source, term.amounts.toString() + limits});
  }
  rows.push_back({"=", "one pod", role.size.requests.toString()});
  rows.push_back({"x", pods(role.minAvailable), (role.size.requests * role.minAvailable).toString()});
  return table(rows, "    ");
}

std::string describe(const Role& role) {
  std::string counts = fmt::format("{}, {} needed", pods(role.replicas), role.minAvailable);
  if (role.standby > 0) counts += fmt::format(", {} on standby", role.standby);
  std::string text = fmt::format("\n  {} {} ({})\n{}", styled("role " + role.name + ":", Style::bold), counts,
                                 printable(join(role.counting, "; ")), arithmeticOf(role));
  for (const auto& line : role.sizing) text += "    where " + printable(line) + "\n";
  for (const auto& claim : role.claims) text += "    and " + printable(describe(claim)) + "\n";
  return text;
}

std::string describe(const StepReport& step) {
  Rows rows;
  for (const auto& object : step.objects) rows.push_back({"adds", object});
  for (const auto& change : step.changes) {
    const std::string effect = change.value.is_null() ? " removed" : " = " + plainText(change.value);
    rows.push_back({change.role.empty() ? "workload" : change.role,
                    change.field + effect + (change.perPod ? " (varies by pod)" : "")});
  }
  if (rows.empty()) rows.push_back({"changes nothing"});
  return fmt::format("\n  {}\n{}", styled("step " + printable(step.name) + ":", Style::bold),
                     table(rows, "    "));
}

std::string asText(const std::vector<Plan>& plans) {
  std::vector<std::string> sections;
  for (const auto& plan : plans) {
    const Gang& gang = plan.gang;
    std::string text = styled(gang.kind + "/" + gang.name, Style::bold);
    text += gang.namespaceName.empty() ? "\n" : " in " + gang.namespaceName + "\n";
    text += summaryOf(plan);
    for (const auto& role : gang.roles) text += describe(role);
    for (const auto& step : plan.steps) text += describe(step);
    sections.push_back(std::move(text));
  }
  return join(sections, "\n");
}

Json toJson(const StepReport& step) {
  Json changes = Json::array();
  for (const auto& change : step.changes) {
    changes.push_back(
        {{"role", change.role}, {"field", change.field}, {"value", change.value}, {"perPod", change.perPod}});
  }
  return {{"name", step.name}, {"changes", changes}, {"objects", step.objects}};
}

Json toJson(const Plan& plan) {
  const Gang& gang = plan.gang;
  Json roles = Json::array();
  for (const auto& role : gang.roles) {
    roles.push_back({{"name", role.name},
                     {"replicas", role.replicas},
                     {"minAvailable", role.minAvailable},
                     {"standby", role.standby},
                     {"requests", gangline::toJson(role.size.requests)},
                     {"devices", gangline::toJson(devicesOf(role))}});
  }
  Json steps = Json::array();
  for (const auto& step : plan.steps) steps.push_back(toJson(step));
  Json warnings = Json::array();
  for (const auto& warning : plan.warnings) warnings.push_back(warning.message);
  return {{"kind", gang.kind},
          {"name", gang.name},
          {"namespace", gang.namespaceName},
          {"scheduler", plan.scheduler},
          {"queue", gang.queue},
          {"priorityClass", gang.priorityClass},
          {"sources",
           {{"scheduler", plan.sources.scheduler},
            {"queue", plan.sources.queue},
            {"priorityClass", plan.sources.priorityClass},
            {"timeout", plan.sources.timeout},
            {"requiredTopology", plan.sources.requiredTopology},
            {"preferredTopology", plan.sources.preferredTopology}}},
          {"topology", gangline::toJson(gang.topology)["constraints"]},
          {"gangs", gang.replication ? gang.replication->count : 1},
          {"group", gang.group},
          {"groups", plan.groups},
          {"guarantee", nameOf(plan.guarantee.level)},
          {"reason", plan.guarantee.reason},
          {"minMember", gang.minMember()},
          {"total", gangline::toJson(gang.minResources())},
          {"devices", gangline::toJson(minDevicesOf(gang))},
          {"roles", roles},
          {"steps", steps},
          {"warnings", warnings}};
}

std::string asJson(const std::vector<Plan>& plans) {
  Json list = Json::array();
  for (const auto& plan : plans) list.push_back(toJson(plan));
  return jsonText(list);
}

}  // namespace

ExitCode explain(const Arguments& arguments) {
  const Renderer renderer(arguments.options);
  const Explanation explanation = renderer.explain(readInput(arguments));
  const std::string text = arguments.output == "json" ? asJson(explanation.plans) : asText(explanation.plans);
  return conclude(text, explanation.warnings, arguments);
}

}  // namespace gangline::cli
