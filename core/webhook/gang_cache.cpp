#include "webhook/gang_cache.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"
#include "resources/pod_size.hpp"

namespace gangline::webhook {
namespace {

bool isLiveMember(const Json& object) { return !object.is_null() && (!isPod(object) || isLivePod(object)); }

std::vector<std::string> withControllerUid(std::vector<std::string> keys, const Json& object) {
  if (const Json* controller = controllerOf(object)) keys.emplace_back(textAt(*controller, {"uid"}));
  return keys;
}

Json trimmedPod(const Json& pod, std::initializer_list<FieldPath> fields) {
  Json kept = identityOf(pod);
  kept.merge_patch(onlyFields(pod, fields));
  if (const Json* controller = controllerOf(pod)) {
    assign(kept, {"metadata", "ownerReferences"},
           Json::array({onlyFields(*controller, {{"name"}, {"uid"}, {"controller"}})}));
  }
  return kept;
}

Json withoutStatus(Json object) {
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
  if (step > 0) {
    hadPods = pods > 0;
    expiredAt.reset();
  } else if (pods == 0 && objects == 0 && !hadPods) {
    expiredAt = changedAt;
  }
}

ResourceList requestsOf(const Json& pod) {
  const Origin origin;
  try {
    return sizeOf(Field(pod, origin)).requests;
  } catch (const std::runtime_error&) {
    return {};  // It is too large to sum, which planning it will report.
  }
}

Json trimmedServedPod(const Json& pod) {
  const bool hasSucceeded = textAt(pod, {"status", "phase"}) == "Succeeded";
  if (podHasEnded(pod) && !(hasSucceeded && GangKey::of(pod).workload.kind == "Pod")) return nullptr;
  Json kept = trimmedPod(pod, {{"metadata", "creationTimestamp"},
                               {"metadata", "deletionTimestamp"},
                               FieldPath::label(keys::gang),
                               FieldPath::label(keys::group),
                               FieldPath::label(keys::role),
                               FieldPath::label(keys::served),
                               {"spec", "nodeName"},
                               gatePath().parent()});
  if (const auto record = legibleRecordOf(pod)) recordCreation(kept, *record);
  if (hasSucceeded) {
    assign(kept, {"status", "phase"}, "Succeeded");
  } else {
    const Json container = {{"resources", {{"requests", toJson(requestsOf(pod))}}}};
    assign(kept, {"spec", "containers"}, Json::array({container}));
  }
  return kept;
}

Json readLivePod(const Reader& api, const Json& cached) {
  Json pod = api.get(ObjectId::of(cached)).object;
  return uidOf(pod) == uidOf(cached) && isLivePod(pod) ? pod : Json();
}

std::vector<std::string> servedIndex(const Json& object) {
  return withControllerUid(gangIndex(object), object);
}

std::vector<std::string> unservedIndex(const Json& pod) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : membersAt(pod, {"metadata", "labels"})) {
    keys.push_back(key + "=" + plainText(value));
  }
  return withControllerUid(std::move(keys), pod);
}

struct GangCache::UnservedWatch {
  Store pods{unservedIndex};
  Informer informer;

  Deadline idleAt;

  UnservedWatch(const Client& client, const std::string& namespaceName, const Options& options)
      : informer(client, pods,
                 {.list = {"", "Pod", namespaceName, "!" + std::string(keys::served),
                           "status.phase!=Succeeded,status.phase!=Failed"},
                  .transform =
                      [](const Json& pod) {
                        return isTerminating(pod) ? Json() : trimmedPod(pod, {{"metadata", "labels"}});
                      },
                  .watchTimeout = options.watchTimeout}) {
    informer.start(options.onError);
  }
};

GangCache::GangCache(Client client, Options options)
    : client_(std::move(client)), options_(std::move(options)) {
  const auto watch = [&](const ObjectId& kind, Transform transform) {
    Informer& informer = served_.emplace_back(
        client_, reader_.storeOf(kind.apiGroup, kind.kind),
        Informer::Options{.list = {kind.apiGroup, kind.kind, "", std::string(keys::served)},
                          .transform = std::move(transform),
                          .onEvent = [this](const Informer::Event& event) { see(event); },
                          .watchTimeout = options_.watchTimeout});
    informer.start(options_.onError);
  };
  watch(podKind(), trimmedServedPod);
  for (const ObjectId& kind : options_.addedKinds) watch(kind, withoutStatus);
}

GangCache::~GangCache() {
  for (Informer& informer : served_) informer.stop();
  for (auto& [name, watch] : unserved_) watch->informer.stop();
}

bool GangCache::hasSynced() const {
  return served_.front().hasSynced() &&
         std::ranges::all_of(served_, [](const Informer& one) { return one.hasSynced() || one.lastError(); });
}

void GangCache::see(const Informer::Event& event) {
  const auto keyOf = [](const Json& member) {
    return isLiveMember(member) ? std::optional(GangKey::of(member)) : std::nullopt;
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
  if (before && before != after) options_.onChange({*before, true, false, false});
  if (after) options_.onChange({*after, false, isGated(event.after), event.isInitial});
}

std::shared_ptr<const Store> GangCache::unservedPodsIn(const std::string& namespaceName,
                                                       const std::stop_token& stop) {
  std::shared_ptr<UnservedWatch> failed;  // Its thread is joined after the lock is given up.
  std::unique_lock lock(mutex_);
  std::shared_ptr<UnservedWatch>& slot = unserved_[namespaceName];
  // A review cannot wait for the informer's backoff.
  if (slot && !slot->informer.hasSynced() && slot->informer.lastError()) failed.swap(slot);
  if (!slot) slot = std::make_shared<UnservedWatch>(client_, namespaceName, options_);
  slot->idleAt = deadlineIn(std::chrono::minutes(10));
  const std::shared_ptr<UnservedWatch> watch = slot;
  lock.unlock();

  watch->informer.waitForSync(stop);
  return {watch, &watch->pods};
}

void GangCache::stopIdleWatches() {
  std::vector<std::shared_ptr<UnservedWatch>> idle;  // Their threads are joined after the lock is given up.
  const std::scoped_lock lock(mutex_);
  std::erase_if(unserved_, [&](const auto& entry) {
    if (timeUntil(entry.second->idleAt) > Duration()) return false;
    idle.emplace_back(entry.second)->informer.stop();
    return true;
  });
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
    totals.first += history.pods + history.objects > 0 ? 1 : 0;
    totals.second += static_cast<std::size_t>(history.gatedPods);
  }
  return totals;
}

}  // namespace gangline::webhook
