#include "submit/other_objects.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/core.h>

#include "manifest/objects.hpp"
#include "reconcile/amendment.hpp"
#include "reconcile/marks.hpp"
#include "submit/input.hpp"

namespace gangline {
namespace {

bool isPrerequisite(const Json& object) {
  constexpr std::array<std::string_view, 4> inert = {"ConfigMap", "Secret", "Service",
                                                     "PersistentVolumeClaim"};
  return std::ranges::count(inert, textAt(object, {"kind"})) == 0 && !holdsPods(object);
}

}  // namespace

OtherObjects::OtherObjects(std::vector<Parsed> objects, ClusterContext cluster, MissingRights& rights)
    : cluster_(std::move(cluster)) {
  for (auto& object : objects) {
    const Json& given = object.value;
    std::optional<Json> found;
    onBehalfOf(object.origin, [&] {
      // Its CRD may be further up in the input.
      if (!cluster_.client.findVersion(std::string(textAt(given, {"apiVersion"})), textAt(given, {"kind"}))) {
        return;
      }
      rights.attempt([&] { found = cluster_.client.getLike(given); });
      if (found && isTerminating(*found)) {
        throw ClusterError("is being deleted; try again once it is gone");
      }
      if (found && !fulfils(*found, given)) {
        throw ClusterError(
            "already exists, and differs; update it with `kubectl apply`, or leave it out of the input");
      }
    });
    if (found) {
      present_.push_back(std::move(*found));
    } else {
      fresh_.push_back(std::move(object));
    }
  }
}

Fact OtherObjects::find(const ObjectId& id, MissingRights& rights) const {
  const auto resource = cluster_.client.findResource(id.apiGroup, id.kind);
  if (!resource) return {};
  for (const auto& object : fresh_) {
    ObjectId given = ObjectId::of(object.value);
    if (!resource->namespaced) given.namespaceName = id.namespaceName;
    if (given == id) return {Fact::State::found, object.value};
  }
  return ApiReader(cluster_.client, &rights).get(id);
}

void OtherObjects::createPrerequisites() {
  for (const auto& object : fresh_) {
    if (isPrerequisite(object.value)) create(object);
  }
}

void OtherObjects::createTheRest() {
  for (const auto& object : present_) cluster_.reporter.change({Change::Verb::unchanged, object});
  for (const auto& object : fresh_) {
    if (!isPrerequisite(object.value)) create(object);
  }
}

void OtherObjects::create(const Parsed& object) {
  const Json& given = object.value;
  onBehalfOf(object.origin, [&] {
    Json marked = given;
    markAttempt(marked, cluster_.attempt);
    attempted_.push_back(&given);
    const Client& client = cluster_.client;
    const Json made = cluster_.isDry()
                          ? client.tryCreate(marked)
                          : client.create(marked, [&](const Json& found) { return fulfils(found, given); });
    cluster_.reporter.change(
        {isFromAttempt(made, cluster_.attempt) ? Change::Verb::created : Change::Verb::unchanged, made});
  });
}

void OtherObjects::rollBack() const {
  const ClusterContext cluster = cluster_.unstoppable();
  for (const Json* given : attempted_ | std::views::reverse) {
    const ObjectId id = ObjectId::of(*given);
    try {
      const auto object = cluster.isDry() ? std::nullopt : cluster.client.get(id);
      if (!object || !isFromAttempt(*object, cluster.attempt) ||
          ObjectId::of(*object).namespaceName.empty()) {
        continue;
      }
      static_cast<void>(cluster.client.remove(*object));
      cluster.reporter.change({Change::Verb::deleted, *object, "", "rolled back"});
    } catch (const Error& error) {
      cluster.reporter.warn({fmt::format("{} may be left: {}", id.display(), error.what())});
    }
  }
}

}  // namespace gangline
