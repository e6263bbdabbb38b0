#include "submit/update_check.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "kube/metadata.hpp"
#include "manifest/text.hpp"
#include "reconcile/amendment.hpp"
#include "reconcile/merge.hpp"

namespace gangline {
namespace {

/// The API server names only the outer field, such as `spec.template`.
std::vector<std::string> fieldsWithin(const std::string& outer, const std::vector<FieldChange>& changes) {
  std::vector<std::string> stated;
  std::vector<std::string> dropped;
  for (const auto& [field, before, after] : changes) {
    if (!field.starts_with(outer)) continue;
    // Most fields that the merge drops are defaults, which the API server fills in again.
    if (after.is_null()) {
      dropped.push_back(field);
    } else if (!fulfils({{"spec", before}}, {{"spec", after}}) || before.size() != after.size()) {
      stated.push_back(field);
    }
  }
  if (stated.empty()) return dropped.size() == 1 ? dropped : std::vector{outer};
  // gangline's own labels change only because something else does.
  std::ranges::stable_partition(stated,
                                [](const std::string& field) { return field.find(keys::prefix) == npos; });
  return stated;
}

std::string refusalOf(const ApiError& error, const Json& stored, const Json& result) {
  const std::vector<FieldChange> changes = changedFields(stored, result);
  std::vector<std::string> fields;
  if (error.reason() == ApiError::Reason::invalid) {
    for (const Json& cause : listAt(error.status(), {"details", "causes"})) {
      const std::string outer(textAt(cause, {"field"}));
      if (!outer.empty()) std::ranges::move(fieldsWithin(outer, changes), std::back_inserter(fields));
    }
  }
  if (fields.empty()) return error.what();
  constexpr std::size_t mostNamed = 4;
  const std::size_t more = fields.size() - std::min(fields.size(), mostNamed);
  fields.resize(fields.size() - more);
  return fmt::format("Kubernetes does not let {}{} of {} change", join(fields),
                     more > 0 ? " and " + counted(more, "other field") : "", ObjectId::of(stored).display());
}

}  // namespace

UpdateCheck checkUpdate(const Json& observed, const Json& wanted, MergeAdjustment adjust,
                        const Client& client) {
  const auto failGone = [&] {
    return ClusterError(ObjectId::of(observed).display() + " was deleted meanwhile; apply it again");
  };
  UpdateCheck check{client.getWithManagedFields(wanted).value_or(Json())};
  if (uidOf(check.stored) != uidOf(observed)) throw failGone();
  check.edit = [wanted, fields = manifestFieldsOf(check.stored),
                adjust = std::move(adjust)](const Json& stored) {
    Json result = merged(stored, wanted, fields);
    if (adjust) adjust(result, stored);
    return result;
  };
  erase(check.stored, FieldPath{"metadata", "managedFields"});

  // Only the API server knows which differences are its own defaults.
  try {
    const auto result = client.tryUpdate(check.stored, [&](const Json& latest) {
      check.stored = latest;
      return mergePatchBetween(latest, check.edit(latest));
    });
    if (!result) throw failGone();
    check.result = *result;
    check.isVisible = !changedFields(check.stored, *result).empty();
    const FieldPath annotations = {"metadata", "annotations"};
    if (!check.isVisible &&
        equivalent(onlyFields(check.stored, {annotations}), onlyFields(*result, {annotations}))) {
      check.edit = nullptr;
    }
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::invalid && error.reason() != ApiError::Reason::refused) throw;
    checkCreation(wanted, client);
    check.refusal = refusalOf(error, check.stored, check.edit(check.stored));
  }
  return check;
}

void checkCreation(const Json& object, const Client& client) {
  try {
    static_cast<void>(client.tryCreate(object, "apply " + ObjectId::of(object).display()));
  } catch (const ApiError& error) {
    // The name is checked last. A quota is checked before, and still counts the object that has the name.
    if (error.reason() != ApiError::Reason::exists && error.reason() != ApiError::Reason::overQuota) throw;
  }
}

}  // namespace gangline
