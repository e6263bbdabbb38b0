#include "status/fit.hpp"

#include <array>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "gauges.hpp"
#include "manifest/text.hpp"
#include "resources/pod_size.hpp"
#include "status/trimming.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

using Verdict = Attempt::Verdict;

constexpr std::size_t mostNodes = 10;

std::string verdictOf(const Attempt& attempt) {
  if (attempt.verdict == Verdict::fits) return attempt.victims.empty() ? "fits" : "starts by preempting";
  if (attempt.verdict == Verdict::unknown) return "cannot tell";
  return attempt.doubts.empty() ? "does not fit" : "probably does not fit";
}

void addPlacement(Rows& rows, const Attempt& attempt, bool isWide) {
  std::vector<std::pair<std::string, std::vector<std::string>>> roles;
  for (const auto& [role, node, pods] : attempt.placement) {
    if (roles.empty() || roles.back().first != role) roles.emplace_back(role, std::vector<std::string>());
    roles.back().second.push_back(fmt::format("{} on {}", pods, node));
  }
  for (auto& [role, nodes] : roles) {
    if (const std::size_t all = nodes.size(); all > mostNodes && !isWide) {
      nodes.resize(mostNodes / 2);
      nodes.push_back(fmt::format("and more on {} nodes", all - nodes.size()));
    }
    rows.push_back({"", role + ": " + join(nodes)});
  }
}

void addAttempt(Rows& rows, const char* name, const Attempt& attempt, bool isWide) {
  rows.push_back({name, counted(static_cast<std::size_t>(attempt.pods), "pod") + ": " + verdictOf(attempt)});
  for (const auto& shortage : attempt.shortages) addFolded(rows, "", shortage);
  const std::string lead = attempt.verdict == Verdict::unknown ? "" : "not certain: ";
  for (const auto& doubt : attempt.doubts) addFolded(rows, "", lead + doubt);
  if (attempt.verdict != Verdict::doesNotFit && !attempt.victims.empty()) {
    addFolded(rows, "", "its queue would preempt " + join({attempt.victims.begin(), attempt.victims.end()}));
  }
  for (const auto& [role, level, domains] : attempt.domains) {
    addFolded(rows, "",
              fmt::format("{}within {} {}", role.empty() ? "" : role + ": ", level,
                          join({domains.begin(), domains.end()})));
  }
  addPlacement(rows, attempt, isWide);
}

std::string describeFit(const Fit& fit, bool isWide) {
  const Candidate& candidate = fit.candidate;
  const Gang& gang = candidate.gang;
  Rows rows = {{"scheduler", routeOf(candidate.scheduler, gang.queue)}};
  addAttempt(rows, "minimum", fit.minimum, isWide);
  if (fit.whole.pods != fit.minimum.pods) addAttempt(rows, "whole", fit.whole, isWide);
  if (gang.replication) {
    rows.push_back({"replicas", fmt::format("{}{} of {} would start",
                                            fit.minimum.verdict == Verdict::unknown ? "at most " : "",
                                            fit.startingReplicas, gang.replication->count)});
  }
  for (const auto& remark : fit.remarks) addFolded(rows, "note", remark);
  if (!candidate.unevaluated.empty()) addFolded(rows, "not evaluated", join(candidate.unevaluated, "; "));
  const Style style = fit.minimum.verdict == Verdict::fits ? Style::green : Style::red;
  const bool hasProviso = fit.minimum.verdict == Verdict::fits && !candidate.unevaluated.empty();
  return fmt::format("{} in {}: {}{}\n{}{}", styled(printable(gang.kind + "/" + gang.name), Style::bold),
                     gang.namespaceName, styled(verdictOf(fit.minimum), style),
                     hasProviso ? ", as far as was evaluated" : "", table(rows, "  "),
                     barsOf(fit.gauges, candidate.holder));
}

std::set<std::string> resourcesAskedIn(const std::vector<Fit>& fits) {
  std::set<std::string> resources;
  for (const Fit& fit : fits) {
    for (const Role& role : fit.candidate.gang.roles) {
      for (const auto& [name, amount] : role.size.requests.amounts()) resources.insert(name);
    }
    for (const auto& [role, devices] : fit.candidate.devices) {
      for (const auto& [name, amount] : devices.amounts()) resources.insert(name);
    }
  }
  return resources;
}

/// Shows the nodes before any gang is placed. The first gang's scheduler has a column of its own.
std::string describeNodes(const NodeCapacity& capacity, const std::vector<Fit>& fits, bool isWide) {
  if (capacity.nodes.size() > mostNodes && !isWide) {
    return fmt::format("-o wide lists the {} nodes\n", capacity.nodes.size());
  }
  std::set<std::string> resources = resourcesAskedIn(fits);
  if (isWide || resources.empty()) resources.insert(podSlots);
  const Candidate& first = fits.front().candidate;
  const NodeRules rules(
      first.gang.roles.size() == 1 && fits.size() == 1 ? first.gang.roles.front().pods.front() : Json());
  Rows rows = {{"NODE", "RESOURCE", "ALLOCATABLE", upperCase(first.holder), "OTHERS", "FREE"}};
  for (const Node& node : capacity.nodes) {
    const auto held = node.held.find(first.holder);
    const ResourceList own = held != node.held.end() ? held->second : ResourceList();
    const std::array columns = {node.allocatable, own, node.used() - own, node.free()};
    for (const auto& resource : resources) {
      const bool isFirst = resource == *resources.begin();
      auto& row = rows.emplace_back(std::vector{isFirst ? node.name : "", resource});
      for (const ResourceList& column : columns) row.push_back(roughly(resource, column.get(resource)));
      if (isFirst) row.push_back(rules.whyRejected(node));
    }
  }
  return table(rows);
}

std::string reportAsText(const FitReport& report, bool isWide) {
  std::vector<std::string> sections;
  sections.reserve(report.fits.size() + 1);
  for (const Fit& fit : report.fits) sections.push_back(describeFit(fit, isWide));
  if (report.capacity && !report.capacity->nodes.empty()) {
    sections.push_back(describeNodes(*report.capacity, report.fits, isWide));
  }
  return join(sections, "\n");
}

Json jsonOf(Verdict verdict) { return verdict == Verdict::unknown ? Json() : Json(verdict == Verdict::fits); }

Json jsonOf(const Attempt& attempt) {
  Json placement = Json::array();
  for (const auto& [role, node, pods] : attempt.placement) {
    placement.push_back({{"role", role}, {"node", node}, {"pods", pods}});
  }
  Json domains = Json::array();
  for (const DomainUse& use : attempt.domains) {
    domains.push_back({{"role", use.role}, {"level", use.level}, {"domains", use.domains}});
  }
  return {{"pods", attempt.pods},
          {"fits", jsonOf(attempt.verdict)},
          {"placement", placement},
          {"topology", domains},
          {"shortages", attempt.shortages},
          {"doubts", attempt.doubts},
          {"preempts", attempt.verdict == Verdict::doesNotFit ? Json::array() : Json(attempt.victims)}};
}

Json jsonOf(const Node& node) {
  Json held = Json::object();
  for (const auto& [holder, amounts] : node.held) held[holder] = gangline::toJson(amounts);
  return {{"name", node.name},
          {"allocatable", gangline::toJson(node.allocatable)},
          {"held", held},
          {"free", gangline::toJson(node.free())}};
}

/// One gang that does not fit decides the answer, even if another is unknown.
Verdict overallVerdict(const FitReport& report) {
  for (const Verdict verdict : {Verdict::doesNotFit, Verdict::unknown}) {
    if (std::ranges::any_of(report.fits, [&](const Fit& fit) { return fit.minimum.verdict == verdict; })) {
      return verdict;
    }
  }
  return Verdict::fits;
}

Json jsonOf(const FitReport& report) {
  Json gangs = Json::array();
  for (const Fit& fit : report.fits) {
    const Gang& gang = fit.candidate.gang;
    gangs.push_back({{"kind", gang.kind},
                     {"name", gang.name},
                     {"namespace", gang.namespaceName},
                     {"scheduler", fit.candidate.scheduler},
                     {"queue", gang.queue},
                     {"minimum", jsonOf(fit.minimum)},
                     {"whole", jsonOf(fit.whole)},
                     {"unevaluated", fit.candidate.unevaluated},
                     {"remarks", fit.remarks},
                     {"use", gaugesAsJson(fit.gauges)}});
    if (gang.replication) {
      gangs.back()["replicas"] = {{"wanted", gang.replication->count}, {"starting", fit.startingReplicas}};
    }
  }
  Json nodes = Json::array();
  if (report.capacity) {
    for (const Node& node : report.capacity->nodes) nodes.push_back(jsonOf(node));
  }
  return {{"fits", jsonOf(overallVerdict(report))}, {"gangs", std::move(gangs)}, {"nodes", std::move(nodes)}};
}

}  // namespace

ExitCode fit(const Arguments& arguments) {
  const auto readsInput = [](const std::vector<std::string>& paths) {
    return std::ranges::count(paths, "-") > 0;
  };
  if (readsInput(arguments.snapshots) && (arguments.files.empty() || readsInput(arguments.files))) {
    throw Error({"the snapshot and the manifests cannot both come from standard input; pass -f FILE"});
  }
  std::vector<Source> sources = readInput(arguments);
  ClientFactory factory(arguments.options, arguments.cluster, {.onWarning = printWarning});
  const FitReport report =
      fitOf(std::move(sources), factory, readSnapshots(arguments.snapshots, PodDetail::usage).get());
  conclude(arguments.output == "json" ? jsonText(jsonOf(report))
                                      : reportAsText(report, arguments.output == "wide"),
           report.warnings, arguments);
  const Verdict verdict = overallVerdict(report);
  if (verdict == Verdict::unknown) return failure;
  return verdict == Verdict::fits ? success : answerIsNo;
}

}  // namespace gangline::cli
