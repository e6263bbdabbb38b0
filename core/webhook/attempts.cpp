#include "webhook/attempts.hpp"

#include <fmt/core.h>

#include "reconcile/gang_key.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {

std::string groupInUse(const Reader& reader, const ObjectId& workload, const std::string& run) {
  std::pair<Timestamp, std::string> oldest{Timestamp::max(), ""};
  reader.list({.apiGroup = "",
               .kind = "Pod",
               .namespaceName = workload.namespaceName,
               .labels = fmt::format("{}={}", keys::served, run),
               .fields = unfinishedPods,
               .indexKey = run},
              [&](const Json& pod) {
                const GangKey key = GangKey::of(pod);
                if (isLivePod(pod) && key.workload == workload)
                  oldest = std::min(oldest, {creationOf(pod), key.group});
              });
  return oldest.second;
}

std::string attemptOf(const Json& workload, const std::string& restarts, const std::string& request) {
  const Json* generation = find(workload, {"metadata", "generation"});
  return fmt::format("/{}/{}/{}/{}", uidOf(workload), generation != nullptr ? generation->dump() : "",
                     restarts, request);
}

}  // namespace gangline::webhook
