#pragma once

// The three-way merge of `apply`: a stored object, its manifest, and the fields that earlier manifests set.
// All of it is pure.

#include <vector>

#include "gangline/launcher.hpp"

namespace gangline {

/// The fields that manifests have set and nobody has changed since, in the format FieldsV1. They come from
/// the object's managedFields, so they are known whether gangline, kubectl or Helm wrote it.
Json manifestFieldsOf(const Json& stored);

/// `stored` with all that `wanted` states, and without the `manifestFields` that it no longer states. What
/// controllers and webhooks have added stays. Of the metadata, only labels and annotations change.
Json merged(Json stored, const Json& wanted, const Json& manifestFields);

/// The JSON merge patch that turns one object into the other; null if they are equal.
Json mergePatchBetween(const Json& before, const Json& after);

/// The differences that a user cares about: not the status, the server's metadata or gangline's records.
std::vector<FieldChange> changedFields(const Json& before, const Json& after);

}  // namespace gangline
