#include <fmt/core.h>

#include "cluster/lease.hpp"
#include "gangline/worker_pool.hpp"
#include "launch/application_record.hpp"
#include "launch/gang_names.hpp"
#include "launch/live.hpp"
#include "launch/outpost.hpp"
#include "pool/account.hpp"

namespace gangline {
namespace {

/// Throws unless the counts may be written to the record.
Scaled tryScaling(const Json& record, const Counts& changes, const ObjectId& application) {
  if (!readApplicationState(record)) {
    throw Error({application.display() + " is in a format that this gangline cannot read; upgrade gangline"},
                Error::Cause::cluster);
  }
  const Account account = readAccount(record);
  if (account.ledger && account.ledger->result != Ledger::Result::none) {
    throw Error({fmt::format("{0} has ended; to run it again, first `gangline delete {0} -n {1}`",
                             application.display(), application.namespaceName)},
                Error::Cause::cluster);
  }
  const Terms terms = recordedTerms(record).with(account.sizes);
  const Counts counts = terms.complete(account.counts);
  terms.check(changes, counts);
  Scaled scaled{.counts = {}, .growth = terms.resizing.guarantee};
  for (const auto& [role, count] : changes) scaled.counts.push_back({role, counts.at(role), count});
  return scaled;
}

}  // namespace

Scaled scaleApplication(const std::string& name, const std::map<std::string, int>& counts,
                        const Options& options, ClusterOptions cluster, Listener listener,
                        const std::stop_token& stop) {
  Outpost outpost(options, std::move(cluster), std::move(listener));
  const Site site = outpost.site(stop);
  ObjectId application = readGangName(name, outpost.usualNamespace(site), site.kinds());
  if (!application.kind.empty() && application.kind != "Application") {
    throw Error({application.display() + " is no Application, so its pods are not gangline's to scale"});
  }
  application.kind = "Application";

  Scaled scaled;
  auto record = site.client.get(applicationRecordId(application.namespaceName, application.name));
  if (record && isApplicationRecord(*record) && !isTerminating(*record)) {
    record = site.client.update(*record, [&](const Json& latest) {
      scaled = tryScaling(latest, counts, application);
      return patchForAccount({counts});
    });
  } else {
    record.reset();
  }
  if (!record) {
    throw Error(
        {fmt::format("there is no {} in the namespace {} that `run` or `submit` created; check the name, "
                     "and -n",
                     application.display(), application.namespaceName)},
        Error::Cause::cluster);
  }
  try {
    scaled.isKept = isLeased(site.client, *record);
  } catch (const ApiError&) {
    scaled.isKept = true;  // The counts are written, and nothing says otherwise.
  }
  return scaled;
}

}  // namespace gangline
