#include "webhook/attempts.hpp"

#include <fmt/core.h>

#include "reconcile/gang_key.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {

std::string groupInUse(const Reader& reader, const Json& pod, const std::string& run) {
  std::pair<Timestamp, std::string> newest;
  reader.list({.apiGroup = "",
               .kind = "Pod",
               .namespaceName = ObjectId::of(pod).namespaceName,
               .labels = fmt::format("{}={}", keys::served, run),
               .fields = unfinishedPods,
               .indexKey = run},
              [&](const Json& other) {
                if (isLivePod(other))
                  newest = std::max(newest, {creationOf(other), GangKey::of(other).group});
              });
  return newest.second;
}

std::string attemptOf(const Json& workload, const std::string& restarts, const std::string& request) {
  const Json* generation = find(workload, {"metadata", "generation"});
  return fmt::format("/{}/{}/{}/{}", uidOf(workload), generation != nullptr ? generation->dump() : "",
                     restarts, request);
}

}  // namespace gangline::webhook
