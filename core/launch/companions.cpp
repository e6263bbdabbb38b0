#include "launch/companions.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/core.h>

#include "gangline/quantity.hpp"
#include "kinds/kinds.hpp"
#include "launch/live.hpp"
#include "manifest/base64.hpp"

namespace gangline {
namespace {

/// The API server leaves these out.
bool isZero(const Json& value) {
  return value.is_structured() ? std::ranges::all_of(value, isZero)
                               : value.is_null() || value == false || value == 0 || value == "";
}

bool holdsValue(const Json* found, const Json& given, bool inAmounts) {
  if (found == nullptr || given.is_null()) return isZero(given);
  if (given.is_object()) {
    return std::ranges::all_of(given.get_ref<const Json::object_t&>(), [&](const auto& entry) {
      return holdsValue(child(*found, entry.first), entry.second, inAmounts || entry.first == "spec");
    });
  }
  if (given.is_array()) {
    return found->is_array() && std::ranges::all_of(given, [&](const Json& element) {
             return std::ranges::any_of(
                 *found, [&](const Json& other) { return holdsValue(&other, element, inAmounts); });
           });
  }
  if (*found == given) return true;
  try {
    const auto amount = inAmounts ? Quantity::parse(plainText(given)) : std::nullopt;
    return amount && amount == Quantity::parse(plainText(*found));
  } catch (const std::overflow_error&) {
    return false;
  }
}

bool isGroundwork(const Json& object) {
  constexpr std::array<std::string_view, 4> inert = {"ConfigMap", "Secret", "Service",
                                                     "PersistentVolumeClaim"};
  return std::ranges::count(inert, textAt(object, {"kind"})) == 0 && !holdsPods(object);
}

}  // namespace

bool fulfils(const Json& found, const Json& given) {
  Json stated = given;
  erase(stated, FieldPath{"status"});
  erase(stated, FieldPath{"metadata", "namespace"});
  if (const Json* plain = child(given, "stringData"); plain != nullptr && plain->is_object()) {
    for (const auto& entry : plain->items()) {
      if (Json* field = reach(stated, {"data", entry.key()})) *field = toBase64(plainText(entry.value()));
    }
    erase(stated, FieldPath{"stringData"});
  }
  return holdsValue(&found, stated, false);
}

void onBehalfOf(const Origin& origin, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    const auto* answer = dynamic_cast<const ApiError*>(&error);
    const bool isGeneral = answer != nullptr && (answer->httpStatus() == 0 ||
                                                 answer->reason() == ApiError::Reason::unauthenticated);
    if (isGeneral || error.cause() == Error::Cause::stopped || !error.diagnostic().file.empty()) throw;
    throw Error(origin.warning(error.what()), error.cause());
  }
}

Companions::Companions(std::vector<Parsed> objects, Site site, MissingRights& rights)
    : site_(std::move(site)) {
  for (auto& object : objects) {
    const Json& given = object.value;
    std::optional<Json> found;
    onBehalfOf(object.origin, [&] {
      // Its CRD may be further up in the input.
      if (!site_.client.findVersion(std::string(textAt(given, {"apiVersion"})), textAt(given, {"kind"})))
        return;
      rights.attempt([&] { found = site_.client.getLike(given); });
      if (found && isTerminating(*found))
        throw Error({"is being deleted; try again once it is gone"}, Error::Cause::cluster);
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
    // It carries no stamp, so a create that a stop cut short could not be taken back.
    throwIfStopped(site_.client.stop());
    const Client client = site_.unstoppable().client;
    Json made = site_.dryRun ? client.tryCreate(given)
                             : client.create(given, [&](const Json& found) { return fulfils(found, given); });
    site_.reporter.change({Change::Verb::created, made});
    if (!site_.dryRun) created_.push_back(std::move(made));
  });
}

void Companions::rollBack() const {
  const Site site = site_.unstoppable();
  for (const auto& object : created_ | std::views::reverse) {
    const ObjectId id = ObjectId::of(object);
    if (id.namespaceName.empty()) continue;
    try {
      static_cast<void>(site.client.remove(object));
      site.reporter.change({Change::Verb::deleted, object, "rolled back"});
    } catch (const Error& error) {
      site.reporter.warn({fmt::format("{} is left: {}", id.display(), error.what())});
    }
  }
}

}  // namespace gangline
