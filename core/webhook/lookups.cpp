#include "webhook/lookups.hpp"

#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "submit/preflight.hpp"

namespace gangline::webhook {

Json Lookups::namespaceOf(const Json& object) const {
  const std::string name = ObjectId::of(object).namespaceName;
  Json found = api.get({"", "Namespace", "", name}).object;
  if (found.is_null()) throw Error({"there is no namespace " + inQuotes(name)});
  return found;
}

std::optional<int> Lookups::priorityOf(const Intake& intake) const {
  if (intake.scheduler == nullptr || intake.scheduler->traits.priorityClassKind.kind.empty())
    return std::nullopt;
  ObjectId id = intake.scheduler->traits.priorityClassKind;
  id.name = intake.workload.gang.priorityClass;
  if (id.name.empty()) id = {"scheduling.k8s.io", "PriorityClass", "", intake.podsClass.value};
  Json priorityClass;
  if (isDnsSubdomain(id.name)) MissingRights::ignored().attempt([&] { priorityClass = api.get(id).object; });
  return intAt(priorityClass, {"value"});
}

Plan Lookups::plan(Intake intake, const PlannerConfig& own, std::vector<std::optional<PodSize>> sizes,
                   std::string group, std::optional<Joining>* joining) const {
  PlanContext context{own.settings.runId, groupVersion(intake), std::move(sizes), {}, std::move(group)};
  return gangline::plan({.intake = std::move(intake), .context = std::move(context)}, own, joining);
}

std::vector<std::string> Lookups::objectionsTo(Plan plan, const Scheduler* scheduler) const {
  std::vector<std::string> warnings;
  const auto find = [&](const ObjectId& id) {
    Fact fact;
    MissingRights::ignored().attempt([&] { fact = api.get(id); });
    return fact;
  };
  const auto search = [&](const Search& wanted) {
    Fact fact;
    MissingRights::ignored().attempt([&] { fact = listFor(wanted, api); });
    return fact;
  };
  // The plugins are offered no dry run, since that would come back to this webhook.
  Preflight preflight(config, {.find = find, .search = search}, [&](const Error& error) {
    warnings.emplace_back(error.what());
    return true;
  });
  preflight.findClaims(plan.gang);
  preflight.inspect(plan, scheduler);
  Guarantee guarantee;
  for (const auto& warning : preflight.finish(guarantee)) warnings.push_back(printable(warning));
  return warnings;
}

}  // namespace gangline::webhook
