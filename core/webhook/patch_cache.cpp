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

std::optional<Json> PatchCache::patched(const std::string& key, Json pod) const {
  const std::shared_lock lock(mutex_);
  for (auto [one, end] = entries_.equal_range(key); one != end; ++one) {
    const Entry& entry = one->second;
    const PodPatch podPatch(compressor_.decompress(entry.podPatch));
    if (!podPatch.suits(pod)) continue;
    podPatch.applyTo(pod);
    return entry.isGangReady ? std::move(pod) : withGate(std::move(pod), true);
  }
  return std::nullopt;
}

void PatchCache::add(const std::string& key, const PodPatch& podPatch, const GangKey& gang,
                     const std::string& digest, bool isGangReady) {
  // Beyond these, pods are still served, but each with a look at the cluster.
  constexpr std::size_t mostBytes = 64 * limits::mebibyte;
  constexpr std::size_t mostOfGang = 200;
  constexpr std::size_t mostOfKey = 64;
  if (key.empty()) return;
  Entry entry{compressor_.compress(podPatch.text()), digest, isGangReady, ++serial_};
  const std::scoped_lock lock(mutex_);
  if (bytes_ + entry.bytes() > mostBytes || byGang_.count(gang) >= mostOfGang ||
      entries_.count(key) >= mostOfKey) {
    return;
  }
  bytes_ += entry.bytes();
  byGang_.emplace(gang, entries_.emplace(key, std::move(entry)));
}

void PatchCache::setReady(const GangKey& gang, std::uint64_t serial, bool isReady) {
  const std::scoped_lock lock(mutex_);
  for (auto [one, end] = byGang_.equal_range(gang); one != end; ++one) {
    if (Entry& entry = one->second->second; entry.serial <= serial) entry.isGangReady = isReady;
  }
}

void PatchCache::forget(const GangKey& gang, const std::string& keptDigest) {
  const std::scoped_lock lock(mutex_);
  for (auto [one, end] = byGang_.equal_range(gang); one != end;) {
    if (const Entry& entry = one->second->second; entry.digest == keptDigest) {
      ++one;
    } else {
      bytes_ -= entry.bytes();
      entries_.erase(one->second);
      one = byGang_.erase(one);
    }
  }
}

}  // namespace gangline::webhook
