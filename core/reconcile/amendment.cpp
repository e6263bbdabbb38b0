#include "reconcile/amendment.hpp"

#include <algorithm>

#include "gang/keys.hpp"
#include "gangline/quantity.hpp"
#include "manifest/base64.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// The API server does not store zero values.
bool isZero(const Json& value) {
  if (value.is_structured()) return std::ranges::all_of(value, isZero);
  return value.is_null() || value == false || value == 0 || plainText(value).empty();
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

Json contentOf(Json object) {
  for (const char* field : {"apiVersion", "kind", "metadata", "status"}) object.erase(field);
  return object;
}

/// A mapping's keys, without their values. A list is one value, as it is in a merge patch.
Json outlineOf(const Json& mapping) {
  Json outline = Json::object();
  for (const auto& [key, value] : mapping.get_ref<const Json::object_t&>()) {
    outline[key] = value.is_object() ? outlineOf(value) : Json::object();
  }
  return outline;
}

bool hasLongerList(const Json& found, const Json& given) {
  if (!given.is_object()) return given.is_array() && found.size() > given.size();
  return std::ranges::any_of(given.get_ref<const Json::object_t&>(), [&](const auto& entry) {
    const Json* inner = child(found, entry.first);
    return inner != nullptr && hasLongerList(*inner, entry.second);
  });
}

/// Adds a null for each field that was sent, is still there, and is no longer wanted. True if there is one.
bool addRemovals(Json& patch, const Json& sent, const Json& found) {
  if (!patch.is_object() || !sent.is_object()) return false;
  bool hasAny = false;
  for (const auto& [key, inner] : sent.get_ref<const Json::object_t&>()) {
    const Json* present = child(found, key);
    if (present == nullptr) continue;
    Json& wanted = member(patch, key);
    if (wanted.is_null() || addRemovals(wanted, inner, *present)) hasAny = true;
  }
  return hasAny;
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

void noteFields(Json& object) {
  assign(object, FieldPath::annotation(keys::fields), outlineOf(contentOf(object)).dump());
}

Json amendmentFor(const Json& found, const Json& wanted, const Json& first) {
  Json sent = Json::parse(textAt(found, FieldPath::annotation(keys::fields)), nullptr, false);
  if (!sent.is_object() && first.is_object()) sent = outlineOf(contentOf(first));
  Json patch = contentOf(wanted);
  const Json outline = outlineOf(patch);

  const bool agrees = fulfils(found, patch) && !hasLongerList(found, patch);
  if (!addRemovals(patch, sent, found) && agrees) return nullptr;
  assign(patch, FieldPath::annotation(keys::fields), outline.dump());
  return patch;
}

}  // namespace gangline
