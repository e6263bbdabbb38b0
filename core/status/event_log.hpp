#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "kube/reader.hpp"

namespace gangline {

/// An Event's `involvedObject`.
struct ObjectReference {
  std::string kind;
  std::string name;
  std::string uid = {};  ///< If known, the events of an earlier object of that name are left out.

  static ObjectReference of(const Json& object);
  /// Reads an `involvedObject` or an ownerReference.
  static ObjectReference from(const Json& reference);
};

/// Lists the Events of the namespace `scope` once, or of all namespaces if that is empty.
class EventLog {
 public:
  EventLog(const Reader& reader, const std::string& scope);

  /// False if the Events could not be listed.
  [[nodiscard]] bool isSeen() const { return isSeen_; }

  /// The latest few distinct events, newest last. Each has `type`, `reason`, `action` and `message`.
  [[nodiscard]] Json about(const std::string& namespaceName,
                           const std::vector<ObjectReference>& objects) const;

  /// Says who preempted one of these pods, or a pod that one of these controllers had created. Empty if no
  /// event tells of a preemption. Events from before `since` are of an earlier gang with the same names.
  [[nodiscard]] std::string preemptionOf(const std::string& namespaceName,
                                         const std::vector<ObjectReference>& objects, Timestamp since) const;

 private:
  struct Entry {
    std::string time;
    std::string uid;
    std::string text;  ///< JSON.
  };
  using Key = std::tuple<std::string, std::string, std::string>;  ///< A namespace, a kind and a name.

  void add(Json event);

  std::map<Key, std::vector<Entry>> entries_;
  std::multimap<Key, std::string> createdPods_;   ///< Their names, by their controller.
  std::map<Key, Entry> preemptions_;              ///< The latest for each pod, with the message as its text.
  std::map<std::string, std::string> podsByUid_;  ///< As `NAMESPACE/NAME`.
  bool isSeen_;
};

}  // namespace gangline
