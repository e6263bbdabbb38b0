// Sizes a pool from a queue of tasks: work_queue SCHEDULER APPLICATION.yaml <TASKS
//
// Each line of the input is a task, given as the seconds that it takes. The role `worker` grows with the
// queue, each task goes to an idle worker, and one whose worker is lost goes back into the queue.

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <iostream>
#include <map>
#include <thread>

#include <gangline/worker_pool.hpp>

namespace {

using gangline::Worker;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Dispatcher {
 public:
  Dispatcher(gangline::WorkerPool& pool, std::istream& tasks) : pool_(pool) {
    for (double seconds = 0; tasks >> seconds;) waiting_.emplace_back(seconds);
  }

  [[nodiscard]] bool isDone() const { return waiting_.empty() && underWay_.empty(); }

  void step() {
    std::vector<Worker> workers = pool_.workers();
    for (const Worker& worker : workers) {
      if (worker.state == Worker::State::succeeded) pool_.release(worker.name);  // Or it would still count.
    }
    std::erase_if(workers, [](const Worker& one) {
      return one.role != "worker" || one.state != Worker::State::running;
    });
    collect(workers);
    for (const Worker& worker : workers) {
      // markBusy says no if the pool has just chosen to remove it.
      if (waiting_.empty() || underWay_.contains(worker.name) || !pool_.markBusy(worker.name)) continue;
      // A real program would send it to worker.address.
      underWay_[worker.name] = {waiting_.front(), Clock::now()};
      waiting_.pop_front();
    }
    for (const auto& role : pool_.status()) {
      const int tasks = static_cast<int>(waiting_.size() + underWay_.size());
      if (role.role == "worker") pool_.want(role.role, std::clamp(tasks, role.least, role.most));
    }
  }

 private:
  struct Task {
    Seconds length;
    Clock::time_point start;
  };

  void collect(const std::vector<Worker>& running) {
    std::erase_if(underWay_, [&](const auto& entry) {
      const auto& [worker, task] = entry;
      if (std::ranges::count(running, worker, &Worker::name) == 0) {
        waiting_.push_front(task.length);
        return true;
      }
      if (Clock::now() - task.start < task.length) return false;
      std::cout << worker << " has done a task" << std::endl;  // NOLINT(performance-avoid-endl)
      pool_.markIdle(worker);
      return true;
    });
  }

  gangline::WorkerPool& pool_;
  std::deque<Seconds> waiting_;
  std::map<std::string, Task> underWay_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: work_queue SCHEDULER APPLICATION.yaml <TASKS\n";
    return 2;
  }
  try {
    gangline::Options options;
    options.scheduler = argv[1];
    const auto warn = [](const gangline::Diagnostic& warning) { std::cerr << warning.describe() << '\n'; };
    gangline::WorkerPool pool(gangline::readSources({argv[2]}), gangline::withEnvironment(options), {}, {},
                              {.cluster = {.onWarning = warn}});
    Dispatcher dispatcher(pool, std::cin);
    std::packaged_task<gangline::PoolResult(std::stop_token)> keep(
        [&](const std::stop_token& stop) { return pool.run(stop); });
    auto keeping = keep.get_future();
    const std::jthread keeper(std::move(keep));
    while (!dispatcher.isDone() &&
           keeping.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
      dispatcher.step();
    }
    pool.stop();
    std::cout << keeping.get().reason << '\n';
    return dispatcher.isDone() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
