#include "pool/pool_planner.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "pipeline/annotations.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

/// A minimum in the annotation overrides the one in the role's field.
void takeAnnotatedMinimums(ScaleBounds& bounds, Workload workload) {
  for (auto& role : workload.gang.roles) role.minAvailable = -1;
  applyMinAvailable(readAnnotations(workload).minAvailable, workload);
  for (std::size_t i = 0; i < bounds.roles.size(); ++i) {
    if (const int stated = workload.gang.roles[i].minAvailable; stated >= 0) {
      bounds.roles[i].minAvailable = stated;
    }
  }
}

Resizing resizingOf(const InputGang& gang) {
  const Scheduler* scheduler = gang.request.intake.scheduler;
  Resizing resizing = scheduler != nullptr ? scheduler->resize(gang.draft.gang) : Resizing();
  if (gang.draft.gang.userGroup) {
    resizing.growth = Resizing::Growth::follow;  // The user named the group, so no other can replace it.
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

/// Returns a Cast without pods for each role.
std::vector<Cast> emptyCasts(const ScaleBounds& bounds, const Counts& counts) {
  std::vector<Cast> casts;
  casts.reserve(bounds.roles.size());
  for (const auto& role : bounds.roles) casts.push_back({{}, 0, 0, role.parallelism(counts.at(role.name))});
  return casts;
}

}  // namespace

PoolPlanner::PoolPlanner(const InputGang& gang, const PlannerConfig& config)
    : config_(config),
      key_{workloadOf(gang.draft.gang)},
      baseRequest_(gang.request),
      bounds_(readScaleBounds(gang.workload().root())) {
  onBehalfOf(gang.origin(), [&] { bounds_.resizing = resizingOf(gang); });
  Workload& workload = baseRequest_.intake.workload;
  for (auto& role : workload.gang.roles) role.pods = {role.pods.front()};
  takeAnnotatedMinimums(bounds_, workload);
  // A role's pods are copies of one, so what holds for the first holds for however many there are.
  std::vector<Edit>& overruled = baseRequest_.intake.overruled;
  std::erase_if(overruled, [](const Edit& edit) { return edit.pods && edit.pods->first > 0; });
  for (auto& edit : overruled) edit.pods.reset();
}

void PoolPlanner::setLaunchedPlan(Plan launched, const Stamp& stamp) {
  stamp_ = stamp;
  const std::string& version = launched.gang.groupApiVersion;
  context_ = {.runId = stamp.run,
              .groupVersion = version.substr(version.rfind('/') + 1),
              .group = launched.gang.group};
  if (launched.gang.userGroup) context_.userGroup = launched.gang.userGroup->object;
  launched.workload.clear();
  launched_ = plannedObjects(launched, stamp);
}

InputGang PoolPlanner::sampleOf(const WorkerSizes& sizes) const {
  std::vector<Cast> casts(bounds_.roles.size() + sizes.size(), {{0}, 1, 0, 1});
  PlanRequest request = requestFor(sizes, std::move(casts), stamp_.run);
  Plan draft = plan(request, config_);
  return {std::move(request), std::move(draft)};
}

void PoolPlanner::setMeasuredSizes(const WorkerSizes& sizes, std::vector<std::optional<PodSize>> measured) {
  const std::scoped_lock lock(mutex_);
  measuredFor_ = sizes;
  context_.sizes = std::move(measured);
  cached_ = {};
}

PlanRequest PoolPlanner::requestFor(const WorkerSizes& sizes, std::vector<Cast> casts,
                                    const std::string& runId) const {
  PlanRequest request = baseRequest_;
  Workload& workload = request.intake.workload;
  std::vector<Role>& roles = workload.gang.roles;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    roles[i].initial = {bounds_.roles[i].initial, bounds_.roles[i].minimum(bounds_.roles[i].initial)};
  }
  std::vector<Step> resizingSteps;
  for (const auto& [name, size] : sizes) {
    const auto base = static_cast<std::size_t>(&bounds_.role(size.role) - bounds_.roles.data());
    if (std::ranges::count(workload.gang.topology.constraints, size.role, &TopologyConstraint::role) > 0) {
      throw Error({fmt::format(
          "role {} has a topology of its own, which workers of another size would not be in", size.role)});
    }
    for (Edit edit : baseRequest_.intake.overruled) {
      if (std::exchange(edit.role, roles.size()) == base) request.intake.overruled.push_back(std::move(edit));
    }
    resizingSteps.push_back(resizingStep(roles.size(), size.requests));
    auto places = workload.podPlaces[base];
    workload.podPlaces.push_back(std::move(places));
    Role copy = roles[base];
    Role& role = roles.emplace_back(std::move(copy));
    assign(role.pods.front(), FieldPath::label(keys::role), role.name);  // The label picks the pod template.
    role.name = name;
    role.initial = RoleCounts();
  }
  recastApplication(workload, std::move(casts));
  workload.steps.insert(workload.steps.begin(), resizingSteps.begin(), resizingSteps.end());
  PlanContext& context = request.context.emplace(context_);
  context.runId = runId;
  if (runId != stamp_.run) context.group.clear();
  if (sizes != measuredFor_) context.sizes.resize(bounds_.roles.size());
  return request;
}

const PoolPlanner::CachedPlan& PoolPlanner::planFor(const std::shared_ptr<const PoolSpec>& spec) {
  if (cached_.spec == spec) return cached_;
  const auto& [counts, sizes, group] = *spec;
  const ScaleBounds bounds = bounds_.with(sizes);
  std::vector<Cast> casts = emptyCasts(bounds, counts);
  for (std::size_t i = 0; i < casts.size(); ++i) {
    const RoleRules& role = bounds.roles[i];
    const int count = counts.at(role.name);
    if (bounds.resizing.growth != Resizing::Growth::apart) {
      casts[i].indices = firstIndices(count);
      casts[i].standby = count - role.working(count);
    } else {
      const std::set<int>& members = ofRole(group.seats, role.name);
      casts[i].indices.assign(members.begin(), members.end());
    }
    casts[i].minAvailable =
        std::min(ofRole(group.minimum, role.name), static_cast<int>(casts[i].indices.size()));
  }

  const std::string runId =
      group.generation == 0 ? stamp_.run : fmt::format("{}/{}", stamp_.run, group.generation);
  Plan planned = plan(requestFor(sizes, casts, runId), config_);
  CachedPlan cached{spec, {}, {}};
  auto pod = planned.workload.begin();
  for (std::size_t i = 0; i < casts.size(); ++i) {
    for (const int index : casts[i].indices) cached.pods[{bounds.roles[i].name, index}] = (pod++)->dump();
  }
  planned.workload.clear();
  cached.objects = plannedObjects(planned, stamp_);
  for (auto& object : cached.objects) {
    const auto first = std::ranges::find(launched_, object.id, &DesiredObject::id);
    object.firstPlanned.emplace(first != launched_.end() ? first->object : Json());
  }
  return cached_ = std::move(cached);
}

std::vector<DesiredObject> PoolPlanner::groupObjects(const std::shared_ptr<const PoolSpec>& spec) {
  const std::scoped_lock lock(mutex_);
  return planFor(spec).objects;
}

std::vector<DesiredObject> PoolPlanner::planOutsideGroup(const PodState& pod, const PoolSpec& spec) const {
  const ScaleBounds bounds = bounds_.with(spec.sizes);
  std::vector<Cast> casts = emptyCasts(bounds, spec.counts);
  Cast& cast = casts[static_cast<std::size_t>(&bounds.role(pod.role) - bounds.roles.data())];
  cast.indices = {pod.index};
  cast.minAvailable = 1;
  Plan planned = plan(requestFor(spec.sizes, std::move(casts), stamp_.run + "/" + pod.name), config_);
  // Objects that the scheduler did not add, such as the Service, are shared by all pods.
  const auto isShared = [](const Json& object) { return !isSchedulersGroup(object); };
  std::erase_if(planned.before, isShared);
  std::erase_if(planned.after, isShared);
  markPod(planned.workload.front(), pod);
  return plannedObjects(planned, stamp_);
}

std::vector<DesiredObject> PoolPlanner::podObjects(const PodState& pod,
                                                   const std::shared_ptr<const PoolSpec>& spec) {
  const std::scoped_lock lock(mutex_);
  if (!pod.generation) return planOutsideGroup(pod, *spec);
  Json object = Json::parse(planFor(spec).pods.at({pod.role, pod.index}));
  markPod(object, pod);
  return {stampedObject(std::move(object), Stage::workload, stamp_)};
}

}  // namespace gangline
