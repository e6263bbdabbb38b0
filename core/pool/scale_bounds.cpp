#include "pool/scale_bounds.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/application_steps.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

int floorOf(const RoleRules& role, const Resizing& resizing) {
  return resizing.whyNoShrink.empty() ? 0 : role.minimum(role.initial);
}

/// Returns why the count is not allowed, or an empty string.
std::string whyNot(int count, const RoleRules& role, const ScaleBounds& bounds) {
  if (count < role.least) return fmt::format("its scale.min is {}", role.least);
  if (count > role.most) {
    return fmt::format("{} is {}", role.most == limits::applicationPods ? "the limit" : "its scale.max",
                       role.most);
  }
  if (count < role.needed.value_or(0)) {
    return fmt::format("its parallelism needs {}", role.needed.value_or(0));
  }
  if (const int floor = floorOf(role, bounds.resizing); count < floor) {
    return fmt::format("it started with a minimum of {}, and {}; start it with a lower minAvailable", floor,
                       bounds.resizing.whyNoShrink);
  }
  if (count > bounds.most(role)) {
    return fmt::format("the host names of more than {} would be over 63 characters", bounds.most(role));
  }
  return "";
}

}  // namespace

const RoleRules& ScaleBounds::role(const std::string& name) const {
  const auto found = std::ranges::find(roles, name, &RoleRules::name);
  if (found != roles.end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(roles, std::back_inserter(names), &RoleRules::name);
  throw Error(
      {fmt::format("Application/{} has no role {}; {}", application, inQuotes(name), suggest(name, names))});
}

int ScaleBounds::least(const RoleRules& role) const {
  return std::max({role.least, role.needed.value_or(0), floorOf(role, resizing)});
}

int ScaleBounds::most(const RoleRules& role) const {
  return std::min(role.most, mostHostNames(application, role.name));
}

ScaleBounds ScaleBounds::with(const WorkerSizes& sizes) const {
  ScaleBounds bounds = *this;
  for (const auto& [name, size] : sizes) {
    const RoleRules& base = role(size.role);
    if (!isDnsLabel(name) || mostHostNames(application, name) == 0) {
      throw Error({fmt::format(
          "{} cannot be part of a host name; use a few lower-case letters, digits and `-`", inQuotes(name))});
    }
    if (std::ranges::count(roles, name, &RoleRules::name) > 0) {
      throw Error({fmt::format("there is a role {} already; give the size another name", name)});
    }
    if (bounds.roles.size() == limits::roles) {
      throw Error({fmt::format("there would be more than {} roles and sizes; use fewer", limits::roles)});
    }
    RoleRules& added = bounds.roles.emplace_back(RoleRules{.name = name, .most = base.most});
    added.asked = {.replicas = 0, .parallelism = {}, .slots = base.asked.slots};
    // A minimum that the base role states is met by that role's own pods.
    if (base.minAvailable || base.needed) added.minAvailable = 0;
  }
  return bounds;
}

Counts ScaleBounds::complete(const Counts& stated) const {
  Counts counts;
  int room = limits::applicationPods;
  for (const auto& role : roles) {
    const auto found = stated.find(role.name);
    const int count = found == stated.end() ? role.initial : found->second;
    room -= counts[role.name] = std::max(std::min({count, most(role), room}), least(role));
  }
  return counts;
}

void ScaleBounds::check(const Counts& changes, const Counts& counts) const {
  for (const auto& [name, count] : changes) {
    if (const std::string why = whyNot(count, role(name), *this); !why.empty()) {
      throw Error({fmt::format("role {} of Application/{} cannot have {}: {}", name, application,
                               count == 1 ? "1 pod" : std::to_string(count) + " pods", why)});
    }
  }
  int total = 0;
  for (const auto& [name, count] : counts) total += changes.contains(name) ? changes.at(name) : count;
  if (total > limits::applicationPods) {
    throw Error(
        {fmt::format("Application/{} would have more than {} pods", application, limits::applicationPods)});
  }
}

ScaleBounds readScaleBounds(const Field& application) {
  ScaleBounds bounds{application["metadata"]["name"].requiredText(), {}};
  for (const auto& role : application["spec"]["roles"].elements()) {
    bounds.roles.push_back(readRoleRules(role));
  }
  return bounds;
}

}  // namespace gangline
