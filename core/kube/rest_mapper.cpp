#include "kube/rest_mapper.hpp"

#include <algorithm>
#include <set>

#include "kube/url.hpp"
#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

std::string versionPath(std::string_view apiVersion) {
  const std::string_view group = apiGroupOf(apiVersion);
  if (group.empty()) return "/api/" + escapeForUrl(apiVersion);
  return "/apis/" + escapeForUrl(group) + "/" + escapeForUrl(apiVersion.substr(group.size() + 1));
}

/// The core group has no APIGroup of its own.
Json coreGroup() { return {{"versions", Json::array({{{"groupVersion", "v1"}}})}}; }

/// The preferred version comes first.
std::vector<std::string> versionsOf(const Json& group) {
  std::vector<std::string> versions;
  for (const auto& version : listAt(group, {"versions"})) {
    versions.emplace_back(textAt(version, {"groupVersion"}));
  }
  const std::string_view preferred = textAt(group, {"preferredVersion", "groupVersion"});
  std::ranges::stable_partition(versions, [&](const std::string& version) { return version == preferred; });
  return versions;
}

}  // namespace

std::string Resource::display() const {
  const std::string group(apiGroupOf(apiVersion));
  return group.empty() ? plural : plural + "." + group;
}

std::string Resource::collectionPath(std::string_view namespaceName) const {
  const std::string scope =
      namespaced && !namespaceName.empty() ? "/namespaces/" + escapeForUrl(namespaceName) : "";
  return versionPath(apiVersion) + scope + "/" + escapeForUrl(plural);
}

Json RestMapper::fetch(const std::string& path, const std::stop_token& stop) {
  try {
    return session_.call({.method = "GET", .target = path, .stop = stop}, "read " + path);
  } catch (const ApiError& error) {
    // Every API server has the core group.
    if (error.httpStatus() == 404 && path != "/api/v1") return nullptr;
    throw;
  }
}

std::vector<Resource> RestMapper::load(const Json& group, const std::stop_token& stop) {
  std::vector<Resource> resources;
  for (const auto& apiVersion : versionsOf(group)) {
    const Json answer = fetch(versionPath(apiVersion), stop);
    for (const auto& entry : listAt(answer, {"resources"})) {
      const std::string_view plural = textAt(entry, {"name"});
      if (plural.find('/') != std::string_view::npos) continue;  // A subresource.
      const auto can = [&](const char* verb) {
        return std::ranges::count(listAt(entry, {"verbs"}), Json(verb)) > 0;
      };
      const Json* namespaced = child(entry, "namespaced");
      resources.push_back({apiVersion, std::string(textAt(entry, {"kind"})), std::string(plural),
                           namespaced != nullptr && *namespaced == true, can("list") && can("delete")});
    }
  }
  return resources;
}

std::optional<Resource> RestMapper::find(const std::string& apiGroup, std::string_view kind,
                                         std::string_view apiVersion, const std::stop_token& stop) {
  const auto findIn = [&](const std::vector<Resource>& resources) {
    const auto found = std::ranges::find_if(resources, [&](const Resource& resource) {
      return resource.kind == kind && (apiVersion.empty() || resource.apiVersion == apiVersion);
    });
    return found == resources.end() ? std::nullopt : std::optional(*found);
  };
  std::unique_lock lock(mutex_);
  if (auto known = findIn(groups_[apiGroup])) return known;
  lock.unlock();
  auto resources =
      load(apiGroup.empty() ? coreGroup() : fetch("/apis/" + escapeForUrl(apiGroup), stop), stop);
  lock.lock();
  return findIn(groups_[apiGroup] = std::move(resources));
}

void RestMapper::forget(const std::string& apiGroup) {
  const std::scoped_lock lock(mutex_);
  groups_.erase(apiGroup);
}

ServedResources RestMapper::all(const std::stop_token& stop) {
  const Json answer = fetch("/apis", stop);
  Json groups = listAt(answer, {"groups"});
  groups.push_back(coreGroup());
  ServedResources served;
  forEachOnThreads(groups.size(), parallelRequests, [&](std::size_t i) {
    const std::string name(textAt(groups.at(i), {"name"}));
    try {
      const std::vector<Resource> resources = load(groups.at(i), stop);
      const std::scoped_lock lock(mutex_);
      groups_[name] = resources;
      std::set<std::string_view> kinds;
      std::ranges::copy_if(resources, std::back_inserter(served.resources),
                           [&](const Resource& resource) { return kinds.insert(resource.kind).second; });
    } catch (const ApiError& error) {
      const std::scoped_lock lock(mutex_);
      served.failures.emplace(name, error);
    }
  });
  return served;
}

}  // namespace gangline
