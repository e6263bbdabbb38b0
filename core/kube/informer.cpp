#include "kube/informer.hpp"

#include "kube/backoff.hpp"
#include "kube/metadata.hpp"

namespace gangline {

using namespace std::chrono_literals;

bool Informer::runUntil(Deadline deadline, const std::function<bool()>& isDone) {
  do {
    if (resourceVersion_.empty()) {
      pause(timeUntil(std::min(nextList_, deadline)), client_.stop());
      list();
      if (isDone()) return true;
    }
    if (timeUntil(deadline) > 0s && watch(deadline, isDone)) return true;
  } while (timeUntil(deadline) > 0s);
  return false;
}

void Informer::start(std::function<void(const std::exception&)> onError) {
  thread_.emplace([this, onError = std::move(onError)](const std::stop_token& stop) {
    client_ = client_.until(stop);
    while (!stop.stop_requested()) {
      try {
        runUntil(Deadline::max(), [] { return false; });
      } catch (const std::exception& error) {
        resourceVersion_.clear();
        hasFailed_ = true;
        if (!stop.stop_requested()) onError(error);
      }
    }
  });
}

void Informer::list() {
  const Backoff backoff{1s, std::clamp<Duration>(options_.watchTimeout / 4, 1s, options_.longestPause)};
  nextList_ = deadlineIn(backoff.after(++listsInARow_));
  std::set<Store::Name> gone = store_.names();
  resourceVersion_ = client_.list(options_.list, [&](Json object) {
    const Store::Name name = Store::nameOf(object);
    gone.erase(name);
    update(name, std::move(object));
  });
  for (const auto& name : gone) update(name, nullptr);
  hasSynced_ = true;
  if (options_.onSync) options_.onSync();
}

bool Informer::watch(Deadline deadline, const std::function<bool()>& isDone) {
  const std::string start = resourceVersion_;
  const Deadline tooSoon = deadlineIn(500ms);
  bool hasFinished = false;
  const auto see = [&](std::string_view type, Json object) {
    resourceVersion_ = resourceVersionOf(object);
    if (type == "BOOKMARK") return true;
    const Store::Name name = Store::nameOf(object);
    update(name, type == "DELETED" ? Json() : std::move(object));
    hasFinished = isDone();
    return !hasFinished;
  };
  const bool canResume =
      client_.watch(options_.list, start, std::min(options_.watchTimeout, timeUntil(deadline)), see);
  // A proxy that cannot stream ends each watch at once, with no error and no events.
  if (!canResume || (resourceVersion_ == start && timeUntil(tooSoon) > 0s)) {
    resourceVersion_.clear();
  } else {
    listsInARow_ = 0;
    if (options_.onSync) options_.onSync();
  }
  return hasFinished;
}

void Informer::update(const Store::Name& name, Json object) {
  if (options_.transform && !object.is_null()) object = options_.transform(std::move(object));
  Json before = store_.put(name, object);
  if (!options_.onEvent) return;
  const Json none;
  if (!before.is_null() && (object.is_null() || uidOf(before) != uidOf(object))) {
    options_.onEvent({std::exchange(before, none), none, false});
  }
  if (object.is_null()) return;
  // A change to fields that the transform drops is no news.
  if (Json* version = find(before, {"metadata", "resourceVersion"})) *version = resourceVersionOf(object);
  if (!equivalent(before, object)) options_.onEvent({before, object, !hasSynced_});
}

}  // namespace gangline
