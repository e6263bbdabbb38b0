#include "webhook/attempts.hpp"

#include <fmt/core.h>

#include "reconcile/gang_key.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {

Json oldestLivePod(const Reader& reader, ListOptions options,
                   const std::function<bool(const Json&)>& counts) {
  options.fields = unfinishedPods;
  const auto ageOf = [](const Json& pod) { return std::pair(creationOf(pod), labelOf(pod, keys::group)); };
  Json oldest;
  reader.list(options, [&](Json pod) {
    if (isLivePod(pod) && counts(pod) && (oldest.is_null() || ageOf(pod) < ageOf(oldest)))
      oldest = std::move(pod);
  });
  return oldest;
}

std::string groupInUse(const Reader& reader, const ObjectId& workload, const std::string& run) {
  const ListOptions ofRun{"", "Pod", workload.namespaceName, fmt::format("{}={}", keys::served, run),
                          "", run};
  const Json oldest =
      oldestLivePod(reader, ofRun, [&](const Json& pod) { return GangKey::of(pod).workload == workload; });
  return oldest.is_null() ? "" : GangKey::of(oldest).group;
}

std::string attemptOf(const Json& workload, const std::string& restarts, const std::string& request) {
  const Json* generation = find(workload, {"metadata", "generation"});
  return fmt::format("/{}/{}/{}/{}", uidOf(workload), generation != nullptr ? generation->dump() : "",
                     restarts, request);
}

}  // namespace gangline::webhook
