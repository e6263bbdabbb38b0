#include "kube/informer_cache.hpp"

namespace gangline {

InformerCache::~InformerCache() {
  for (auto& [key, entry] : entries_) {
    if (entry.informer) entry.informer->stop();
  }
}

Visibility InformerCache::list(const ListOptions& options, const std::function<void(Json)>& visit) const {
  // One informer serves all values of a label, since the Store applies the selector again.
  ListOptions wider = options;
  if (options.labels.find_first_of("!,") == std::string::npos)
    wider.labels = options.labels.substr(0, options.labels.find('='));
  const Entry* entry = entryFor(wider);
  if (entry == nullptr) return Visibility::notServed;
  if (!entry->informer) return Visibility::hidden;
  entry->store.list(options, visit);
  return Visibility::visible;
}

Fact InformerCache::get(const ObjectId& id) const {
  const Entry* entry = entryFor(
      {.apiGroup = id.apiGroup, .kind = id.kind, .namespaceName = id.namespaceName, .isOptional = true});
  if (entry == nullptr) return {};
  return entry->informer ? entry->store.get({id.namespaceName, id.name})
                         : ApiReader(client_, &rights_).get(id);
}

const InformerCache::Entry* InformerCache::entryFor(const ListOptions& options) const {
  const std::scoped_lock lock(mutex_);
  Deadline& notServedUntil = notServedUntil_[{options.apiGroup, options.kind}];
  if (timeUntil(notServedUntil) > Duration()) return nullptr;
  const auto resource = client_.findResource(options.apiGroup, options.kind);
  if (!resource) {
    notServedUntil = deadlineIn(options_.discoveryPeriod);
    return nullptr;
  }
  const std::string scope = resource->namespaced ? options.namespaceName : "";
  const auto [found, isNew] =
      entries_.try_emplace({options.apiGroup, options.kind, scope, options.labels, options.fields});
  Entry& entry = found->second;
  if (!isNew) return &entry;

  const auto onEvent = [this](const Informer::Event& event) {
    if (!event.isInitial) options_.onChange();
  };
  Informer& informer =
      entry.informer.emplace(client_, entry.store, Informer::Options{options, options_.transform, onEvent});
  try {
    if ((options.isOptional ? MissingRights::ignored() : rights_).attempt([&] { informer.list(); })) {
      informer.start(options_.onError);
    } else {
      entry.informer.reset();
    }
    return &entry;
  } catch (const NoKindMatch&) {
    entries_.erase(found);
    return nullptr;
  } catch (...) {
    entries_.erase(found);  // The next question tries again.
    throw;
  }
}

}  // namespace gangline
