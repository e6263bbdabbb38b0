#include "capacity/quota.hpp"

#include <ranges>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "gang/devices.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

/// A limit stands in for a missing request, so the size of a pod without requests is the sum of its limits.
ResourceList limitsOf(Json pod) {
  erase(pod, FieldPath{"spec", "resources", "requests"});
  for (const char* list : {"containers", "initContainers"}) {
    if (Json* containers = find(pod, {"spec", list})) {
      for (Json& container : *containers) erase(container, FieldPath{"resources", "requests"});
    }
  }
  const Origin origin;
  return sizeOf(Field(pod, origin)).requests;
}

}  // namespace

ResourceList Quota::left() const { return whatIsLeft(limit, used + promised); }

Quota Quota::without(const std::set<std::string>& victims) const {
  Quota rest = *this;
  const auto isVictim = [&](const User& user) { return victims.contains(user.name); };
  for (const User& user : users) {
    if (isVictim(user)) rest.used = whatIsLeft(rest.used, user.used);
  }
  std::erase_if(rest.users, isVictim);
  return rest;
}

std::optional<Quota> readResourceQuota(const Json& resourceQuota) {
  const Json* hard = find(resourceQuota, {"spec", "hard"});
  const Json* used = find(resourceQuota, {"status", "used"});
  if (!listAt(resourceQuota, {"spec", "scopes"}).empty() ||
      find(resourceQuota, {"spec", "scopeSelector"}) != nullptr) {
    return std::nullopt;
  }
  return Quota{fmt::format("ResourceQuota {}", textAt(resourceQuota, {"metadata", "name"})),
               resourcesIn(hard != nullptr ? *hard : Json()), resourcesIn(used != nullptr ? *used : Json())};
}

ResourceList chargesOf(const Role& role) {
  const ResourceList& requests = role.size.requests;
  ResourceList charges = requests;
  for (const auto& [name, amount] : requests.amounts()) charges.set("requests." + name, amount);
  const ResourceList limits = limitsOf(role.pods.front());
  for (const auto& [name, amount] : limits.amounts()) charges.set("limits." + name, amount);
  for (const char* name : {podSlots, "count/pods"}) charges.set(name, Quantity::whole(1));
  const ResourceList devices = devicesOf(role);
  for (const auto& [name, amount] : devices.amounts()) {
    charges.set(name + ".deviceclass.resource.k8s.io/devices", amount);
    charges.set(resourceOfClass(name), amount);
  }
  return charges;
}

ResourceList chargesOf(const Gang& gang) {
  ResourceList sum;
  for (const Role& role : gang.roles) {
    sum = std::move(sum) + chargesOf(role) * role.minAvailable;
  }
  return sum;
}

std::optional<Shortfall> shortfallOf(const Quota& quota, const ResourceList& charges) {
  std::optional<Shortfall> worst;
  const ResourceList left = quota.left();
  for (const auto& [name, limit] : quota.limit.amounts()) {
    const Quantity needed = charges.get(name);
    if (needed <= left.get(name)) continue;
    const std::string needs =
        fmt::format("the gang needs {} {}, and the {}", needed.toString(), name, quota.name);
    if (needed > limit) return Shortfall{true, fmt::format("{} allows {}", needs, limit.toString())};
    worst = {false, fmt::format("{} has {} left", needs, left.get(name).toString())};
    if (const Quantity promised = quota.promised.get(name); promised > Quantity()) {
      worst->text +=
          fmt::format("; {} is promised to gangs whose pods have no nodes yet", promised.toString());
    }
  }
  return worst;
}

std::set<std::string> victimsFor(const Quota& quota, const ResourceList& charges) {
  const auto fitsWithout = [&](const ResourceList& freed) {
    return !shortfallOf({quota.name, quota.limit, whatIsLeft(quota.used, freed), quota.promised}, charges);
  };
  std::vector<const Quota::User*> taken;
  ResourceList freed;
  for (const Quota::User& user : quota.users) {
    if (!user.isPreemptible || fitsWithout(freed)) continue;
    taken.push_back(&user);
    freed = std::move(freed) + user.used;
  }
  if (!fitsWithout(freed)) return {};
  // A later victim may have freed enough to spare an earlier one.
  std::set<std::string> victims;
  for (const Quota::User* user : taken | std::views::reverse) {
    if (fitsWithout(freed - user->used)) {
      freed = freed - user->used;
    } else {
      victims.insert(user->name);
    }
  }
  return victims;
}

}  // namespace gangline
