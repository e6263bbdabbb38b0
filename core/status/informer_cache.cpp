#include "status/informer_cache.hpp"

namespace gangline {

InformerCache::~InformerCache() {
  for (auto& [key, entry] : entries_) {
    if (entry.informer) entry.informer->stop();
  }
}

Visibility InformerCache::list(const ListOptions& options, const std::function<void(Json)>& visit) const {
  // One informer serves all values of a label, since the Store applies the selector again.
  ListOptions wider = options;
  wider.labels = options.labels.substr(0, options.labels.find_first_of("=!, "));
  const Entry& entry = entryFor(wider);
  if (entry.visibility == Visibility::visible) entry.store.list(options, visit);
  return entry.visibility;
}

Fact InformerCache::get(const ObjectId& id) const {
  const Entry& entry = entryFor(
      {.apiGroup = id.apiGroup, .kind = id.kind, .namespaceName = id.namespaceName, .isOptional = true});
  if (entry.visibility == Visibility::notServed) return {};
  if (entry.visibility == Visibility::hidden) return api_.get(id);
  Json object = entry.store.get({id.namespaceName, id.name});
  return {object.is_null() ? Fact::State::missing : Fact::State::found, std::move(object)};
}

std::vector<Diagnostic> InformerCache::awaitChange(Duration settleFor) {
  std::unique_lock lock(newsMutex_);
  changed_.wait(lock, [&] { return hasChanged_; });
  lock.unlock();
  pause(settleFor, client_.stop());
  lock.lock();
  hasChanged_ = false;
  return std::exchange(errors_, {});
}

const InformerCache::Entry& InformerCache::entryFor(const ListOptions& options) const {
  const std::scoped_lock lock(entriesMutex_);
  const auto resource = client_.findResource(options.apiGroup, options.kind);
  const std::string scope = resource && resource->namespaced ? options.namespaceName : "";
  const auto [found, isNew] =
      entries_.try_emplace({options.apiGroup, options.kind, scope, options.labels, options.fields});
  Entry& entry = found->second;
  if (!isNew) return entry;

  const auto onEvent = [this](const Informer::Event& event) {
    if (!event.isInitial) notify();
  };
  Informer& informer =
      entry.informer.emplace(client_, entry.store, Informer::Options{options, transform_, onEvent});
  MissingRights ignored;
  try {
    const auto listOnce = [&] { informer.runUntil(deadlineIn({}), [] { return true; }); };
    if (!(options.isOptional ? ignored : rights_).attempt(listOnce)) return entry;
  } catch (const NoKindMatch&) {
    entry.visibility = Visibility::notServed;
    return entry;
  } catch (...) {
    entries_.erase(found);  // The next question tries again.
    notify();
    throw;
  }
  entry.visibility = Visibility::visible;
  informer.start([this](const std::exception& error) { notify(Diagnostic{error.what()}); });
  return entry;
}

void InformerCache::notify(std::optional<Diagnostic> error) const {
  const std::scoped_lock lock(newsMutex_);
  if (error) errors_.push_back(std::move(*error));
  hasChanged_ = true;
  changed_.notify_one();
}

}  // namespace gangline
