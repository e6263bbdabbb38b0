#pragma once

#include "manifest/field.hpp"

namespace gangline {

/// The part of a Pod, a PodTemplate or bare `metadata` and `spec` that is merged over pods. The template's
/// own name and namespace are not part of it.
Parsed readPodTemplate(const Field& root);

}  // namespace gangline
