#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "kube/client.hpp"
#include "pool/pod_state.hpp"

namespace gangline {

/// Follows an Application's pods and its record, on threads of its own, through any trouble.
class Lookout {
 public:
  struct Reports {
    std::function<void(const std::vector<PodState>&)> podsListed;
    std::function<void(const PodState&, bool isGone)> podSeen;
    /// nullptr if it is gone.
    std::function<void(const Json*)> recordSeen;
    std::function<void(const std::exception&)> trouble;
  };

  /// Reports the first list of pods before it returns, or throws.
  Lookout(Client client, const std::string& application, const Json& record, Duration listEvery,
          Reports reports);
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;
  ~Lookout();

 private:
  void followPods(const Client& client, Deadline deadline) const;
  void followRecord(const Client& client) const;

  Client client_;
  Query pods_;
  Query record_;
  std::string recordUid_;
  Duration listEvery_;
  Reports reports_;
  std::vector<std::jthread> threads_;
};

}  // namespace gangline
