#include "pool/lookout.hpp"

#include "cluster/follow.hpp"
#include "launch/site.hpp"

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
  threads_.push_back(keepAt([this](const Client& stoppable) { followPods(stoppable, Deadline::max()); }));
  threads_.push_back(keepAt([this](const Client& stoppable) { followRecord(stoppable); }));
}

Lookout::~Lookout() {
  for (auto& thread : threads_) thread.request_stop();  // Each takes up to a second to notice.
}

std::jthread Lookout::keepAt(std::function<void(const Client&)> work) const {
  return std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
    do {
      try {
        work(client_.until(stop));
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) reports_.trouble(error);
      }
    } while (sleepFor(std::chrono::seconds(1), stop));
  });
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
