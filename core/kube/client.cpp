#include "kube/client.hpp"

#include <fmt/core.h>

#include "kube/url.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

constexpr int mostConflicts = 10;

std::string objectPath(const Resource& resource, const ObjectId& id) {
  // Each of these would name a collection, and deleting one deletes all that is in it.
  for (const std::string& part : {id.name, resource.namespaced ? id.namespaceName : id.name}) {
    if (part.empty() || part == "." || part == "..") {
      throw Error(
          {fmt::format("{} is not a valid name for a {} or its namespace", inQuotes(part), resource.kind)});
    }
  }
  return resource.collectionPath(id.namespaceName) + "/" + escapeForUrl(id.name);
}

std::string queryPath(const Query& query) {
  const std::string fields = query.name.empty() ? query.fields : "metadata.name=" + query.name;
  return fmt::format("{}?labelSelector={}", query.resource.collectionPath(query.namespaceName),
                     escapeForUrl(query.labels)) +
         (fields.empty() ? "" : "&fieldSelector=" + escapeForUrl(fields));
}

bool meansAbsent(const ApiError& error) {
  return error.reason() == ApiError::Reason::notFound || error.reason() == ApiError::Reason::noNamespace;
}

/// The answer to a delete is the object both when it lingers and, for some kinds, when it is gone.
bool lingers(const Json& answer) {
  const Json* grace = find(answer, {"metadata", "deletionGracePeriodSeconds"});
  return !listAt(answer, {"metadata", "finalizers"}).empty() || (grace != nullptr && *grace > 0);
}

}  // namespace

struct Client::Shared {
  Shared(Access access, Duration requestTimeout, std::size_t mostUnderWay)
      : session(std::move(access), requestTimeout, mostUnderWay) {}

  Session session;
  RestMapper discovery{session};
};

Client::Client(Access access, Duration requestTimeout, std::size_t mostUnderWay)
    : shared_(std::make_shared<Shared>(std::move(access), requestTimeout, mostUnderWay)) {}

Client Client::until(std::stop_token stop) const {
  Client copy = *this;
  copy.stop_ = std::move(stop);
  return copy;
}

Client Client::singleShot(Duration patience) const {
  Client copy = *this;
  copy.singleShot_ = patience;
  return copy;
}

Client Client::guardedBy(std::function<void()> guard) const {
  Client copy = *this;
  copy.guard_ = std::move(guard);
  return copy;
}

Client Client::warningTo(std::function<void(const std::string&)> hear) const {
  Client copy = *this;
  copy.onWarning_ = std::move(hear);
  return copy;
}

const Access& Client::access() const { return shared_->session.access(); }
Timestamp Client::now() const { return shared_->session.now(); }

ServedResources Client::served() const { return shared_->discovery.all(stop_); }

std::optional<Resource> Client::findResource(const std::string& apiGroup, std::string_view kind) const {
  return shared_->discovery.inGroup(apiGroup, kind, stop_);
}

std::optional<Resource> Client::findVersion(const std::string& apiVersion, std::string_view kind) const {
  return shared_->discovery.inVersion(apiVersion, kind, stop_);
}

Resource Client::resourceOf(const Json& object) const {
  const std::string apiVersion(textAt(object, {"apiVersion"}));
  const std::string_view kind = textAt(object, {"kind"});
  if (auto resource = findVersion(apiVersion, kind)) return std::move(*resource);
  const auto other = findResource(std::string(apiGroupOf(apiVersion)), kind);
  throw Error(
      {other ? fmt::format("the cluster serves {} as {}, not as {}; use that version", kind,
                           other->apiVersion, apiVersion)
             : fmt::format("the cluster does not serve {} in {}; install its CustomResourceDefinition", kind,
                           apiVersion)},
      Error::Cause::cluster);
}

Json Client::send(const char* method, std::string target, const Json& body,
                  const std::string& purpose) const {
  HttpRequest request{.method = method, .target = std::move(target), .stop = stop_};
  if (singleShot_) {
    request.timeout = *singleShot_;
    request.mayRepeat = false;
    request.target +=
        fmt::format("{}timeout={}ms", request.target.find('?') == npos ? '?' : '&', singleShot_->count());
  }
  if (!body.is_null()) {
    request.body = body.dump();
    request.beforeSending = guard_;
    request.headers.emplace_back(request.method == "PATCH" ? "Content-Type: application/merge-patch+json"
                                                           : "Content-Type: application/json");
  }
  return shared_->session.call(std::move(request), purpose, body.is_null() ? nullptr : onWarning_);
}

std::optional<Json> Client::read(const Resource& resource, const ObjectId& id) const {
  try {
    return send("GET", objectPath(resource, id), nullptr, "read " + id.display());
  } catch (const ApiError& error) {
    if (meansAbsent(error)) return std::nullopt;
    throw;
  }
}

std::optional<Json> Client::get(const ObjectId& id) const {
  const auto resource = findResource(id.apiGroup, id.kind);
  return resource ? read(*resource, id) : std::nullopt;
}

std::optional<Json> Client::getLike(const Json& object) const {
  return read(resourceOf(object), ObjectId::of(object));
}

std::string Client::list(const Query& query, const std::function<void(Json)>& visit) const {
  return listWhile(query, [&](Json item) {
    visit(std::move(item));
    return true;
  });
}

bool Client::hasAny(const Query& query, const std::function<bool(const Json&)>& holds) const {
  bool isFound = false;
  static_cast<void>(listWhile(query, [&](const Json& item) {
    isFound = holds(item);
    return !isFound;
  }));
  return isFound;
}

std::string Client::listWhile(const Query& query, const std::function<bool(Json)>& goesOn) const {
  std::string next;
  std::string resourceVersion;
  do {
    Json page;
    try {
      page = send(
          "GET", fmt::format("{}&limit={}&continue={}", queryPath(query), query.pageSize, escapeForUrl(next)),
          nullptr, "list " + query.resource.display());
    } catch (const ApiError& error) {
      // When its snapshot has expired, the server offers to go on from the same name in a newer one.
      const std::string_view offer = textAt(error.status(), {"metadata", "continue"});
      if (error.reason() != ApiError::Reason::expired || offer.empty() || offer == next) throw;
      next = offer;
      continue;
    }
    next = textAt(page, {"metadata", "continue"});
    if (resourceVersion.empty()) resourceVersion = textAt(page, {"metadata", "resourceVersion"});
    if (listAt(page, {"items"}).empty()) continue;
    for (Json& item : page["items"]) {
      if (!item.is_object()) continue;
      member(item, "apiVersion") = query.resource.apiVersion;  // A list leaves these out.
      member(item, "kind") = query.resource.kind;
      if (!goesOn(std::move(item))) return resourceVersion;
    }
  } while (!next.empty());
  return resourceVersion;
}

void Client::watch(const Query& query, const std::string& resourceVersion, Duration duration,
                   const std::function<bool(std::string_view type, const Json& object)>& visit) const {
  std::string pending;
  const auto receive = [&](std::string_view data) {
    pending += data;
    std::size_t start = 0;
    for (auto end = pending.find('\n', pending.size() - data.size()); end != npos;
         end = pending.find('\n', start)) {
      const Json event = readJson(std::string_view(pending).substr(start, end - start));
      start = end + 1;
      const std::string_view type = textAt(event, {"type"});
      const Json* object = child(event, "object");
      if (type == "ERROR" || object == nullptr || !visit(type, *object)) return false;
    }
    pending.erase(0, start);
    return pending.size() <= limits::documentBytes;
  };
  const auto target = fmt::format("{}&watch=true&resourceVersion={}&timeoutSeconds={}", queryPath(query),
                                  escapeForUrl(resourceVersion),
                                  std::chrono::ceil<std::chrono::seconds>(duration).count() + 1);
  try {
    shared_->session.call({.method = "GET",
                           .target = target,
                           .timeout = std::max(duration, 1ms),
                           .stop = stop_,
                           .receive = receive},
                          "watch " + query.resource.display());
  } catch (const ApiError& error) {
    if (error.reason() != ApiError::Reason::noAnswer && error.reason() != ApiError::Reason::expired) throw;
  } catch (const SyntaxError&) {
    return;  // A garbled stream is a broken one.
  }
}

Json Client::post(const Json& object, std::string_view query, const std::string& purpose) const {
  const ObjectId id = ObjectId::of(object);
  const auto target = fmt::format("{}?fieldManager=gangline&fieldValidation=Strict{}",
                                  resourceOf(object).collectionPath(id.namespaceName), query);
  for (int conflicts = 1;; ++conflicts) {
    try {
      return send("POST", target, object, purpose.empty() ? "create " + id.display() : purpose);
    } catch (const ApiError& error) {
      // Creates that are under way together compete to update a ResourceQuota.
      if (error.reason() != ApiError::Reason::conflict || conflicts == mostConflicts) throw;
      pause(10ms * conflicts, stop_);
    }
  }
}

Json Client::create(const Json& object, const std::function<bool(const Json&)>& isOurs) const {
  try {
    return post(object, "", "");
  } catch (const ApiError&) {
    // Not only "already exists": admission comes first, so the echo may be a full quota.
    std::optional<Json> found;
    try {
      found = getLike(object);
    } catch (const Error&) {
      found.reset();  // The first failure says more.
    }
    if (found && isOurs(*found)) return std::move(*found);
    throw;
  }
}

Json Client::tryCreate(const Json& object, const std::string& purpose) const {
  return post(object, "&dryRun=All", purpose);
}

std::optional<Json> Client::update(Json object, const std::function<Json(const Json&)>& patchFor) const {
  const ObjectId id = ObjectId::of(object);
  const std::string target = objectPath(resourceOf(object), id) + "?fieldManager=gangline";
  for (int conflicts = 1;; ++conflicts) {
    Json patch = patchFor(object);
    if (patch.is_null()) return object;
    patch["metadata"]["resourceVersion"] = textAt(object, {"metadata", "resourceVersion"});
    try {
      return send("PATCH", target, patch, "change " + id.display());
    } catch (const ApiError& error) {
      if (meansAbsent(error)) return std::nullopt;
      if (error.reason() != ApiError::Reason::conflict || conflicts == mostConflicts) throw;
    }
    auto latest = getLike(object);
    if (!latest || uidOf(*latest) != uidOf(object)) return std::nullopt;
    object = std::move(*latest);
  }
}

std::optional<Json> Client::remove(const Json& object, Removal how) const {
  const ObjectId id = ObjectId::of(object);
  Json options = {{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"propagationPolicy", "Background"}};
  options["preconditions"]["uid"] = uidOf(object);
  if (how.isDryRun) options["dryRun"] = Json::array({"All"});
  if (how.onlyIfUnchanged) {
    options["preconditions"]["resourceVersion"] = textAt(object, {"metadata", "resourceVersion"});
  }
  try {
    Json answer = send("DELETE", objectPath(resourceOf(object), id), options, "delete " + id.display());
    return lingers(answer) ? std::optional(std::move(answer)) : std::nullopt;
  } catch (const ApiError& error) {
    if (meansAbsent(error) || (error.reason() == ApiError::Reason::conflict && !how.onlyIfUnchanged)) {
      return std::nullopt;
    }
    throw;
  }
}

}  // namespace gangline
