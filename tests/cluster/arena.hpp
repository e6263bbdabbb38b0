// For the tests on a cluster that has a real scheduler. docs/development.md says what they do to it.
#pragma once

#include "cluster/sandbox.hpp"
#include "kube/client.hpp"

namespace gangline::test {

Need needsScheduler();

/// A namespace, and six slots of a resource that nothing else asks for. So the room is known, however large
/// or busy the cluster is.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// With `hasTwoDomains`, four slots are in one domain of `level()`, and three in another.
  void open(bool hasTwoDomains = false);

  [[nodiscard]] const std::string& scheduler() const { return scheduler_; }
  /// Kueue admits the gangs, by itself or over the scheduler.
  [[nodiscard]] bool hasKueue() const { return scheduler_ == "kueue" || queueing_ == "kueue"; }
  [[nodiscard]] const std::string& level() const { return level_; }
  /// Opts the namespace in, and waits until the cluster's webhook has noticed.
  void optIn() const;

  // These two throw unless they succeed.
  // NOLINTBEGIN(*-use-nodiscard)
  /// With the caller's environment, which an exec plugin and a plugin of their own need.
  std::string gangline(const Words& arguments, const std::string& input = "") const;
  std::string kubectl(const Words& arguments, const std::string& input = "") const;
  // NOLINTEND(*-use-nodiscard)

  /// A workload whose pods each take `slots`. `spec` is the inside of a flow mapping.
  [[nodiscard]] std::string manifest(const std::string& kind, const std::string& name,
                                     const std::string& spec, int slots = 1) const;

  /// The names of the gang's pods that have not ended and are not being deleted.
  [[nodiscard]] Words livePods(const std::string& gang) const;
  /// `BOUND of LIVE`.
  [[nodiscard]] std::string countsOf(const std::string& gang) const;
  /// How many bound pods have each value at `path`, largest first: `2+2`.
  [[nodiscard]] std::string boundBy(const std::string& gang, const FieldPath& path) const;
  /// As a kubelet would.
  void endPods(const Words& pods, const std::string& phase) const;

 private:
  void offerSlots(const std::string& node, int slots);
  void createQueues(bool hasTopology);
  [[nodiscard]] Words kubectlCommand(const Words& arguments) const;
  void forEachLivePod(const std::string& gang, const std::function<void(const Json&)>& visit) const;

  std::string kubeconfig_ = environment("ACCEPTANCE_KUBECONFIG");
  std::string scheduler_ = environment("ACCEPTANCE_SCHEDULER");
  std::string queue_ = environment("ACCEPTANCE_QUEUE");
  std::string queueing_ = environment("ACCEPTANCE_QUEUEING");
  std::string level_ = environment("ACCEPTANCE_LEVEL");
  std::string topology_ = environment("ACCEPTANCE_TOPOLOGY");
  std::string name_;
  std::string resource_;
  Client client_;
  TempDir dir_;
  std::vector<Words> undo_;
};

}  // namespace gangline::test
