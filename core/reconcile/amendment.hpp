#pragma once

// Bringing an object on a cluster into line with a plan.

#include "gangline/json.hpp"

namespace gangline {

/// Whether `found` has all that `given` states, in the form in which the API server stores it.
bool fulfils(const Json& found, const Json& given);

/// Records in an annotation which fields the object is sent with. A later patch can then remove those, and
/// leave the fields that others wrote.
void noteFields(Json& object);

/// The merge patch that gives `found` the content of `wanted`; null if it has that. Its metadata and status
/// stay. `first` is what it was created from, for an object that has no note of its fields.
Json amendmentFor(const Json& found, const Json& wanted, const Json& first);

}  // namespace gangline
