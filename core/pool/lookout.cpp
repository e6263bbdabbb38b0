#include "pool/lookout.hpp"

#include "kube/follow.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

Lookout::Lookout(Client client, const std::string& application, const Json& record, Duration listEvery,
                 Reports reports)
    : client_(std::move(client)),
      pods_(podsOfGang(ObjectId::of(record).namespaceName, application, client_)),
      record_{client_.resourceOf(record), pods_.namespaceName, "", ObjectId::of(record).name},
      recordUid_(uidOf(record)),
      listEvery_(listEvery),
      reports_(std::move(reports)) {
  followPods(client_, {});
  threads_.push_back(keepAt(
      client_, [this](const Client& stoppable) { followPods(stoppable, Deadline::max()); },
      reports_.trouble));
  threads_.push_back(
      keepAt(client_, [this](const Client& stoppable) { followRecord(stoppable); }, reports_.trouble));
}

Lookout::~Lookout() {
  for (auto& thread : threads_) thread.request_stop();  // Each takes up to a second to notice.
}

void Lookout::followPods(const Client& client, Deadline deadline) const {
  std::optional<std::vector<PodState>> list;
  const auto see = [&](const Json& object, bool isGone) {
    auto pod = readPodState(object, recordUid_);
    if (pod && list) list->push_back(std::move(*pod));
    if (pod && !list) reports_.podSeen(*pod, isGone);
  };
  const auto endList = [&] {
    if (list) reports_.podsListed(*list);
    list.reset();
    return false;
  };
  follow(client, pods_, deadline, {[&] { list.emplace(); }, see, endList, listEvery_});
}

void Lookout::followRecord(const Client& client) const {
  bool isThere = false;
  const auto see = [&](const Json& record, bool isGone) {
    isThere = !isGone;
    if (isThere) reports_.recordSeen(&record);
  };
  const auto checkThere = [&] {
    if (!isThere) reports_.recordSeen(nullptr);
    return false;
  };
  follow(client, record_, Deadline::max(), {[&] { isThere = false; }, see, checkThere, listEvery_});
}

}  // namespace gangline
