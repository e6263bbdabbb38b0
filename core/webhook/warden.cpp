#include "webhook/warden.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "kube/follow.hpp"
#include "webhook/upkeep.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;

std::set<ObjectId> kindsThatPluginsAdd(const Tenancy& tenancy, const PlannerConfig& config) {
  std::set<ObjectId> kinds;
  for (const auto& marks : config.marks) {
    if (!tenancy.offers(marks.plugin, config) &&
        std::ranges::count(config.settings.steps, marks.plugin) == 0) {
      continue;
    }
    kinds.insert(marks.addedKinds.begin(), marks.addedKinds.end());
  }
  return kinds;
}

}  // namespace

Warden::Warden(Office& office, std::function<void()> onListed) : office_(office) {
  follow({"", "Pod", "", ""}, [this, onListed = std::move(onListed)] {
    knowsPods_ = true;
    onListed();
  });
  for (const auto& kind : kindsThatPluginsAdd(office.options.tenancy, office.cluster.config)) {
    follow(kind, [] {});
  }
  constexpr int workers = 4;
  for (int i = 0; i < workers; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

Warden::~Warden() {
  for (auto& thread : threads_) thread.request_stop();  // Each takes up to a second to notice.
}

void Warden::follow(const ObjectId& kind, std::function<void()> onListed) {
  const auto followAll = [this, kind, onListed = std::move(onListed)](const Client& client) {
    const auto resource = client.findResource(kind.apiGroup, kind.kind);
    if (!resource) {
      throw Error({fmt::format("the cluster does not serve {} in {}; install its scheduler", kind.kind,
                               kind.apiGroup)});
    }
    bool isListing = false;
    const auto begin = [&] {
      isListing = true;
      office_.muster.beginList(kind);
    };
    const auto see = [&](const Json& object, bool isGone) {
      if (const auto news = office_.muster.see(object, isGone)) hear(*news);
    };
    const auto end = [&] {
      if (!std::exchange(isListing, false)) return false;
      for (const auto& news : office_.muster.endList(kind)) hear(news);
      onListed();
      return false;
    };
    const Query query{
        .resource = *resource, .namespaceName = "", .labels = std::string(keys::served), .pageSize = 50};
    gangline::follow(client, query, Deadline::max(), {begin, see, end, office_.options.listEvery});
  };
  const auto complain = [this, quietUntil = Deadline()](const std::exception& error) mutable {
    office_.metrics.add(Metrics::Count::troubles);
    if (timeUntil(quietUntil) > 0s) return;
    quietUntil = deadlineIn(1min);
    office_.log({LogEntry::Level::error, error.what()});
  };
  threads_.push_back(keepAt(office_.cluster.client, followAll, complain));
}

void Warden::hear(const Muster::News& news) {
  // The workload may have shrunk, so the next pod has it read again.
  if (news.isLoss) office_.patches.forget(news.group);
  office_.agenda.wake(news.group, news.isUrgent ? 0s : settlingTime);
}

void Warden::work(const std::stop_token& stop) {
  while (!knowsPods_ && sleepFor(50ms, stop)) {
  }
  const ClusterContext cluster = office_.cluster.until(stop);
  while (const auto turn = office_.agenda.take(stop)) {
    NextTurn next{.isWaiting = true};
    Duration longestPause = 3s;
    try {
      next = keepUp(turn->group, office_, cluster);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      longestPause = 30s;
      office_.metrics.add(Metrics::Count::troubles);
      office_.log({LogEntry::Level::error,
                   error.what(),
                   {{"namespace", turn->group.namespaceName}, {"group", turn->group.group}}});
    }
    if (next.isWaiting) {
      next.within = std::min<Duration>(100ms * (1 << std::min(turn->setbacks, 10)), longestPause);
    }
    office_.agenda.finish(turn->group, next.within, next.isWaiting);
  }
}

}  // namespace gangline::webhook
