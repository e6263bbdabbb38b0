#include "webhook/gang_cache.hpp"

#include <algorithm>

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"
#include "resources/pod_size.hpp"
#include "webhook/pod_patch.hpp"

namespace gangline::webhook {
namespace {

/// The most resource names and finalizers that are kept of a pod. Real pods have a few.
constexpr std::size_t mostEntries = 32;

bool isLiveMember(const Json& object) { return !object.is_null() && (!isPod(object) || isLivePod(object)); }

/// Null for what `serve` does not keep: the objects of an Application and of submitted loose pods.
Json trimmedAddedObject(Json object) {
  const std::string kind = GangKey::of(object).workload.kind;
  if (!isServed(object) && (kind == "Application" || kind == "Pod" || !isSchedulersGroup(object)))
    return nullptr;
  object.erase("status");
  return object;
}

}  // namespace

void GangHistory::count(const Json& member, int step) {
  if (isPod(member)) {
    if (pods == 0) roles.clear();
    RolePods& role = roles[roleOfPod(member)];
    role.now += step;
    role.most = std::max(role.most, role.now);
  }
  (isPod(member) ? pods : objects) += step;
  changedAt = std::chrono::steady_clock::now();
}

Duration GangHistory::nextLook(const Gang& gang, Duration usual) const {
  using namespace std::chrono_literals;
  if (pods >= gang.minMember() || gang.suspended) return usual;
  return std::clamp<Duration>(std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - changedAt), 1s,
                              30s);
}

ResourceList requestsOf(const Json& pod) {
  const Origin origin;
  try {
    return sizeOf(Field(pod, origin)).requests;
  } catch (const std::runtime_error&) {
    return {};  // It is too large to sum, which planning it will report.
  }
}

Json trimmedPod(const Json& pod) {
  Json kept = identityOf(pod);
  kept.merge_patch(onlyFields(pod, {{"metadata", "creationTimestamp"},
                                    {"metadata", "deletionTimestamp"},
                                    FieldPath::label(keys::gang),
                                    FieldPath::label(keys::group),
                                    FieldPath::label(keys::membership),
                                    FieldPath::label(keys::role),
                                    FieldPath::label(keys::served),
                                    {"spec", "nodeName"}}));
  if (auto record = legibleRecordOf(pod)) {
    record->topology = {};
    recordCreation(kept, *record);
  }
  if (isTerminating(pod) && !finalizersOf(pod).empty() && finalizersOf(pod).size() <= mostEntries) {
    assign(kept, {"metadata", "finalizers"}, finalizersOf(pod));
  }
  if (podHasEnded(pod)) {
    assign(kept, {"status", "phase"}, textAt(pod, {"status", "phase"}));
  } else if (const ResourceList requests = requestsOf(pod); requests.amounts().size() <= mostEntries) {
    const Json container = {{"resources", {{"requests", toJson(requests)}}}};
    assign(kept, {"spec", "containers"}, Json::array({container}));
  }
  return withGate(std::move(kept), isGated(pod));
}

Json trimmedServedPod(const Json& pod) {
  if (hasOwnRecord(pod) && !isServed(pod)) return nullptr;
  return podHasEnded(pod) && GangKey::of(pod).workload.kind == "Job" ? Json() : trimmedPod(pod);
}

GangKey controllerKeyOf(const Json& member) {
  GangKey key = GangKey::of(member);
  if (!isServed(member)) key.workload = {"", "", key.workload.namespaceName, asLabelValue(key.workload.name)};
  return key;
}

std::vector<std::string> servedIndex(const Json& object) {
  std::vector<std::string> indexKeys = {GangKey::of(object).indexKey()};
  if (std::string run = servedRunOf(object); !run.empty() && isPod(object))
    indexKeys.push_back(std::move(run));
  return indexKeys;
}

GangCache::GangCache(const Client& client, Options options) : options_(std::move(options)) {
  const auto watch = [&](const ObjectId& kind, Transform transform) {
    served_.emplace_back(client, reader_.storeOf(kind.apiGroup, kind.kind),
                         Informer::Options{.list = {kind.apiGroup, kind.kind, "", std::string(keys::group)},
                                           .transform = std::move(transform),
                                           .onEvent = [this](const Informer::Event& event) { see(event); },
                                           .watchTimeout = options_.watchTimeout});
  };
  watch(podKind(), trimmedServedPod);
  for (const ObjectId& kind : options_.addedKinds) watch(kind, trimmedAddedObject);
}

GangCache::~GangCache() {
  for (Informer& informer : served_) informer.stop();
}

bool GangCache::hasSynced() const {
  return served_.front().hasSynced() &&
         std::ranges::all_of(served_, [](const Informer& one) { return one.hasSynced() || one.hasFailed(); });
}

void GangCache::see(const Informer::Event& event) {
  const auto keyOf = [](const Json& member) {
    return isLiveMember(member) ? std::optional(controllerKeyOf(member)) : std::nullopt;
  };
  const std::optional<GangKey> before = keyOf(event.before);
  const std::optional<GangKey> after = keyOf(event.after);
  {
    const std::scoped_lock lock(mutex_);
    if (before && before != after) histories_[*before].count(event.before, -1);
    if (after && before != after) histories_[*after].count(event.after, 1);
    if (before && isGated(event.before)) --histories_[*before].gatedPods;
    if (after && isGated(event.after)) ++histories_[*after].gatedPods;
  }
  // A pod that had stopped working may have kept a place in its group until now.
  if (!before && !after && !event.before.is_null() && membershipLabelOf(event.before) == keys::member) {
    options_.onChange({controllerKeyOf(event.before), false, false, false});
  }
  if (before && before != after) options_.onChange({*before, true, false, false});
  if (after) options_.onChange({*after, false, isGated(event.after), event.isInitial});
}

GangHistory GangCache::historyOf(const GangKey& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = histories_.find(key);
  return found == histories_.end() ? GangHistory() : found->second;
}

void GangCache::forget(const GangKey& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = histories_.find(key);
  if (found != histories_.end() && found->second.pods + found->second.objects == 0) histories_.erase(found);
}

std::pair<std::size_t, std::size_t> GangCache::totals() const {
  const std::scoped_lock lock(mutex_);
  std::pair<std::size_t, std::size_t> totals;
  for (const auto& [key, history] : histories_) {
    totals.first += !isStoredKey(key) && history.pods + history.objects > 0 ? 1 : 0;
    totals.second += static_cast<std::size_t>(history.gatedPods);
  }
  return totals;
}

}  // namespace gangline::webhook
