#include "support/interleaving.hpp"

#include <algorithm>
#include <thread>

namespace gangline::test {

void Interleaving::run(const std::vector<Actor>& actors) {
  lanes_.assign(actors.size(), {});
  std::deque<WebServer> servers;
  std::vector<std::jthread> threads;
  threads.reserve(actors.size());
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const auto answer = [this, i](const WebRequest& request) { return answerInTurn(lanes_[i], request); };
    threads.emplace_back([&, i, url = servers.emplace_back(answer).url()] {
      actors[i](url);
      const std::scoped_lock lock(mutex_);
      lanes_[i].hasEnded = true;
      changed_.notify_all();
    });
  }
  grantTurns();
}

WebReply Interleaving::answerInTurn(Lane& lane, const WebRequest& request) {
  // Discovery never changes, so its order does not matter.
  if (request.target.find("/namespaces/") == std::string::npos &&
      request.target.find('?') == std::string::npos) {
    return api_.answer(request);
  }
  std::unique_lock lock(mutex_);
  ++lane.waiting;
  changed_.notify_all();
  changed_.wait(lock, [&] { return lane.granted > 0 || lane.hasEnded; });
  WebReply reply = api_.answer(request);
  afterEach_();
  --lane.waiting;
  lane.granted = 0;
  changed_.notify_all();
  return reply;
}

void Interleaving::grantTurns() {
  std::unique_lock lock(mutex_);
  const auto all = [&](bool (*holds)(const Lane&)) { return std::ranges::all_of(lanes_, holds); };
  for (std::size_t current = 0; !all([](const Lane& lane) { return lane.hasEnded; });) {
    // An actor that pauses by itself is not waited for.
    changed_.wait_for(lock, std::chrono::milliseconds(30), [&] {
      return all([](const Lane& lane) { return lane.hasEnded || lane.waiting > 0; });
    });
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (lanes_[i].waiting > 0 && !lanes_[i].hasEnded) ready.push_back(i);
    }
    if (ready.empty()) continue;
    // A race needs one actor to get far while another stands still.
    if (std::ranges::count(ready, current) == 0 || dice_.oneIn(6)) current = ready[dice_.below(ready.size())];
    Lane& lane = lanes_[current];
    lane.granted = 1;
    changed_.notify_all();
    changed_.wait(lock, [&] { return lane.granted == 0; });
  }
}

}  // namespace gangline::test
