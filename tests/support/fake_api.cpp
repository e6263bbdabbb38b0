#include "support/fake_api.hpp"

#include <ranges>

#include "kube/metadata.hpp"
#include "manifest/label_selector.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

std::string labelSelectorIn(const std::string& query) {
  std::string text;
  for (const std::string& parameter : split(query, '&')) {
    if (!parameter.starts_with("labelSelector=")) continue;
    for (std::size_t i = parameter.find('=') + 1; i < parameter.size(); ++i) {
      const bool isEscape = parameter[i] == '%';
      text += isEscape ? static_cast<char>(std::stoi(parameter.substr(i + 1, 2), nullptr, 16)) : parameter[i];
      i += isEscape ? 2 : 0;
    }
  }
  return text;
}

}  // namespace

FakeApi::FakeApi(const std::vector<std::string>& kinds)
    : server_([this](const WebRequest& request) { return answer(request); }) {
  for (const auto& entry : kinds) {
    const auto words = split(entry, ' ');
    kinds_[lowerCase(words[1]) + "s"] = {words[0], words[1]};
  }
}

Client FakeApi::client() const {
  Access access;
  access.endpoint.server = server_.url();
  return {access, std::chrono::seconds(30)};
}

Json FakeApi::put(Json object) {
  const std::scoped_lock lock(mutex_);
  Json& metadata = object["metadata"];
  metadata["resourceVersion"] = std::to_string(++version_);
  if (!metadata.contains("uid")) {
    metadata["uid"] = "uid-" + std::to_string(version_);
    metadata["creationTimestamp"] =
        formatTimestamp(Timestamp(std::chrono::seconds(1'700'000'000 + version_)));
  }
  objects_[{object["kind"], metadata["name"]}] = object;
  return object;
}

void FakeApi::remove(const Json& object) {
  const std::scoped_lock lock(mutex_);
  const std::string uid(uidOf(object));
  std::erase_if(objects_, [&](const auto& entry) {
    return uidOf(entry.second) == uid || isOwnedBy(entry.second, uid);
  });
}

std::vector<Json> FakeApi::all(const std::string& kind) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Json> found;
  for (const auto& [key, object] : objects_) {
    if (key.first == kind) found.push_back(object);
  }
  return found;
}

WebReply FakeApi::discovery(const std::string& path) const {
  Json answer;
  for (const auto& [plural, type] : kinds_) {
    const auto& [apiVersion, kind] = type;
    if (path == "/apis" && !apiGroupOf(apiVersion).empty()) {
      const Json group = {{"name", apiGroupOf(apiVersion)},
                          {"versions", Json::array({{{"groupVersion", apiVersion}}})}};
      if (std::ranges::count(answer["groups"], group) == 0) answer["groups"].push_back(group);
    }
    if (path == "/apis/" + std::string(apiGroupOf(apiVersion)))
      answer["versions"][0]["groupVersion"] = apiVersion;
    if (path != "/api/" + apiVersion && path != "/apis/" + apiVersion) continue;
    answer["resources"].push_back({{"name", plural},
                                   {"kind", kind},
                                   {"verbs", {"list", "delete"}},
                                   {"namespaced", kind != "Namespace" && kind != "Queue"}});
  }
  return answer.is_null() ? statusReply(404, "the server could not find the requested resource")
                          : WebReply{200, answer.dump()};
}

WebReply FakeApi::answer(const WebRequest& request) {
  const std::scoped_lock lock(mutex_);
  const std::vector<std::string> target = split(request.target, '?');
  const std::vector<std::string> path = split(target.front(), '/');
  const bool isCollection = kinds_.contains(path.back());
  const auto type = kinds_.find(path.at(path.size() - (isCollection ? 1 : 2)));
  if (type == kinds_.end()) return discovery(target.front());
  const std::string& kind = type->second.second;

  if (request.target.find("watch=true") != npos)
    return statusReply(403, R"(User "u" cannot watch resource ")" + type->first + "\"", "Forbidden");
  const bool isDryRun = request.target.find("dryRun=") != npos;
  if (request.method == "POST") {
    const Json object = Json::parse(request.body);
    if (objects_.contains({kind, ObjectId::of(object).name}))
      return statusReply(409, "already exists", "AlreadyExists");
    return {201, (isDryRun ? object : put(object)).dump()};
  }
  if (isCollection) {
    Json list = {{"metadata", {{"resourceVersion", std::to_string(version_)}}}, {"items", Json::array()}};
    const LabelSelector selector(labelSelectorIn(target.back()));
    for (Json& object : all(kind)) {
      if (selector.matches(object)) list["items"].push_back(std::move(object));
    }
    return {200, list.dump()};
  }
  const auto found = objects_.find({kind, path.back()});
  if (found == objects_.end()) {
    return {404, Json{{"kind", "Status"},
                      {"reason", "NotFound"},
                      {"details", {{"name", path.back()}, {"kind", type->first}}}}
                     .dump()};
  }
  return request.method == "GET" ? WebReply{200, found->second.dump()} : change(request, found->second);
}

WebReply FakeApi::change(const WebRequest& request, Json stored) {
  const Json body = Json::parse(request.body);
  for (const char* field : {"uid", "resourceVersion"}) {
    const std::string_view wanted =
        textAt(body, {request.method == "DELETE" ? "preconditions" : "metadata", field});
    if (!wanted.empty() && (hasPreconditions_ || request.method != "DELETE") &&
        wanted != textAt(stored, {"metadata", field}))
      return statusReply(409, "it has changed", "Conflict");
  }
  if (request.method == "DELETE") {
    remove(stored);
    return {};
  }
  stored.merge_patch(body);
  return {200, (request.target.find("dryRun=") != npos ? stored : put(std::move(stored))).dump()};
}

}  // namespace gangline::test
