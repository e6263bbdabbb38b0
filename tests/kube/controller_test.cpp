#include "kube/controller.hpp"

#include <atomic>
#include <csignal>
#include <future>

#include <doctest/doctest.h>

#include "manifest/text.hpp"
#include "support/gangline.hpp"
#include "system/subprocess.hpp"
#include "system/work_queue.hpp"

namespace gangline::test {

using namespace std::chrono_literals;

TEST_CASE("the queue gives a key to one thread at a time, and once more for news meanwhile") {
  RateLimitingQueue<std::string> queue({1ms, 1s});
  const auto next = [&] { return queue.get({}).value_or(""); };
  queue.add("late", 1h);
  queue.add("a");
  queue.add("a");
  CHECK(next() == "a");
  queue.add("a");
  queue.add("late", 10ms);
  CHECK(next() == "late");
  queue.done("a");
  CHECK(next() == "a");
}

TEST_CASE("a flow that has a key under way gives way to another, whatever their priorities") {
  RateLimitingQueue<std::string> queue({1ms, 1s}, [](const std::string& key) { return key.substr(0, 1); });
  for (const char* key : {"a1", "a2", "a3"}) queue.add(key, {}, Priority::high);
  queue.add("b1", {}, Priority::low);
  Words taken;
  for (int i = 0; i < 4; ++i) taken.push_back(queue.get({}).value_or(""));
  CHECK(join(taken) == "a1, b1, a2, a3");
}

TEST_CASE("one flow gets half of a work queue, and flows that share a key take turns") {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::atomic<int> running = 0;
  std::promise<void> other;
  Words order;
  {
    WorkQueue queue(4, 16);
    const auto hold = [&] {
      ++running;
      released.wait();
    };
    int taken = 0;
    for (int i = 0; i < 16; ++i) taken += queue.post(std::to_string(i), hold, "busy") ? 1 : 0;
    CHECK(taken == 8);
    queue.post("other", [&] { other.set_value(); }, "quiet");
    CHECK(other.get_future().wait_for(1min) == std::future_status::ready);
    CHECK(running <= 2);

    queue.post("shared", [&] { released.wait(); }, "c");
    for (const std::string job : {"a1", "a2", "a3", "b1"}) {
      queue.post("shared", [&order, job] { order.push_back(job); }, job.substr(0, 1));
    }
    release.set_value();
  }
  CHECK(join(order) == "a1, b1, a2, a3");
}

TEST_CASE("a controller takes urgent keys first, retries a failure, and requeues as asked") {
  Controller<std::string> controller;
  controller.enqueue("listed", {}, Priority::low);
  controller.enqueue("changed");
  controller.enqueue("gated", {}, Priority::low);
  controller.enqueue("gated", {}, Priority::high);
  Words calls;
  Words errors;
  std::stop_source stop;
  controller.run(
      1, stop.get_token(),
      [&](const std::string& key) -> Result {
        calls.push_back(key);
        const bool isFirst = std::ranges::count(calls, key) == 1;
        if (key == "listed" && isFirst) throw std::runtime_error("refused");
        if (key == "changed" && isFirst) return {.requeueAfter = 1h, .requeue = true};
        if (key == "listed") stop.request_stop();
        return key == "gated" && isFirst ? Result{0ms, true} : Result();
      },
      [&](const std::string& key, const std::exception& error) {
        errors.push_back(key + " " + error.what());
      });
  CHECK(join(calls) == "gated, gated, changed, listed, changed, listed");
  CHECK(join(errors) == "listed refused");
}

TEST_CASE("a backoff doubles up to its longest pause") {
  Words pauses;
  for (const int failures : {1, 2, 3, 4, 1000}) {
    pauses.push_back(formatDuration(Backoff{1s, 5s}.after(failures)));
  }
  CHECK(join(pauses) == "1s, 2s, 4s, 5s, 5s");
}

TEST_CASE("a command whose exit status cannot be read has not succeeded") {
  // With SIGCHLD ignored, the kernel keeps no status for waitpid.
  const auto handler = std::signal(SIGCHLD, SIG_IGN);
  const CommandResult result = runCommand({{"sh", "-c", "echo token; exit 1"}, {}}, 1min, {});
  static_cast<void>(std::signal(SIGCHLD, handler));
  CHECK(result.failure == Has{"exit status that cannot be read"});
  CHECK(result.output.empty());
}

}  // namespace gangline::test
