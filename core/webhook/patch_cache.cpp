#include "webhook/patch_cache.hpp"

#include <mutex>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "webhook/membership.hpp"

namespace gangline::webhook {

std::string patchKeyOf(const Json& pod, const PlannerConfig& config) {
  const std::string family = familyOf(pod);
  const Json* spec = child(pod, "spec");
  if (family.empty() || spec == nullptr) return "";

  std::string traits = shapeOf(*spec);
  const auto add = [&](std::string_view text) { traits.append(text).push_back('\0'); };
  add(textAt(*spec, {"schedulerName"}));
  for (const auto& container : listAt(*spec, {"containers"})) {
    add(textAt(container, {"name"}));
    add(textAt(container, {"image"}));
  }
  for (const char* map : {"labels", "annotations"}) {
    for (const auto& [key, value] : membersAt(pod, {"metadata", map})) {
      if (!key.starts_with(keys::prefix) && !isSchedulersKey(key, config)) continue;
      add(key);
      add(plainText(value));
    }
  }
  return family + "/" + fingerprint(traits, 16);
}

std::shared_ptr<const PodPatch> PatchCache::find(const std::string& key, const Json& pod) const {
  const std::shared_lock lock(mutex_);
  for (auto [entry, end] = patches_.equal_range(key); entry != end; ++entry) {
    if (entry->second->suits(pod)) return entry->second;
  }
  return nullptr;
}

void PatchCache::add(const std::string& key, PodPatch podPatch, const GangKey& gang,
                     const std::string& digest) {
  // Beyond these, pods are still served, but each with a look at the cluster.
  constexpr std::size_t mostBytes = 64 * limits::mebibyte;
  constexpr std::size_t mostOfGang = 200;
  constexpr std::size_t mostOfKey = 64;
  const std::scoped_lock lock(mutex_);
  if (bytes_ + podPatch.bytes() > mostBytes || byGang_.count(gang) >= mostOfGang ||
      patches_.count(key) >= mostOfKey) {
    return;
  }
  bytes_ += podPatch.bytes();
  const auto added = patches_.emplace(key, std::make_shared<const PodPatch>(std::move(podPatch)));
  byGang_.emplace(gang, Entry{digest, added});
}

void PatchCache::forget(const GangKey& gang, const std::string& keptDigest) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = byGang_.equal_range(gang); entry != end;) {
    if (entry->second.digest == keptDigest) {
      ++entry;
    } else {
      bytes_ -= entry->second.podPatch->second->bytes();
      patches_.erase(entry->second.podPatch);
      entry = byGang_.erase(entry);
    }
  }
}

}  // namespace gangline::webhook
