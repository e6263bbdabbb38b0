#include "kinds/layout.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kinds/operators.hpp"
#include "kinds/spelling.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

Workload readByRoles(Parsed object, const Layout& layout) {
  Workload workload = beginOperated(std::move(object), Lifetime::once);
  const Field root = workload.root();
  if (layout.selector) workload.gang.selectorKeys = selectorKeysOf(root.at(*layout.selector));
  for (const auto& role : layout.roles) readRoles(workload, role, layout);
  if (workload.gang.roles.empty()) {
    const RoleLayout& first = layout.roles.front();
    root.at(first.each.value_or(first.barePod ? first.barePod->spec : first.podTemplate))
        .fail("is missing or empty, so there are no pods; add them");
  }
  return workload;
}

std::string reasonOfMinimum(const Field& field) {
  const FieldPath& path = field.path();
  const std::string name =
      path.segments().size() > 2 ? path.after(path.parent().parent()).display() : path.last();
  return fmt::format("{} is {} in all", name, plainText(field.json()));
}

/// The controller's group waits for any `least` of the first pods. So the roles' own minimums are raised or
/// lowered to that, the largest role's first.
void followControllersMinimum(Gang& gang, int least, const std::string& reason) {
  std::vector<Role*> roles;
  for (Role& role : gang.roles) {
    if (role.later == 0) roles.push_back(&role);
  }
  std::ranges::stable_sort(roles, std::greater<>(), &Role::replicas);
  for (Role* role : roles) {
    const int wanted = std::clamp(least - (gang.minMember() - role->minAvailable), 0, role->replicas);
    if (std::exchange(role->minAvailable, wanted) != wanted) role->counting.push_back(reason);
  }
}

void readScaling(Workload& workload, const Layout& layout) {
  const Field root = workload.root();
  if (layout.scalesDownTo) {
    const Field field = root.at(*layout.scalesDownTo);
    if (const auto least = field.count(0, limits::replicas))
      workload.setTotalMinimum(*least, reasonOfMinimum(field));
  }
  if (const auto field = layout.isAutoscaled.evidenceIn({root, root})) {
    workload.gang.elastic = true;
    workload.warn(fmt::format("an autoscaler changes the number of pods, and the gang holds only {}",
                              workload.gang.members()),
                  field->path());
  }
}

void readSettings(Workload& workload, const Layout& layout) {
  const Field root = workload.root();
  const auto& [queue, priorityClass, minimum, timeoutSeconds, groupResources] = layout.settings;
  OwnSettings& own = workload.own;
  if (queue) own.queue = StatedValue::of(root.at(*queue));
  if (priorityClass) own.priorityClass = StatedValue::of(root.at(*priorityClass));
  if (timeoutSeconds) {
    const Field field = root.at(*timeoutSeconds);
    // To the operators, 0 is no timeout.
    if (const int seconds = field.count(0, INT32_MAX).value_or(0); seconds > 0)
      own.timeout = {std::to_string(seconds), field.origin()};
  }
  if (groupResources && !isBlank(root.at(*groupResources).json())) {
    own.resources = root.at(*groupResources).origin();
  }
}

void readMinimum(Workload& workload, const Layout& layout) {
  const SettingsLayout& fields = layout.settings;
  const bool hasOwnGroup = !layout.ownGroup.empty();
  workload.gang.hasOwnGroup = hasOwnGroup;
  if (hasOwnGroup) {
    workload.controllersGroup = {layout.ownGroup, fields.queue, fields.priorityClass, fields.minimum,
                                 workload.gang.members()};
  }
  if (!fields.minimum) return;
  const Field field = workload.root().at(*fields.minimum);
  const int least = field.count(0, INT32_MAX).value_or(0);
  // To a controller that always makes a group, 0 is its default.
  if (!field || (least == 0 && hasOwnGroup)) return;
  workload.own.minimum = {std::to_string(least), field.origin()};
  if (workload.controllersGroup) {
    workload.controllersGroup->givenMinimum = least;
    followControllersMinimum(workload.gang, least, reasonOfMinimum(field));
  } else {
    workload.setTotalMinimum(least, reasonOfMinimum(field));
  }
}

Workload readByLayout(Parsed object, const Layout& layout, const Kinds& kinds) {
  if (layout.isUsers) checkSpelling(object.root(), layout);
  Workload workload = layout.embeds ? readEmbedded(std::move(object), *layout.embeds, kinds)
                                    : readByRoles(std::move(object), layout);
  const Field root = workload.root();
  Gang& gang = workload.gang;
  gang.lifetime = layout.lifetime.value_or(gang.lifetime);
  // Suspending a recurring workload leaves its runs as they are.
  if (layout.suspend && root.at(*layout.suspend).boolean() == true && gang.lifetime != Lifetime::recurring) {
    gang.suspended = true;
  }
  for (const auto& path : layout.ownGang) noteOwnGang(workload, root.at(path));
  readScaling(workload, layout);
  readSettings(workload, layout);
  readMinimum(workload, layout);
  if (layout.refine) layout.refine(workload);
  return workload;
}

}  // namespace

Kind kindByLayout(std::string apiGroup, std::string name, Layout layout) {
  Kind kind{.apiGroup = std::move(apiGroup), .name = std::move(name), .read = {}, .madeByControllers = true};
  kind.hasEnded = [types = layout.endConditions, ends = layout.ends](const Json& object) {
    return hasCondition(object, types) || std::ranges::any_of(ends.tests, [&](const Condition::Test& test) {
             return test.isPassedBy(find(object, test.path));
           });
  };
  if (layout.suspend) kind.suspend = SuspendField{*layout.suspend};
  kind.makesGangs = layout.lifetime == Lifetime::recurring;
  if (layout.embeds) inheritFromEmbedded(kind, *layout.embeds);
  kind.read = [layout = std::move(layout)](Parsed object, const Kinds& kinds) {
    return readByLayout(std::move(object), layout, kinds);
  };
  return kind;
}

}  // namespace gangline
