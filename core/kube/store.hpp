#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "gangline/json.hpp"
#include "kube/compressor.hpp"
#include "kube/list_options.hpp"
#include "manifest/fact.hpp"

namespace gangline {

/// The keys by which an object is found within its namespace.
using IndexFunc = std::function<std::vector<std::string>(const Json& object)>;
/// Cuts an object down to what its reader uses. A null result leaves the object out.
using Transform = std::function<Json(Json object)>;

/// Objects of one kind, held as compressed JSON, which takes a small part of a tree's memory. It is
/// thread-safe.
class Store {
 public:
  using Name = std::pair<std::string, std::string>;  ///< A namespace, and a name in it.
  static Name nameOf(const Json& object);

  explicit Store(IndexFunc index = {}) : index_(std::move(index)) {}

  /// Stores the object, or with null removes the name. Returns what had the name before, or null.
  Json put(const Name& name, const Json& object);

  /// An object without a namespace is found in every namespace.
  [[nodiscard]] Fact get(const Name& name) const;
  /// No lock is held during `visit`.
  void list(const ListOptions& options, const std::function<void(Json)>& visit) const;
  [[nodiscard]] std::set<Name> names() const;
  [[nodiscard]] std::size_t size() const;

 private:
  using Text = std::shared_ptr<const Compressor::Block>;

  [[nodiscard]] std::vector<Text> select(const ListOptions& options) const;

  IndexFunc index_;
  Compressor compressor_;
  mutable std::mutex mutex_;
  std::map<Name, Text> objects_;
  std::map<Name, std::set<const Text*>> indexed_;  ///< By namespace and index key.
};

}  // namespace gangline
