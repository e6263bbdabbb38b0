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

/// The preferred one first.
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
    if (error.reason() == ApiError::Reason::notFound && path != "/api/v1") return nullptr;
    throw;
  }
}

std::vector<Resource> RestMapper::fetchVersion(const std::string& apiVersion, const std::stop_token& stop) {
  const Json answer = fetch(versionPath(apiVersion), stop);
  std::vector<Resource> resources;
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
  const std::scoped_lock lock(mutex_);
  return byVersion_[apiVersion] = std::move(resources);
}

std::optional<Resource> RestMapper::remembered(const std::string& apiVersion, std::string_view kind) {
  const std::scoped_lock lock(mutex_);
  const std::vector<Resource>& resources = byVersion_[apiVersion];
  const auto found = std::ranges::find(resources, kind, &Resource::kind);
  return found == resources.end() ? std::nullopt : std::optional(*found);
}

std::optional<Resource> RestMapper::inVersion(const std::string& apiVersion, std::string_view kind,
                                              const std::stop_token& stop) {
  if (auto resource = remembered(apiVersion, kind)) return resource;
  fetchVersion(apiVersion, stop);
  return remembered(apiVersion, kind);
}

std::optional<Resource> RestMapper::inGroup(const std::string& apiGroup, std::string_view kind,
                                            const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::vector<std::string> versions = versionsByGroup_[apiGroup];
  if (versions.empty()) {
    lock.unlock();
    versions = versionsOf(fetch("/apis/" + escapeForUrl(apiGroup), stop));
    lock.lock();
    versionsByGroup_[apiGroup] = versions;
  }
  lock.unlock();
  for (const auto& version : versions) {
    if (auto resource = inVersion(version, kind, stop)) return resource;
  }
  return std::nullopt;
}

ServedResources RestMapper::all(const std::stop_token& stop) {
  std::vector<std::string> versions = {"v1"};
  const Json groups = fetch("/apis", stop);
  for (const auto& group : listAt(groups, {"groups"})) {
    const std::vector<std::string> ofGroup = versionsOf(group);
    versions.insert(versions.end(), ofGroup.begin(), ofGroup.end());
    const std::scoped_lock lock(mutex_);
    versionsByGroup_[std::string(textAt(group, {"name"}))] = ofGroup;
  }
  ServedResources served;
  std::vector<std::vector<Resource>> found(versions.size());
  forEachOnThreads(versions.size(), parallelRequests, [&](std::size_t i) {
    try {
      found[i] = fetchVersion(versions[i], stop);
    } catch (const ApiError& error) {
      const std::scoped_lock lock(mutex_);
      served.failures.emplace(apiGroupOf(versions[i]), error);
    }
  });
  std::set<std::string> seen;
  for (auto& ofVersion : found) {
    for (auto& resource : ofVersion) {
      if (seen.insert(resource.display()).second) served.resources.push_back(std::move(resource));
    }
  }
  return served;
}

}  // namespace gangline
