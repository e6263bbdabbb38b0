#include "kube/client.hpp"

#include <future>

#include <fmt/core.h>

#include "kube/backoff.hpp"
#include "kube/metadata.hpp"
#include "kube/url.hpp"
#include "manifest/json_lists.hpp"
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
  // Such a name would make the path that of a collection, and deleting a collection deletes all of its
  // objects.
  for (const std::string& part : {id.name, resource.namespaced ? id.namespaceName : id.name}) {
    if (part.empty() || part == "." || part == "..") {
      throw Error(
          {fmt::format("{} is not a valid name for a {} or its namespace", inQuotes(part), resource.kind)});
    }
  }
  return resource.collectionPath(id.namespaceName) + "/" + escapeForUrl(id.name);
}

std::string queryPath(const Resource& resource, const ListOptions& options) {
  return fmt::format("{}?labelSelector={}", resource.collectionPath(options.namespaceName),
                     escapeForUrl(options.labels)) +
         (options.fields.empty() ? "" : "&fieldSelector=" + escapeForUrl(options.fields));
}

Json withoutManagedFields(Json object) {
  erase(object, FieldPath{"metadata", "managedFields"});
  return object;
}

/// Empty if the object, its namespace or its kind does not exist.
std::optional<Json> unlessAbsent(const std::function<Json()>& request) {
  try {
    return request();
  } catch (const NoKindMatch&) {
    return std::nullopt;
  } catch (const ApiError& error) {
    using enum ApiError::Reason;
    if (error.reason() == notFound || error.reason() == noNamespace) return std::nullopt;
    throw;
  }
}

/// Calls `write` with the object, and after a conflict with its latest state, if `stillHolds` for that. Empty
/// if the object is gone.
std::optional<Json> retryOnConflict(const Client& client, Json object,
                                    const std::function<std::optional<Json>(const Json&)>& write,
                                    const std::function<bool(const Json&)>& stillHolds = {}) {
  for (int conflicts = 1;; ++conflicts) {
    try {
      return write(object);
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::conflict || conflicts == mostConflicts) throw;
      auto latest = client.getLike(object);
      if (latest && stillHolds && !stillHolds(*latest)) throw;
      if (!latest || uidOf(*latest) != uidOf(object)) return std::nullopt;
      object = std::move(*latest);
    }
  }
}

/// The answer to a delete is the object both when it lingers and, for some kinds, when it is gone.
bool lingers(const Json& answer) {
  return !finalizersOf(answer).empty() || intAt(answer, {"metadata", "deletionGracePeriodSeconds"}) > 0;
}

}  // namespace

struct Client::Shared {
  Shared(Access access, Duration requestTimeout, std::size_t mostUnderWay)
      : session(std::move(access), requestTimeout, mostUnderWay) {}

  Session session;
  RestMapper mapper{session};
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

ServedResources Client::served() const { return shared_->mapper.all(stop_); }

std::optional<Resource> Client::findResource(const std::string& apiGroup, std::string_view kind) const {
  return shared_->mapper.find(apiGroup, kind, "", stop_);
}

std::optional<Resource> Client::findVersion(const std::string& apiVersion, std::string_view kind) const {
  return shared_->mapper.find(std::string(apiGroupOf(apiVersion)), kind, apiVersion, stop_);
}

Resource Client::resourceOf(const Json& object) const {
  const std::string apiVersion(textAt(object, {"apiVersion"}));
  const std::string_view kind = textAt(object, {"kind"});
  if (auto resource = findVersion(apiVersion, kind)) return std::move(*resource);
  const auto other = findResource(std::string(apiGroupOf(apiVersion)), kind);
  throw NoKindMatch(
      other ? fmt::format("the cluster serves {} as {}, not as {}; use that version", kind, other->apiVersion,
                          apiVersion)
            : fmt::format("the cluster does not serve {} in {}; install its CustomResourceDefinition", kind,
                          apiVersion));
}

Json Client::withResource(const ObjectId& kind, const std::function<Json(const Resource&)>& work) const {
  for (bool isRetry = false;; isRetry = true) {
    const auto resource = findResource(kind.apiGroup, kind.kind);
    if (!resource) {
      throw NoKindMatch(
          fmt::format("the cluster does not serve {} in {}; install its CustomResourceDefinition", kind.kind,
                      kind.apiGroup));
    }
    try {
      return work(*resource);
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::noResource || isRetry) throw;
      shared_->mapper.forget(kind.apiGroup);
    }
  }
}

Json Client::call(HttpRequest request, const std::string& purpose,
                  const std::function<Json(std::string)>& parse) const {
  request.stop = stop_;
  if (singleShot_) {
    request.timeout = *singleShot_;
    request.mayRepeat = false;
    request.target +=
        fmt::format("{}timeout={}ms", request.target.find('?') == npos ? '?' : '&', singleShot_->count());
  }
  const bool isWrite = !request.body.empty();
  if (isWrite) {
    request.beforeSending = guard_;
    request.headers.emplace_back(request.method == "PATCH" ? "Content-Type: application/merge-patch+json"
                                                           : "Content-Type: application/json");
  }
  return withoutManagedFields(
      shared_->session.call(std::move(request), purpose, isWrite ? onWarning_ : nullptr, parse));
}

Json Client::send(const char* method, const Resource& resource, std::string target, const Json& body,
                  const std::string& purpose) const {
  try {
    return call({method, std::move(target), body.is_null() ? "" : body.dump()}, purpose);
  } catch (const ApiError& error) {
    if (error.reason() == ApiError::Reason::noResource) {
      shared_->mapper.forget(std::string(apiGroupOf(resource.apiVersion)));
    }
    throw;
  }
}

std::optional<Json> Client::get(const ObjectId& id) const {
  return unlessAbsent([&] {
    return withResource(id, [&](const Resource& resource) {
      return call({"GET", objectPath(resource, id)}, "read " + id.display());
    });
  });
}

std::optional<Json> Client::getLike(const Json& object) const {
  const ObjectId id = ObjectId::of(object);
  const Resource resource = resourceOf(object);
  return unlessAbsent(
      [&] { return send("GET", resource, objectPath(resource, id), nullptr, "read " + id.display()); });
}

std::optional<Json> Client::getWithManagedFields(const Json& object) const {
  const ObjectId id = ObjectId::of(object);
  return unlessAbsent([&] {
    return shared_->session.call(
        {.method = "GET", .target = objectPath(resourceOf(object), id), .stop = stop_},
        "read " + id.display());
  });
}

std::string Client::list(const ListOptions& options, const std::function<void(Json)>& visit) const {
  return withResource({options.apiGroup, options.kind, "", ""},
                      [&](const Resource& resource) { return listPages(resource, options, visit); });
}

/// A page is held as text, and only one of its items at a time as a tree.
struct Client::Page {
  std::string body;
  std::vector<std::string_view> items;
  Json head;  ///< Without the items.
  int size = 0;
};

std::unique_ptr<Client::Page> Client::fetchPage(const Resource& resource, const ListOptions& options,
                                                std::string next, int size) const {
  constexpr std::size_t mostPageBytes = 16 * limits::mebibyte;
  auto page = std::make_unique<Page>();
  const auto split = [&](std::string body) {
    *page = {std::move(body), {}, nullptr, size};
    Json head;
    ListSplitter splitter([&](std::string_view item) { page->items.push_back(item); },
                          [&](std::string_view root) { head = readJson(root); });
    splitter.feed(page->body);
    splitter.finish();
    if (head.is_null()) throw SyntaxError("the list is empty");
    return head;
  };
  for (;;) {
    try {
      Json head = call({.method = "GET",
                        .target = fmt::format("{}&limit={}&continue={}", queryPath(resource, options), size,
                                              escapeForUrl(next)),
                        .mostBytes = size > 1 ? mostPageBytes : limits::inputBytes},
                       "list " + resource.display(), split);
      page->head = std::move(head);
      return page;
    } catch (const ApiError& error) {
      // When its snapshot has expired, the server offers to go on from the same name in a newer one.
      const std::string_view offer = textAt(error.status(), {"metadata", "continue"});
      if (error.reason() == ApiError::Reason::expired && !offer.empty() && offer != next) {
        next = offer;
      } else if (error.fault() == HttpResponse::Fault::tooLarge && size > 1) {
        size = std::max(size / 10, 1);
      } else {
        throw;
      }
    }
  }
}

std::string Client::listPages(const Resource& resource, const ListOptions& options,
                              const std::function<void(Json)>& visit) const {
  const FieldMask usual = maskOfManagedFields();
  ObjectParser parser;
  const auto read = [&](std::string_view text) {
    try {
      return parser.parse(text, options.mask != nullptr ? *options.mask : usual);
    } catch (const SyntaxError& error) {
      throw ClusterError(fmt::format("cannot list {}: an item is {}", resource.display(), error.what()));
    }
  };
  std::unique_ptr<Page> page = fetchPage(resource, options, "", options.limit > 0 ? options.limit : 500);
  std::string resourceVersion(resourceVersionOf(page->head));
  while (page) {
    std::future<std::unique_ptr<Page>> following;
    if (std::string next(textAt(page->head, {"metadata", "continue"})); !next.empty() && options.limit == 0) {
      following = std::async(options.prefetches ? std::launch::async : std::launch::deferred,
                             &Client::fetchPage, this, resource, options, std::move(next), page->size);
    }
    for (const std::string_view text : page->items) {
      Json item = read(text);
      if (!item.is_object()) continue;
      member(item, "apiVersion") = resource.apiVersion;  // A list leaves these out.
      member(item, "kind") = resource.kind;
      visit(std::move(item));
    }
    page.reset();
    if (following.valid()) page = following.get();
  }
  return resourceVersion;
}

bool Client::watch(const ListOptions& options, const std::string& resourceVersion, Duration timeout,
                   const std::function<bool(std::string_view type, Json object)>& visit) const {
  std::string pending;
  bool isIntact = true;
  const auto receive = [&](std::string_view data) {
    pending += data;
    std::size_t start = 0;
    for (auto end = pending.find('\n', pending.size() - data.size()); end != npos;
         end = pending.find('\n', start)) {
      Json event = readJson(std::string_view(pending).substr(start, end - start));
      start = end + 1;
      const std::string type(textAt(event, {"type"}));
      Json* object = child(event, "object");
      isIntact = type != "ERROR" && object != nullptr;
      if (!isIntact || !visit(type, withoutManagedFields(std::move(*object)))) return false;
    }
    pending.erase(0, start);
    isIntact = pending.size() <= limits::documentBytes;
    return isIntact;
  };
  // The server ends a healthy watch shortly before the timeout, so a watch that reaches it has hung.
  const auto seconds = std::max(std::chrono::floor<std::chrono::seconds>(timeout * 9 / 10), 1s);
  try {
    withResource({options.apiGroup, options.kind, "", ""}, [&](const Resource& resource) {
      return shared_->session.call(
          {.method = "GET",
           .target =
               fmt::format("{}&watch=true&resourceVersion={}&allowWatchBookmarks=true&timeoutSeconds={}",
                           queryPath(resource, options), escapeForUrl(resourceVersion), seconds.count()),
           .timeout = timeout < 1s ? std::max(timeout, 1ms) : std::max<Duration>(timeout, seconds + 500ms),
           .stop = stop_,
           .receive = receive},
          "watch " + resource.display());
    });
    return isIntact;
  } catch (const ApiError& error) {
    using enum ApiError::Reason;
    // A user who may list and not watch is served by lists alone.
    if (error.reason() != noAnswer && error.reason() != expired && error.reason() != denied) throw;
    return error.fault() == HttpResponse::Fault::dropped;
  } catch (const SyntaxError&) {
    return false;
  }
}

Json Client::post(const Json& object, std::string_view query, const std::string& purpose) const {
  const ObjectId id = ObjectId::of(object);
  const Resource resource = resourceOf(object);
  const auto target = fmt::format("{}?fieldManager=gangline&fieldValidation=Strict{}",
                                  resource.collectionPath(id.namespaceName), query);
  for (int conflicts = 1;; ++conflicts) {
    try {
      return send("POST", resource, target, object, purpose.empty() ? "create " + id.display() : purpose);
    } catch (const ApiError& error) {
      // Creates that are under way together compete to update a ResourceQuota.
      if (error.reason() != ApiError::Reason::conflict || conflicts == mostConflicts) throw;
      pause(Backoff{10ms, 100ms}.after(conflicts), stop_);
    }
  }
}

Json Client::create(const Json& object, const std::function<bool(const Json&)>& isOurs) const {
  try {
    return post(object, "", "");
  } catch (const ApiError&) {
    // The retry of a create that worked need not fail with "already exists": admission comes first, and may
    // find the quota full.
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
  return mergePatch(std::move(object), "", patchFor);
}

std::optional<Json> Client::tryUpdate(Json object, const std::function<Json(const Json&)>& patchFor) const {
  return mergePatch(std::move(object), "&fieldValidation=Strict&dryRun=All", patchFor);
}

std::optional<Json> Client::mergePatch(Json object, std::string_view query,
                                       const std::function<Json(const Json&)>& patchFor) const {
  const ObjectId id = ObjectId::of(object);
  const Resource resource = resourceOf(object);
  const std::string target = fmt::format("{}?fieldManager=gangline{}", objectPath(resource, id), query);
  return retryOnConflict(*this, std::move(object), [&](const Json& latest) -> std::optional<Json> {
    Json patch = patchFor(latest);
    if (patch.is_null()) return latest;
    patch["metadata"]["resourceVersion"] = resourceVersionOf(latest);
    return unlessAbsent([&] { return send("PATCH", resource, target, patch, "change " + id.display()); });
  });
}

std::optional<Json> Client::remove(const Json& object, Removal how) const {
  const ObjectId id = ObjectId::of(object);
  Json options = {{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"propagationPolicy", "Background"}};
  options["preconditions"]["uid"] = uidOf(object);
  if (how.isDryRun) options["dryRun"] = Json::array({"All"});
  if (how.onlyIfUnchanged) {
    options["preconditions"]["resourceVersion"] = resourceVersionOf(object);
  }
  try {
    auto answer = unlessAbsent([&] {
      return withResource(id, [&](const Resource& resource) {
        return call({"DELETE", objectPath(resource, id), options.dump()}, "delete " + id.display());
      });
    });
    return answer && lingers(*answer) ? answer : std::nullopt;
  } catch (const ApiError& error) {
    // Without a resourceVersion, only the uid can conflict, and then the object is gone.
    if (error.reason() == ApiError::Reason::conflict && !how.onlyIfUnchanged) return std::nullopt;
    throw;
  }
}

std::optional<Json> Client::removeAsJudged(Json object,
                                           const std::function<bool(const Json&)>& stillHolds) const {
  return retryOnConflict(
      *this, std::move(object), [&](const Json& latest) { return remove(latest, {.onlyIfUnchanged = true}); },
      stillHolds);
}

}  // namespace gangline
