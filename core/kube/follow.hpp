#pragma once

#include <functional>
#include <thread>

#include "kube/client.hpp"

namespace gangline {

/// Keeps a picture of some objects.
struct Follower {
  /// A new list starts: forget everything.
  std::function<void()> reset;
  std::function<void(const Json& object, bool isGone)> see;
  /// Asked whenever the picture is whole: after the list, and after each event.
  std::function<bool()> isSatisfied;
  /// A watch that hangs looks like one with no news, so none lasts longer.
  Duration listEvery = std::chrono::seconds(30);
};

/// True once the follower is satisfied, and false at the deadline; it looks at least once. A watch makes it
/// prompt, and listing again whenever that ends makes it right.
bool follow(const Client& client, const Query& query, Deadline deadline, const Follower& follower);

/// Does `work` again and again on a thread of its own, a second apart, through any trouble.
std::jthread keepAt(Client client, std::function<void(const Client&)> work,
                    std::function<void(const std::exception&)> onTrouble);

}  // namespace gangline
