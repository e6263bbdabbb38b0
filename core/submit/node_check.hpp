#pragma once

#include <mutex>
#include <vector>

#include "capacity/demand.hpp"
#include "capacity/node_capacity.hpp"
#include "gangline/gang.hpp"
#include "kube/reader.hpp"

namespace gangline {

/// Refuses gangs that are larger than all nodes together. Such a gang would wait for ever, and may keep
/// others waiting behind it. It is thread-safe, and reads the nodes once for all gangs.
///
/// Only sizes and the required topology count. Taints and other labels change, and a queue may add
/// tolerations.
class NodeCheck {
 public:
  explicit NodeCheck(Client client) : reader_(std::move(client)) {}

  /// Throws Error. Any gang passes if the nodes may not be listed, or if there are none.
  void check(const Gang& gang);

 private:
  void check(const std::vector<Demand>& demands);
  /// Whether a DeviceClass stands behind one of their resources, which no node then lists.
  [[nodiscard]] bool asksForDevices(const std::vector<Demand>& demands) const;
  /// At most `limit` nodes, or with 0 all of them.
  const NodeCapacity& nodes(int limit);

  ApiReader reader_;
  std::mutex mutex_;
  std::map<int, NodeCapacity> byLimit_;
};

}  // namespace gangline
