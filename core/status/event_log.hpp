#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "kube/reader.hpp"

namespace gangline {

/// An object, as an Event names it.
struct Subject {
  std::string kind;
  std::string name;
  std::string uid = {};  ///< If known, the events of an earlier object of that name are left out.

  static Subject of(const Json& object);
};

/// The Events of one namespace, or of all.
class EventLog {
 public:
  EventLog(const Reader& reader, const std::string& scope);

  [[nodiscard]] bool isSeen() const { return isSeen_; }

  /// The latest few that differ, newest last. Each has `type`, `reason`, `action` and `message`.
  [[nodiscard]] Json about(const std::string& namespaceName, const std::vector<Subject>& subjects) const;

 private:
  struct Entry {
    std::string time;
    std::string uid;
    std::string text;  ///< JSON.
  };

  std::map<std::tuple<std::string, std::string, std::string>, std::vector<Entry>> entries_;
  bool isSeen_;
};

}  // namespace gangline
