#pragma once

#include "kinds/layout.hpp"

namespace gangline {

/// Throws if one of the layout's paths matches nothing in the object, where a field of nearly that name is.
/// Most paths may be absent from a manifest, so such a slip would otherwise give a wrong gang without a word.
void checkSpelling(const Field& object, const Layout& layout);

}  // namespace gangline
