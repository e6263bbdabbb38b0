#pragma once

#include <functional>

#include "cluster/client.hpp"

namespace gangline {

/// Keeps a picture of some objects.
struct Follower {
  /// A new list starts: forget everything.
  std::function<void()> reset;
  std::function<void(const Json& object, bool isGone)> see;
  /// Asked whenever the picture is whole.
  std::function<bool()> isSatisfied;
};

/// True once the follower is satisfied, and false at the deadline; it looks at least once. A watch makes it
/// prompt, and listing again whenever that ends, or has been open for a while, makes it right.
bool follow(const Client& client, const Query& query, Deadline deadline, const Follower& follower);

}  // namespace gangline
