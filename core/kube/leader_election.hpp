#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "kube/client.hpp"

namespace gangline {

/// Elects one process at a time to act for an object, through a Lease.
///
/// The leader starts a request only in the first third of a term, and gives the server the other two to
/// finish it. So no request of an old leader can take effect after a new one has taken over.
class LeaderElector {
 public:
  /// The Lease has the name of `owner`, and is deleted with it. `onChange` is called from another thread
  /// after each attempt to renew the Lease.
  LeaderElector(const Client& client, const Json& owner, Duration term, std::function<void()> onChange);
  LeaderElector(const LeaderElector&) = delete;
  LeaderElector& operator=(const LeaderElector&) = delete;
  ~LeaderElector() = default;

  static Duration patienceFor(Duration term) { return term * 2 / 3; }

  /// Takes the Lease and keeps renewing it, or else returns its holder. Throws ApiError.
  std::optional<std::string> tryToTake();

  /// Empty while no request may start, because the Lease was not renewed in time. A later renewal may
  /// succeed. The number changes if another process may have held the Lease in between.
  [[nodiscard]] std::optional<int> tenure() const;
  /// The process that has taken the Lease from this one; empty if none has.
  [[nodiscard]] std::string usurper() const;
  /// Why the last renewal failed; empty if it did not.
  [[nodiscard]] std::string trouble() const;

  /// Deletes the Lease, so that the next process need not wait for it to expire. A failure is ignored.
  void handBack();

 private:
  /// Returns the holder after the attempt.
  std::string claim(std::optional<Json> found);
  [[nodiscard]] bool isFree(const Json& lease);
  [[nodiscard]] Json ourTerm(const Json& lease) const;
  void renew(const std::stop_token& stop);

  Client client_;
  Json blank_;
  std::string holder_;
  Duration term_;
  std::function<void()> onChange_;

  // Only one thread at a time takes or renews the Lease.
  std::optional<Json> latest_;
  bool hasHeld_ = false;
  std::string watchedVersion_;
  Deadline watchedTermEnds_;

  mutable std::mutex mutex_;
  Deadline requestsUntil_;
  int tenure_ = 0;
  std::string usurper_;
  std::string trouble_;
  std::jthread renewer_;
};

/// Whether some process seems to have the Lease of `owner`.
bool isLeased(const Client& client, const Json& owner);

}  // namespace gangline
