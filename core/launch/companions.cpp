#include "launch/companions.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/core.h>

#include "launch/amendment.hpp"
#include "launch/live.hpp"
#include "manifest/objects.hpp"

namespace gangline {
namespace {

bool isGroundwork(const Json& object) {
  constexpr std::array<std::string_view, 4> inert = {"ConfigMap", "Secret", "Service",
                                                     "PersistentVolumeClaim"};
  return std::ranges::count(inert, textAt(object, {"kind"})) == 0 && !holdsPods(object);
}

}  // namespace

Companions::Companions(std::vector<Parsed> objects, Site site, MissingRights& rights)
    : site_(std::move(site)) {
  for (auto& object : objects) {
    const Json& given = object.value;
    std::optional<Json> found;
    onBehalfOf(object.origin, [&] {
      // Its CRD may be further up in the input.
      if (!site_.client.findVersion(std::string(textAt(given, {"apiVersion"})), textAt(given, {"kind"}))) {
        return;
      }
      rights.attempt([&] { found = site_.client.getLike(given); });
      if (found && isTerminating(*found)) {
        throw Error({"is being deleted; try again once it is gone"}, Error::Cause::cluster);
      }
      if (found && !fulfils(*found, given)) {
        throw Error(
            {"already exists, and differs; update it with `kubectl apply`, or leave it out of the input"},
            Error::Cause::cluster);
      }
    });
    if (found) {
      present_.push_back(std::move(*found));
    } else {
      fresh_.push_back(std::move(object));
    }
  }
}

void Companions::createGroundwork() {
  for (const auto& object : fresh_) {
    if (isGroundwork(object.value)) create(object);
  }
}

void Companions::createTheRest() {
  for (const auto& object : present_) site_.reporter.change({Change::Verb::unchanged, object});
  for (const auto& object : fresh_) {
    if (!isGroundwork(object.value)) create(object);
  }
}

void Companions::create(const Parsed& object) {
  const Json& given = object.value;
  onBehalfOf(object.origin, [&] {
    Json marked = given;
    markAttempt(marked, site_.attempt);
    attempted_.push_back(&given);
    const Client& client = site_.client;
    const Json made = site_.isDry()
                          ? client.tryCreate(marked)
                          : client.create(marked, [&](const Json& found) { return fulfils(found, given); });
    site_.reporter.change(
        {isFromAttempt(made, site_.attempt) ? Change::Verb::created : Change::Verb::unchanged, made});
  });
}

void Companions::rollBack() const {
  const Site site = site_.unstoppable();
  for (const Json* given : attempted_ | std::views::reverse) {
    const ObjectId id = ObjectId::of(*given);
    try {
      const auto object = site.isDry() ? std::nullopt : site.client.get(id);
      if (!object || !isFromAttempt(*object, site.attempt) || ObjectId::of(*object).namespaceName.empty()) {
        continue;
      }
      static_cast<void>(site.client.remove(*object));
      site.reporter.change({Change::Verb::deleted, *object, "", "rolled back"});
    } catch (const Error& error) {
      site.reporter.warn({fmt::format("{} may be left: {}", id.display(), error.what())});
    }
  }
}

}  // namespace gangline
