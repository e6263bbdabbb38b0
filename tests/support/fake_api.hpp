#pragma once

#include <mutex>

#include "kube/client.hpp"
#include "support/web_server.hpp"

namespace gangline::test {

/// An API server on loopback that only stores objects: get, list, create, merge patch and delete, with their
/// preconditions. It forbids watches. It is for models that need thousands of requests in a second.
class FakeApi {
 public:
  /// Each kind is `apiVersion Kind`. Namespace and Queue have no namespace.
  explicit FakeApi(const std::vector<std::string>& kinds);

  [[nodiscard]] Client client() const;

  /// Stores the object, with a new resourceVersion, and with a uid if it has none. It seems an hour old.
  Json put(Json object);
  /// Removes the object, and what it owns.
  void remove(const Json& object);
  [[nodiscard]] std::vector<Json> all(const std::string& kind) const;

  [[nodiscard]] WebReply answer(const WebRequest& request);

  /// From now on a delete takes whatever has the name, as if it had no preconditions.
  void ignorePreconditions() { hasPreconditions_ = false; }

 private:
  [[nodiscard]] WebReply discovery(const std::string& path) const;
  [[nodiscard]] WebReply change(const WebRequest& request, Json stored);

  std::map<std::string, std::pair<std::string, std::string>> kinds_;  ///< The apiVersion and kind, by plural.
  mutable std::recursive_mutex mutex_;
  std::map<std::pair<std::string, std::string>, Json> objects_;  ///< By kind and name.
  int version_ = 0;
  bool hasPreconditions_ = true;
  WebServer server_;
};

}  // namespace gangline::test
