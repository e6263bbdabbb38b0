#include "webhook/stated_workers.hpp"

#include <fmt/core.h>

#include "engines/properties.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/operators.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline::webhook {
namespace {

std::optional<ResourceList> readWorkerSize(const Property& stated) {
  if (!stated.text) return std::nullopt;
  ResourceList size;
  for (const std::string_view entry : split(*stated.text, ',')) {
    const auto equals = entry.find('=');
    const std::string name(trim(entry.substr(0, equals)));
    if (equals == npos || !isMetadataKey(name) || size.has(name)) break;
    size.set(name,
             Property{std::string(entry.substr(equals + 1)), stated.origin}.quantity().value_or(Quantity()));
  }
  if (size.empty() || size.amounts().size() != split(*stated.text, ',').size()) {
    stated.fail("what one worker's pod asks for, like cpu=2,memory=4Gi");
  }
  return size;
}

}  // namespace

StatedWorkers StatedWorkers::on(const Json& object) {
  const Origin origin;
  const auto stated = [&](std::string_view key) {
    return Property::of(Field(object, origin).at(FieldPath::annotation(key)));
  };
  return {stated(keys::workers).count(0, limits::replicas), readWorkerSize(stated(keys::workerSize))};
}

void eraseStatedWorkers(Json& holder) {
  for (const auto key : {keys::workers, keys::workerSize}) erase(holder, FieldPath::annotation(key));
}

void applyStatedWorkers(GangMembership& membership) {
  Gang& gang = membership.workload.gang;
  StatedWorkers stated = StatedWorkers::on(gang.roles.front().pods.front());
  const StatedWorkers byWorkload = StatedWorkers::on(gang.workload);
  if (!stated.count) stated.count = byWorkload.count;
  if (!stated.size) stated.size = byWorkload.size;

  if (stated.isWhole()) membership.awaited.clear();
  if (!membership.awaited.empty())
    return;  // With only one of the two annotations, the ConfigMap is still needed.
  membership.statedSize = stated.size;
  if (!stated.count) return;
  Role& workers = gang.roles.back();
  workers.replicas = workers.minAvailable = workers.later = *stated.count;
  workers.standby = 0;
  if (*stated.count > 0) membership.workload.whyNoGang.clear();
}

Workload workloadOfOne(const Json& pod) {
  const Origin origin = Origin::named("the pod");
  Workload workload;
  Role& role = workload.gang.roles.emplace_back(roleOf(roleNameOf(Field(pod, origin)), 1, "there is one"));
  role.pods.assign(1, pod);
  return workload;
}

void countOwnerlessPods(GangMembership& membership, std::optional<int> count, std::string_view reason) {
  Workload& workload = membership.workload;
  Role& role = workload.gang.roles.front();
  role.replicas = role.minAvailable = std::max(count.value_or(1), 1);
  if (count) return;
  workload.gang.elastic = true;
  workload.whyNoGang = fmt::format("{}, so nothing tells how many there are; give them the annotation {}",
                                   reason, keys::workers);
}

}  // namespace gangline::webhook
