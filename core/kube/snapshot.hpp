#pragma once

#include "kube/reader.hpp"

namespace gangline {

/// Adds to `cache` what `kubectl get ... -o json` or `-o yaml` printed to the file, or for `-` to the
/// standard input. Of two objects with one name, the later counts. Throws Error.
void readSnapshot(const std::string& path, const Transform& transform, CachingReader& cache);

}  // namespace gangline
