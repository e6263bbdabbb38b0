#include "kube/reader.hpp"

#include "manifest/text.hpp"

namespace gangline {

MissingRights& MissingRights::ignored() {
  static MissingRights unread;
  return unread;
}

bool MissingRights::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::denied) throw;
    const std::scoped_lock lock(mutex_);
    rights_.insert(error.missingRight());
    return false;
  }
}

std::optional<Diagnostic> MissingRights::warning(const std::string& consequence) const {
  const std::scoped_lock lock(mutex_);
  if (rights_.empty()) return std::nullopt;
  return Diagnostic{consequence + ", since you may not " + join({rights_.begin(), rights_.end()})};
}

Visibility ApiReader::list(const ListOptions& options, const std::function<void(Json)>& visit) const try {
  const auto work = [&] { client_.list(options, visit); };
  MissingRights* rights = options.isOptional ? &MissingRights::ignored() : rights_;
  if (rights != nullptr) return rights->attempt(work) ? Visibility::visible : Visibility::hidden;
  work();
  return Visibility::visible;
} catch (const NoKindMatch&) {
  return Visibility::notServed;
}

Fact ApiReader::get(const ObjectId& id) const {
  Fact fact;
  if (!client_.findResource(id.apiGroup, id.kind)) return fact;
  const auto work = [&] {
    auto object = client_.get(id);
    fact = object ? Fact{Fact::State::found, std::move(*object)} : Fact{Fact::State::missing};
  };
  rights_ != nullptr ? static_cast<void>(rights_->attempt(work)) : work();
  return fact;
}

Store& CachingReader::storeOf(const std::string& apiGroup, const std::string& kind) {
  const std::scoped_lock lock(mutex_);
  return stores_.try_emplace({apiGroup, kind}, index_).first->second;
}

Visibility CachingReader::load(const Reader& source, const ListOptions& options, const Transform& transform) {
  Store& store = storeOf(options.apiGroup, options.kind);
  const Visibility visibility = source.list(options, [&](Json object) {
    const Store::Name name = Store::nameOf(object);
    if (const Json kept = transform(std::move(object)); !kept.is_null()) store.put(name, kept);
  });
  const std::scoped_lock lock(mutex_);
  if (visibility != Visibility::visible) unlisted_[{options.apiGroup, options.kind}] = visibility;
  return visibility;
}

std::pair<Visibility, const Store*> CachingReader::find(const GroupKind& kind) const {
  const std::scoped_lock lock(mutex_);
  if (const auto unlisted = unlisted_.find(kind); unlisted != unlisted_.end()) {
    return {unlisted->second, nullptr};
  }
  const auto store = stores_.find(kind);
  if (store == stores_.end()) return {Visibility::hidden, nullptr};
  return {Visibility::visible, &store->second};
}

Visibility CachingReader::list(const ListOptions& options, const std::function<void(Json)>& visit) const {
  const auto [visibility, store] = find({options.apiGroup, options.kind});
  if (store != nullptr) store->list(options, visit);
  return visibility;
}

Fact CachingReader::get(const ObjectId& id) const {
  const Store* store = find({id.apiGroup, id.kind}).second;
  return store != nullptr ? store->get({id.namespaceName, id.name}) : Fact();
}

}  // namespace gangline
