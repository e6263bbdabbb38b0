#pragma once

// The config's `kinds`, which docs/kinds.md describes.

#include "kinds/kinds.hpp"

namespace gangline {

enum class Author { gangline, user };

/// One entry, which may refer to the kinds that are `known`.
Kind readDeclaredKind(const Field& entry, const Kinds& known, Author author);

/// Adds all entries of `kinds` to `known`.
void declareKinds(const Field& kinds, Kinds& known);

/// Whether a user may declare it. `id` has no name.
bool isCustomKind(const ObjectId& id);

}  // namespace gangline
