#pragma once

#include <map>
#include <string>
#include <vector>

#include "gangline/source.hpp"
#include "kube/reader.hpp"
#include "reconcile/client_factory.hpp"
#include "status/gang_status.hpp"

namespace gangline {

struct StatusReport {
  std::vector<GangStatus> gangs = {};  ///< By namespace and name.
  std::vector<ObjectId> notFound = {};
  Timestamp time = {};
  std::vector<Diagnostic> warnings = {};
};

/// The gangs to report, by namespace. An empty namespace stands for all namespaces, and an empty list for all
/// gangs. Only a gang that is named gets the usage of nodes and queues.
using StatusQuery = std::map<std::string, std::vector<ObjectId>>;

/// Each of `names` is `NAME` or `KIND/NAME`.
StatusQuery queryForNames(const std::vector<std::string>& names, bool allNamespaces,
                          const ClientFactory& factory);
StatusQuery queryForManifests(std::vector<Source> sources, const ClientFactory& factory);

/// `gangline status`. It reads the snapshot if there is one, and otherwise the cluster. Throws Error.
StatusReport statusOf(const StatusQuery& query, ClientFactory& factory, const Reader* snapshot);

/// `gangline status --watch`. It reports all the gangs at once, and again whenever an object that it has read
/// changes. It ends only by throwing Error, and waits for an API server that stops answering.
void watchStatus(const StatusQuery& query, ClientFactory& factory,
                 const std::function<void(const StatusReport&)>& onReport,
                 const std::function<void(const Diagnostic&)>& onWarning);

}  // namespace gangline
