#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "gangline/resources.hpp"
#include "manifest/object_id.hpp"
#include "system/clock.hpp"
#include "webhook/marks.hpp"

namespace gangline::webhook {

/// What the cluster has of one served group. Pods that have ended or are being deleted do not count.
struct Presence {
  struct RolePods {
    int pods = 0;
    int bound = 0;
    int mostPods = 0;       ///< At any one time.
    ResourceList requests;  ///< The newest one's.
  };

  std::map<std::string, RolePods> roles;
  std::string scheduler;  ///< The one that its pods were given to.
  std::string newestPod;
  std::vector<std::string> gatedPods;
  Timestamp lastPodCame;

  std::vector<ObjectId> objects;
  Timestamp lastObjectCame;
  /// The objects have had pods, so none are on their way to them.
  bool isUsed = false;
  /// When its objects went without ever having had a pod.
  std::optional<Deadline> expiredAt;
};

/// The served pods and objects by their groups, as lists and watches tell of them. For any thread.
class Muster {
 public:
  struct News {
    GroupKey group;
    bool isLoss;
    bool isUrgent = false;  ///< A pod waits at its gate.
  };

  /// What is not seen between these two calls is gone. `kind` has no name.
  void beginList(const ObjectId& kind);
  std::vector<News> endList(const ObjectId& kind);

  /// Empty if that changes nothing that matters.
  std::optional<News> see(const Json& object, bool isGone);

  [[nodiscard]] Presence presenceOf(const GroupKey& group) const;

  /// Unless it has anything on the cluster.
  void forget(const GroupKey& group);

  struct Totals {
    std::size_t groups = 0;
    std::size_t gatedPods = 0;
  };
  [[nodiscard]] Totals totals() const;

 private:
  struct Member {
    std::string role;  ///< Empty for an object.
    Timestamp created;
    bool isGated = false;
    bool isBound = false;
    bool isListed = true;
  };
  struct RoleHistory {
    Timestamp lastCame;
    ResourceList requests;
    int pods = 0;
    int mostPods = 0;
  };
  struct Entry {
    std::map<ObjectId, Member> members;  ///< With no namespace.
    std::map<std::string, RoleHistory> roles;
    std::string scheduler;
    bool isUsed = false;
    std::optional<Deadline> expiredAt;

    [[nodiscard]] bool hasPods() const;
    void add(const ObjectId& id, const Json& object);
    void remove(const ObjectId& id);
  };

  mutable std::mutex mutex_;
  std::map<GroupKey, Entry> entries_;
};

}  // namespace gangline::webhook
