#include <fmt/core.h>

#include "gangline/worker_pool.hpp"
#include "kube/leader_election.hpp"
#include "pool/pool_record.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/client_factory.hpp"
#include "reconcile/marks.hpp"
#include "submit/gang_names.hpp"

namespace gangline {
namespace {

/// Throws unless the counts may be written to the record.
Scaled tryScaling(const Json& record, const Counts& changes, const ObjectId& application) {
  if (!readApplicationState(record)) {
    throw ClusterError(application.display() +
                       " is in a format that this gangline cannot read; upgrade gangline");
  }
  const PoolRecord stored = readPoolRecord(record);
  if (stored.status && stored.status->result != PoolStatus::Result::none) {
    throw ClusterError(fmt::format("{0} has ended; to run it again, first `gangline delete {0} -n {1}`",
                                   application.display(), application.namespaceName));
  }
  const ScaleBounds bounds = recordedBounds(record).with(stored.sizes);
  const Counts counts = bounds.complete(stored.counts);
  bounds.check(changes, counts);
  Scaled scaled{.counts = {}, .growth = bounds.resizing.guarantee};
  for (const auto& [role, count] : changes) scaled.counts.push_back({role, counts.at(role), count});
  return scaled;
}

}  // namespace

Scaled scaleApplication(const std::string& name, const std::map<std::string, int>& counts,
                        const Options& options, ClusterOptions cluster, Listener listener,
                        const std::stop_token& stop) {
  ClientFactory factory(options, std::move(cluster), std::move(listener));
  const ClusterContext context = factory.cluster(stop);
  ObjectId application = readGangName(name, factory.usualNamespace(), context.kinds());
  if (!application.kind.empty() && application.kind != "Application") {
    throw Error({application.display() + " is no Application, so its pods are not gangline's to scale"});
  }
  application.kind = "Application";

  Scaled scaled;
  auto record = context.client.get(applicationRecordId(application.namespaceName, application.name));
  if (record && isApplicationRecord(*record) && !isTerminating(*record)) {
    record = context.client.update(*record, [&](const Json& latest) {
      scaled = tryScaling(latest, counts, application);
      return patchForRecord({counts});
    });
  } else {
    record.reset();
  }
  if (!record) {
    throw ClusterError(
        fmt::format("there is no {} in the namespace {} that `run` or `submit` created; check the name, "
                    "and -n",
                    application.display(), application.namespaceName));
  }
  try {
    scaled.isKept = isLeased(context.client, *record);
  } catch (const ApiError&) {
    scaled.isKept = true;  // The counts are written, so an unreadable Lease is no error.
  }
  return scaled;
}

}  // namespace gangline
