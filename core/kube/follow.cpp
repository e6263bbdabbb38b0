#include "kube/follow.hpp"

#include <algorithm>

namespace gangline {

bool follow(const Client& client, const Query& query, Deadline deadline, const Follower& follower) {
  constexpr Duration shortestRound = std::chrono::seconds(1);

  for (bool satisfied = false;;) {
    const Deadline nextRound = std::min(deadlineIn(shortestRound), deadline);
    follower.reset();
    const std::string version = client.list(query, [&](const Json& object) { follower.see(object, false); });
    if (follower.isSatisfied()) return true;
    if (timeUntil(deadline) == Duration()) return false;
    try {
      client.watch(query, version, std::min(timeUntil(deadline), follower.listEvery),
                   [&](std::string_view type, const Json& object) {
                     follower.see(object, type == "DELETED");
                     satisfied = follower.isSatisfied();
                     return !satisfied;
                   });
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::denied) throw;  // Lists alone will do.
    }
    if (satisfied) return true;
    pause(timeUntil(nextRound), client.stop());
  }
}

std::jthread keepAt(Client client, std::function<void(const Client&)> work,
                    std::function<void(const std::exception&)> onTrouble) {
  return std::jthread([client = std::move(client), work = std::move(work),
                       onTrouble = std::move(onTrouble)](const std::stop_token& stop) {
    do {
      try {
        work(client.until(stop));
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) onTrouble(error);
      }
    } while (sleepFor(std::chrono::seconds(1), stop));
  });
}

}  // namespace gangline
