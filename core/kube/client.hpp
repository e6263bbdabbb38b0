#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/api_error.hpp"
#include "kube/list_options.hpp"
#include "kube/rest_mapper.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

struct Removal {
  bool onlyIfUnchanged = false;  ///< A change since the object was read is then a conflict.
  bool isDryRun = false;
};

/// Kubernetes' verbs. Copies share their connections, and any thread may use one.
/// Each function throws ApiError when the cluster fails it, and Error when it is stopped. Objects come
/// without their managedFields, which are often the larger part.
class Client {
 public:
  Client(Access access, Duration requestTimeout, std::size_t mostUnderWay = parallelRequests);

  /// A copy whose requests give up once `stop` is requested.
  [[nodiscard]] Client until(std::stop_token stop) const;
  /// A copy for a caller that does its own repeating. It sends each request once, and has the server give up
  /// on it after `patience`, so a write that got no answer cannot take effect much later.
  [[nodiscard]] Client singleShot(Duration patience) const;
  /// A copy that calls `guard`, which may throw, at the last moment before each write.
  [[nodiscard]] Client guardedBy(std::function<void()> guard) const;
  /// A copy that passes on the server's warnings about writes.
  [[nodiscard]] Client warningTo(std::function<void(const std::string&)> hear) const;
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  [[nodiscard]] std::optional<Resource> findResource(const std::string& apiGroup,
                                                     std::string_view kind) const;
  [[nodiscard]] std::optional<Resource> findVersion(const std::string& apiVersion,
                                                    std::string_view kind) const;
  /// Throws unless the cluster serves the object's kind in its version.
  [[nodiscard]] Resource resourceOf(const Json& object) const;
  [[nodiscard]] ServedResources served() const;

  /// Empty if there is none, or no such kind.
  [[nodiscard]] std::optional<Json> get(const ObjectId& id) const;
  /// Reads the object that now has the name of `object`, in the same API version.
  [[nodiscard]] std::optional<Json> getLike(const Json& object) const;
  /// The same, and it keeps the object's managedFields.
  [[nodiscard]] std::optional<Json> getWithManagedFields(const Json& object) const;

  /// Visits every match, one at a time. Returns the resourceVersion to watch from. Throws NoKindMatch.
  std::string list(const ListOptions& options,
                   const std::function<void(Json)>& visit) const;  // NOLINT(*-use-nodiscard)

  /// Gives `visit` each event and bookmark after `resourceVersion`, until it returns false or for about
  /// `timeout`. Returns false if events may have been missed, so that the next watch cannot resume.
  [[nodiscard]] bool watch(const ListOptions& options, const std::string& resourceVersion, Duration timeout,
                           const std::function<bool(std::string_view type, Json object)>& visit) const;

  /// `object` must have a name. A retry fails if the first attempt worked and its answer was lost. So after a
  /// failure, an object of that name for which `isOurs` holds counts as success.
  [[nodiscard]] Json create(const Json& object, const std::function<bool(const Json&)>& isOurs) const;
  /// The object as admission would store it. Nothing is stored.
  [[nodiscard]] Json tryCreate(const Json& object, const std::string& purpose = "") const;

  /// Applies the merge patch that `patchFor` gives for the object's latest state; null is no change. Empty if
  /// the object is gone.
  [[nodiscard]] std::optional<Json> update(Json object,
                                           const std::function<Json(const Json&)>& patchFor) const;
  /// The object as admission would store it after that patch. Nothing is stored.
  [[nodiscard]] std::optional<Json> tryUpdate(Json object,
                                              const std::function<Json(const Json&)>& patchFor) const;

  /// Deletes the object with that uid, never a later one of its name, and leaves its dependents to the
  /// garbage collector. Returns the object if a grace period or a finalizer keeps it.
  [[nodiscard]] std::optional<Json> remove(const Json& object, Removal how = {}) const;

  /// The same, on condition that the object is as it was read. If it has changed, it is deleted only if
  /// `stillHolds` for its latest state, and otherwise that is a conflict.
  [[nodiscard]] std::optional<Json> removeAsJudged(Json object,
                                                   const std::function<bool(const Json&)>& stillHolds) const;

  [[nodiscard]] const Access& access() const;
  [[nodiscard]] Timestamp now() const;

 private:
  [[nodiscard]] Json send(const char* method, const Resource& resource, std::string target, const Json& body,
                          const std::string& purpose) const;
  [[nodiscard]] Json call(HttpRequest request, const std::string& purpose,
                          const std::function<Json(std::string)>& parse = {}) const;
  /// Does `work` with the kind's resource. If the server no longer has that, it maps the kind anew, once.
  Json withResource(const ObjectId& kind,
                    const std::function<Json(const Resource&)>& work) const;  // NOLINT(*-use-nodiscard)
  struct Page;
  [[nodiscard]] std::unique_ptr<Page> fetchPage(const Resource& resource, const ListOptions& options,
                                                std::string next, int size) const;
  [[nodiscard]] std::string listPages(const Resource& resource, const ListOptions& options,
                                      const std::function<void(Json)>& visit) const;
  [[nodiscard]] Json post(const Json& object, std::string_view query, const std::string& purpose) const;
  [[nodiscard]] std::optional<Json> mergePatch(Json object, std::string_view query,
                                               const std::function<Json(const Json&)>& patchFor) const;

  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::stop_token stop_;
  std::optional<Duration> singleShot_;
  std::function<void()> guard_;
  std::function<void(const std::string&)> onWarning_;
};

}  // namespace gangline
