#include "pool/record_cache.hpp"

#include <fmt/core.h>

namespace gangline {
namespace {

template <typename Map>
bool hasEntry(const Map& map, const typename Map::value_type& entry) {
  const auto found = map.find(entry.first);
  return found != map.end() && found->second == entry.second;
}

template <typename Map>
Map overlaid(Map over, const Map& under) {
  over.insert(under.begin(), under.end());
  return over;
}

/// The old size's pods would count as the new size, and the group would be sized wrongly.
void refuseRedefinition(const WorkerSizes& sizes, const std::string& name, const WorkerSize& size) {
  if (!sizes.contains(name) || sizes.at(name) == size) return;
  throw Error({fmt::format(
      "there is a size {} already, of another role or other requests; choose another name", name)});
}

}  // namespace

RecordCache::RecordCache(ScaleBounds manifestBounds, GroupShape firstGroup)
    : manifestBounds_(std::move(manifestBounds)) {
  setGroup(std::move(firstGroup));
}

void RecordCache::queueCounts(const Counts& changes) {
  const Counts counts = wantedCounts();
  bounds_.check(changes, counts);
  for (const auto& [role, count] : changes) {
    // While the stored record is unknown, any count may differ from it.
    if (!stored_.status || counts.at(role) != count) queuedCounts_[role] = count;
  }
}

bool RecordCache::applyQueuedCounts() {
  if (queuedCounts_.empty()) return false;
  unsaved_.counts = overlaid(std::exchange(queuedCounts_, {}), unsaved_.counts);
  updateSpec();
  return true;
}

void RecordCache::addSize(const std::string& name, const WorkerSize& size) {
  refuseRedefinition(spec_->sizes, name, size);
  if (spec_->sizes.contains(name)) return;
  static_cast<void>(manifestBounds_.with(overlaid({{name, size}}, spec_->sizes)));  // It checks the size.
  unsaved_.sizes[name] = size;
  updateSpec();
}

void RecordCache::setGroup(GroupShape group) {
  status.group = std::move(group);
  updateSpec();
}

void RecordCache::takeOver(const PoolRecord& stored) {
  for (const auto& [name, size] : unsaved_.sizes) refuseRedefinition(stored.sizes, name, size);
  if (stored.status) status = *stored.status;
  ++status.attempt;
  onRead(stored);
}

void RecordCache::onRead(const PoolRecord& stored) {
  const ScaleBounds bounds = manifestBounds_.with(stored.sizes);
  const Counts allowed = bounds.complete(stored.counts);
  for (const auto& count : stored.counts) {
    if (hasEntry(allowed, count) || hasEntry(stored_.counts, count)) {
      continue;  // Each count is warned of once.
    }
    try {
      bounds.check({count}, stored.counts);
    } catch (const Error& refusal) {
      warnings_.push_back(fmt::format("the record asks for too much or too little: {}", refusal.what()));
    }
  }
  stored_ = stored;
  updateSpec();
}

void RecordCache::onSaved(const PoolRecord& changes, const PoolRecord& stored) {
  // What the caller changed again during the write stays unsaved.
  std::erase_if(unsaved_.counts, [&](const auto& count) { return hasEntry(changes.counts, count); });
  std::erase_if(unsaved_.sizes, [&](const auto& size) { return hasEntry(changes.sizes, size); });
  onRead(stored);
}

Counts RecordCache::wantedCounts() const { return overlaid(queuedCounts_, spec_->counts); }

int RecordCache::queuedChange(const std::string& role) const {
  return queuedCounts_.contains(role) ? queuedCounts_.at(role) - spec_->counts.at(role) : 0;
}

std::optional<PoolRecord> RecordCache::unsavedChanges() const {
  if (isStatusSaved() && unsaved_.counts.empty() && unsaved_.sizes.empty()) return std::nullopt;
  return PoolRecord{unsaved_.counts, unsaved_.sizes, status};
}

void RecordCache::updateSpec() {
  PoolSpec spec{{}, overlaid(unsaved_.sizes, stored_.sizes), status.group};
  if (!spec_ || spec.sizes != spec_->sizes) bounds_ = manifestBounds_.with(spec.sizes);
  spec.counts = bounds_.complete(overlaid(unsaved_.counts, stored_.counts));
  if (!spec_ || spec != *spec_) spec_ = std::make_shared<const PoolSpec>(std::move(spec));
}

}  // namespace gangline
