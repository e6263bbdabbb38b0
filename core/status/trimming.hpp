#pragma once

#include "kube/reader.hpp"

namespace gangline {

/// The Transform of the caches here. It drops what neither `fit` nor `status` reads, often the larger part.
Json trimmed(Json object);

/// What `fit` reads of the pods that are on a cluster already.
const FieldMask& podUsageMask();

enum class PodDetail { all, usage };

/// Reads the files into one cache of trimmed objects; nullptr if there are no files. Throws Error.
std::unique_ptr<CachingReader> readSnapshots(const std::vector<std::string>& paths,
                                             PodDetail detail = PodDetail::all);

}  // namespace gangline
