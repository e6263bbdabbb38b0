#include "admission/docket.hpp"

#include <mutex>

#include "admission/affiliation.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"

namespace gangline::admission {

std::string docketKeyOf(const Json& pod, const Toolbox& toolbox) {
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
      if (!key.starts_with(keys::prefix) && !isSchedulersKey(key, toolbox)) continue;
      add(key);
      add(plainText(value));
    }
  }
  return family + "/" + fingerprint(traits, 16);
}

std::shared_ptr<const Treatment> Docket::find(const std::string& key, const Json& pod) const {
  const std::shared_lock lock(mutex_);
  for (auto [entry, end] = treatments_.equal_range(key); entry != end; ++entry) {
    if (entry->second->suits(pod)) return entry->second;
  }
  return nullptr;
}

void Docket::add(const std::string& key, Treatment treatment, const GroupKey& group,
                 const std::string& digest) {
  // Beyond these, pods are still served, but each with a look at the cluster.
  constexpr std::size_t mostInAll = 20'000;
  constexpr std::size_t mostOfGroup = 200;
  constexpr std::size_t mostOfKey = 64;
  const std::scoped_lock lock(mutex_);
  if (treatments_.size() >= mostInAll || filings_.count(group) >= mostOfGroup ||
      treatments_.count(key) >= mostOfKey) {
    return;
  }
  const auto added = treatments_.emplace(key, std::make_shared<const Treatment>(std::move(treatment)));
  filings_.emplace(group, Filing{digest, added});
}

void Docket::forget(const GroupKey& group, const std::string& keptDigest) {
  const std::scoped_lock lock(mutex_);
  for (auto [filing, end] = filings_.equal_range(group); filing != end;) {
    if (filing->second.digest == keptDigest) {
      ++filing;
    } else {
      treatments_.erase(filing->second.treatment);
      filing = filings_.erase(filing);
    }
  }
}

}  // namespace gangline::admission
