#pragma once

#include "kube/reader.hpp"

namespace gangline {

/// Adds to `cache` what `kubectl get ... -o json` or `-o yaml` printed to the file, or for `-` to the
/// standard input. Of two objects with one name, the later counts. It may leave out what `podMask` does
/// not keep of a pod. Throws Error.
void readSnapshot(const std::string& path, const FieldMask& podMask, const Transform& transform,
                  CachingReader& cache);

}  // namespace gangline
