#include "pool/blueprint.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "launch/live.hpp"
#include "launch/site.hpp"
#include "pipeline/wishes.hpp"

namespace gangline {
namespace {

/// The annotation states a minimum as the field does, and beats it.
void takeAnnotatedMinimums(Terms& terms, Workload workload) {
  for (auto& role : workload.gang.roles) role.minAvailable = -1;
  applyMinAvailable(readWishes(workload).minAvailable, workload);
  for (std::size_t i = 0; i < terms.roles.size(); ++i) {
    if (const int stated = workload.gang.roles[i].minAvailable; stated >= 0) {
      terms.roles[i].minAvailable = stated;
    }
  }
}

Resizing resizingOf(const OrderedGang& gang) {
  const Scheduler* scheduler = gang.request.intake.scheduler;
  Resizing resizing = scheduler != nullptr ? scheduler->resize(gang.draft.gang) : Resizing();
  if (gang.draft.gang.userGroup) {
    resizing.growth = Resizing::Growth::follow;  // Its name is the user's, so no other can take its place.
    resizing.whyNoShrink = "gangline never changes your group " + gang.draft.gang.group;
  }
  if (resizing.growth == Resizing::Growth::apart && resizing.whyNoShrink.empty()) {
    resizing.whyNoShrink = gang.draft.scheduler + " cannot resize a group";
  }
  return resizing;
}

/// A limit may not be below its request, and that of an extended resource must equal it.
Step resizingStep(std::size_t role, const ResourceList& requests) {
  return {"size", [=](const Gang& gang) {
            Contribution result;
            const Json& pod = gang.roles[role].pods.front();
            const FieldPath resources = {"spec", "containers", "0", "resources"};
            for (const auto& [name, amount] : requests.amounts()) {
              result.edits.push_back({role, resources / "requests" / name, amount.toString()});
              const bool isExtended = name.find('/') != std::string::npos || name.starts_with("hugepages-");
              if (isExtended || find(pod, resources / "limits" / name) != nullptr) {
                result.edits.push_back({role, resources / "limits" / name, amount.toString()});
              }
            }
            return result;
          }};
}

/// One for each role, with no pods.
std::vector<Cast> emptyCasts(const Terms& terms, const Counts& counts) {
  std::vector<Cast> casts;
  casts.reserve(terms.roles.size());
  for (const auto& role : terms.roles) casts.push_back({{}, 0, 0, role.parallelism(counts.at(role.name))});
  return casts;
}

}  // namespace

Blueprint::Blueprint(const OrderedGang& gang, const Toolbox& toolbox)
    : toolbox_(toolbox), seed_(gang.request), terms_(readTerms(gang.workload().root())) {
  onBehalfOf(gang.origin(), [&] { terms_.resizing = resizingOf(gang); });
  Workload& workload = seed_.intake.workload;
  for (auto& role : workload.gang.roles) role.pods = {role.pods.front()};
  takeAnnotatedMinimums(terms_, workload);
  // A role's pods are copies of one, so what holds for the first holds for however many there are.
  std::vector<Edit>& overruled = seed_.intake.overruled;
  std::erase_if(overruled, [](const Edit& edit) { return edit.pods && edit.pods->first > 0; });
  for (auto& edit : overruled) edit.pods.reset();
}

void Blueprint::settle(Plan launched, const Stamp& stamp) {
  stamp_ = stamp;
  const std::string& version = launched.gang.groupApiVersion;
  circumstances_ = {stamp.run, version.substr(version.rfind('/') + 1)};
  if (launched.gang.userGroup) circumstances_.userGroup = launched.gang.userGroup->object;
  launched.workload.clear();
  launched_ = plannedParts(launched, stamp);
}

OrderedGang Blueprint::sampleOf(const WorkerSizes& sizes) const {
  std::vector<Cast> casts(terms_.roles.size() + sizes.size(), {{0}, 1, 0, 1});
  PlanRequest request = requestFor(sizes, std::move(casts), stamp_.run);
  Plan draft = plan(request, toolbox_);
  return {std::move(request), std::move(draft)};
}

void Blueprint::useSizes(const WorkerSizes& sizes, std::vector<std::optional<PodSize>> measured) {
  const std::scoped_lock lock(mutex_);
  measuredFor_ = sizes;
  circumstances_.sizes = std::move(measured);
  edition_ = {};
}

PlanRequest Blueprint::requestFor(const WorkerSizes& sizes, std::vector<Cast> casts,
                                  const std::string& runId) const {
  PlanRequest request = seed_;
  Workload& workload = request.intake.workload;
  std::vector<Role>& roles = workload.gang.roles;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    roles[i].initial = {terms_.roles[i].initial, terms_.roles[i].minimum(terms_.roles[i].initial)};
  }
  std::vector<Step> resizingSteps;
  for (const auto& [name, size] : sizes) {
    const auto base = static_cast<std::size_t>(&terms_.role(size.role) - terms_.roles.data());
    for (Edit edit : seed_.intake.overruled) {
      if (std::exchange(edit.role, roles.size()) == base) request.intake.overruled.push_back(std::move(edit));
    }
    resizingSteps.push_back(resizingStep(roles.size(), size.requests));
    auto places = workload.podPlaces[base];
    workload.podPlaces.push_back(std::move(places));
    Role copy = roles[base];
    Role& role = roles.emplace_back(std::move(copy));
    assign(role.pods.front(), FieldPath::label(keys::role), role.name);  // For that role's pod template.
    role.name = name;
    role.initial = RoleCounts();
  }
  recastApplication(workload, std::move(casts));
  workload.steps.insert(workload.steps.begin(), resizingSteps.begin(), resizingSteps.end());
  Circumstances& circumstances = request.circumstances.emplace(circumstances_);
  circumstances.runId = runId;
  if (sizes != measuredFor_) circumstances.sizes.resize(terms_.roles.size());
  return request;
}

const Blueprint::Edition& Blueprint::editionFor(const std::shared_ptr<const Formation>& formation) {
  if (edition_.formation == formation) return edition_;
  const auto& [counts, sizes, group] = *formation;
  const Terms terms = terms_.with(sizes);
  std::vector<Cast> casts = emptyCasts(terms, counts);
  for (std::size_t i = 0; i < casts.size(); ++i) {
    const RoleRules& role = terms.roles[i];
    const int count = counts.at(role.name);
    if (terms.resizing.growth != Resizing::Growth::apart) {
      casts[i].indices = firstIndices(count);
      casts[i].standby = count - role.working(count);
    } else if (const auto seats = group.seats.find(role.name); seats != group.seats.end()) {
      casts[i].indices.assign(seats->second.begin(), seats->second.end());
    }
    const int minimum = group.minimum.contains(role.name) ? group.minimum.at(role.name) : 0;
    casts[i].minAvailable = std::min(minimum, static_cast<int>(casts[i].indices.size()));
  }

  const std::string runId =
      group.generation == 0 ? stamp_.run : fmt::format("{}/{}", stamp_.run, group.generation);
  Plan planned = plan(requestFor(sizes, casts, runId), toolbox_);
  Edition edition{formation, {}, {}};
  auto pod = planned.workload.begin();
  for (std::size_t i = 0; i < casts.size(); ++i) {
    for (const int index : casts[i].indices) edition.pods[{terms.roles[i].name, index}] = (pod++)->dump();
  }
  planned.workload.clear();
  edition.objects = plannedParts(planned, stamp_);
  for (auto& part : edition.objects) {
    const auto first = std::ranges::find(launched_, part.id, &Part::id);
    part.first.emplace(first != launched_.end() ? first->object : Json());
  }
  return edition_ = std::move(edition);
}

Wanted Blueprint::groupParts(const std::shared_ptr<const Formation>& formation) {
  const std::scoped_lock lock(mutex_);
  return editionFor(formation).objects;
}

Wanted Blueprint::plannedApart(const PodState& pod, const Formation& formation) const {
  const Terms terms = terms_.with(formation.sizes);
  std::vector<Cast> casts = emptyCasts(terms, formation.counts);
  Cast& cast = casts[static_cast<std::size_t>(&terms.role(pod.role) - terms.roles.data())];
  cast.indices = {pod.index};
  cast.minAvailable = 1;
  Plan planned = plan(requestFor(formation.sizes, std::move(casts), stamp_.run + "/" + pod.name), toolbox_);
  // The others' objects, such as the Service, are for all pods.
  const auto isForAll = [](const Json& object) { return !isSchedulersGroup(object); };
  std::erase_if(planned.before, isForAll);
  std::erase_if(planned.after, isForAll);
  markPod(planned.workload.front(), pod);
  return plannedParts(planned, stamp_);
}

Wanted Blueprint::podParts(const PodState& pod, const std::shared_ptr<const Formation>& formation) {
  const std::scoped_lock lock(mutex_);
  if (!pod.generation) return plannedApart(pod, *formation);
  Json object = Json::parse(editionFor(formation).pods.at({pod.role, pod.index}));
  markPod(object, pod);
  return {stampedPart(std::move(object), Stage::workload, stamp_)};
}

}  // namespace gangline
