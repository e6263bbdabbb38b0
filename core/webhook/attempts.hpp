// Some schedulers hold a group to its minimum only once. Under those, pods join the group that their gang's
// live pods are in, and start a new group when there are none.
#pragma once

#include <string>

#include "kube/reader.hpp"

namespace gangline::webhook {

/// Null if no live pod `counts`.
Json oldestLivePod(const Reader& reader, ListOptions options, const std::function<bool(const Json&)>& counts);

/// The group of the oldest live pod that was served for that `run` of the workload; empty if there is none.
std::string groupInUse(const Reader& reader, const ObjectId& workload, const std::string& run);

/// What tells a workload's new attempt from its earlier ones.
///
/// `request` is the uid of the review, where the first pod is stored before the next is sent. Where several
/// controllers create pods at once it must be empty, and every replica of `serve` tells the attempt by the
/// workload's generation and by `restarts`, as its kind counts them.
std::string attemptOf(const Json& workload, const std::string& restarts, const std::string& request);

}  // namespace gangline::webhook
