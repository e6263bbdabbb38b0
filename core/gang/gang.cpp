#include "gangline/gang.hpp"

#include <algorithm>
#include <functional>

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

int Gang::minMember() const { return sum(roles, &Role::firstWave); }
int Gang::members() const { return sum(roles, &Role::minAvailable); }
int Gang::replicas() const { return sum(roles, &Role::replicas); }

ResourceList Gang::minResources() const {
  ResourceList total;
  for (const auto& role : roles) {
    if (role.minAvailable > 0) total = std::move(total) + role.size.requests * role.minAvailable;
  }
  return total;
}

std::string_view nameOf(Guarantee::Level level) {
  if (level == Guarantee::Level::whole) return "whole";
  return level == Guarantee::Level::quota ? "quota" : "none";
}

}  // namespace gangline
