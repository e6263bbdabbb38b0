#pragma once

#include "gangline/json.hpp"

namespace gangline {

/// The object without what neither `fit` nor `status` reads, which is mostly the larger part.
Json trimmed(Json object);

}  // namespace gangline
