#include "gangline/gang.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "gangline/plan.hpp"

namespace gangline {
namespace {

int sum(const std::vector<Role>& roles, auto count) {
  int total = 0;
  for (const auto& role : roles) total += std::invoke(count, role);
  return total;
}

}  // namespace

int Role::firstWave() const { return std::min(minAvailable, replicas - later); }

std::string TopologyConstraint::toString() const {
  if (role.empty()) return nodeLabel;
  return role + (sliceSize > 0 ? "/" + std::to_string(sliceSize) : "") + "=" + nodeLabel;
}

int Gang::minMember() const { return sum(roles, &Role::firstWave); }
int Gang::members() const { return sum(roles, &Role::minAvailable); }
int Gang::replicas() const { return sum(roles, &Role::replicas); }

int Gang::stages() const {
  return roles.empty() ? 1 : std::ranges::max(roles | std::views::transform(&Role::lastStage)) + 1;
}

Gang Gang::during(int stage) const {
  Gang part = *this;
  for (Role& role : part.roles) {
    if (!role.runsIn(stage)) role.replicas = role.minAvailable = role.later = role.standby = 0;
  }
  return part;
}

ResourceList Gang::minResources() const {
  ResourceList most;
  for (int stage = 0; stage < stages(); ++stage) {
    ResourceList total;
    for (const auto& role : roles) {
      if (role.minAvailable > 0 && role.runsIn(stage))
        total = std::move(total) + role.size.requests * role.minAvailable;
    }
    most = largerOf(std::move(total), most);
  }
  return most;
}

std::string_view nameOf(Guarantee::Level level) {
  if (level == Guarantee::Level::whole) return "whole";
  return level == Guarantee::Level::quota ? "quota" : "none";
}

}  // namespace gangline
