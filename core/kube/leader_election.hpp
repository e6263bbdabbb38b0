#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "kube/client.hpp"

namespace gangline {

/// The right to act for one object, which one process has at a time.
///
/// Its holder starts a request only in the first third of a term, and gives the server the other two to
/// finish. So all that a holder has sent has landed, or never will, before the next can take over.
class LeaderElector {
 public:
  /// It has the name of `owner`, and goes with it. `onChange` is called from another thread after each
  /// attempt to renew it.
  LeaderElector(const Client& client, const Json& owner, Duration term, std::function<void()> onChange);
  LeaderElector(const LeaderElector&) = delete;
  LeaderElector& operator=(const LeaderElector&) = delete;
  ~LeaderElector() = default;

  static Duration patienceFor(Duration term) { return term * 2 / 3; }

  /// Takes it, and from then on renews it; or else returns who has it. Throws ApiError.
  std::optional<std::string> tryToTake();

  /// Empty while no request may start, because it could not be renewed in time. That may yet succeed. The
  /// number changes if another process may have had it in between.
  [[nodiscard]] std::optional<int> tenure() const;
  /// Empty unless another process has taken it.
  [[nodiscard]] std::string usurper() const;
  /// Empty unless the last attempt to renew it failed.
  [[nodiscard]] std::string trouble() const;

  /// Deletes it, so that the next process need not wait. A failure only makes that wait.
  void handBack();

 private:
  /// Who has it afterwards.
  std::string claim(std::optional<Json> found);
  [[nodiscard]] bool isFree(const Json& lease);
  [[nodiscard]] Json ourTerm(const Json& lease) const;
  void renew(const std::stop_token& stop);

  Client client_;
  Json blank_;
  std::string holder_;
  Duration term_;
  std::function<void()> onChange_;

  // Only one thread at a time takes or renews it.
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
