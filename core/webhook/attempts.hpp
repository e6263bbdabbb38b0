// Some schedulers hold a group to its minimum only once. Under those, pods join the group that their gang's
// live pods are in, and start a new group when there are none.
#pragma once

#include <string>

#include "kube/reader.hpp"

namespace gangline::webhook {

/// The group of the newest live pod that was served for `run` in the namespace of `pod`; empty if none.
std::string groupInUse(const Reader& reader, const Json& pod, const std::string& run);

/// What tells a workload's new attempt from its earlier ones, and is the same in every replica of `serve`.
///
/// `request` is the uid of the review, where the first pod is stored before the next is sent. Where several
/// controllers create pods at once it must be empty, and the attempt is told by the workload's generation and
/// by `restarts`, as its kind counts them.
std::string attemptOf(const Json& workload, const std::string& restarts, const std::string& request);

}  // namespace gangline::webhook
