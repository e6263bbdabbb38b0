// What the simulation leaves out: when things happen, and when a pool gives up.

#include "pool/pool_reconciler.hpp"

#include "manifest/text.hpp"
#include "support/checks.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

/// A pool of one pod on a cluster that answers at once, and a clock that only it moves.
class OnePod {
 public:
  explicit OnePod(const PoolOptions& options) : reconciler(bounds(), options, 10s) {
    reconciler.start({}, true);
    reconciler.onPodList({}, now_);
    awaitCreate();
  }

  /// Ends the pod, and returns the seconds until its replacement is created, or -1 if none is.
  int secondsAfter(PodState::Phase end, Duration life = {}) {
    pod_.phase = end;
    now_ += life;
    reconciler.nextBatch(now_);
    reconciler.onPodEvent(pod_, end != PodState::Phase::failed, now_);
    return awaitCreate();
  }

  int awaitCreate() {
    const Deadline start = now_;
    while (!reconciler.hasEnded() && now_ - start < 1h) {
      const Batch batch = reconciler.nextBatch(now_);
      if (batch.actions.empty()) now_ = batch.dueAt;
      for (const PoolAction& action : batch.actions) {
        meanwhile();
        reconciler.onResult(action, resultOf(action), now_);
        if (std::holds_alternative<action::CreatePod>(action)) return static_cast<int>((now_ - start) / 1s);
      }
    }
    return -1;
  }

  PoolReconciler reconciler;
  bool isOverQuota = false;
  std::function<void()> meanwhile = [] {};  ///< Called during each request.

 private:
  static ScaleBounds bounds() {
    const Json application = yaml("{metadata: {name: w}, spec: {roles: [{name: r}]}}");
    const Origin origin;
    return readScaleBounds(Field(application, origin));
  }

  ActionResult resultOf(const PoolAction& action) {
    if (const auto* save = std::get_if<action::UpdateRecord>(&action)) return {.record = save->changes};
    const auto* create = std::get_if<action::CreatePod>(&action);
    if (create == nullptr) return {};
    if (isOverQuota) return {ActionResult::Status::failed};
    pod_ = create->pod;
    pod_.phase = PodState::Phase::pending;
    return {.pod = pod_};
  }

  Deadline now_ = Deadline() + 1h;
  PodState pod_;
};

constexpr auto fails = PodState::Phase::failed;
constexpr auto isDeleted = PodState::Phase::running;

std::string repeated(int times, const std::function<int()>& pause) {
  std::vector<std::string> pauses;
  for (; times > 0; --times) pauses.push_back(std::to_string(pause()));
  return join(pauses, " ");
}

}  // namespace

TEST_CASE("a crash loop is slowed, and a long life clears the slate") {
  OnePod pool({.maxFailures = 100});
  CHECK(repeated(10, [&] { return pool.secondsAfter(fails); }) == "0 1 2 4 8 16 32 64 64 64");
  CHECK(pool.secondsAfter(fails, 10min) == 0);
  CHECK(pool.secondsAfter(fails) == 1);
}

TEST_CASE("a refused create is repeated after pauses that double") {
  OnePod pool({});
  pool.isOverQuota = true;
  CHECK(pool.secondsAfter(isDeleted) == 0);
  CHECK(repeated(7, [&] { return pool.awaitCreate(); }) == "1 2 4 8 16 16 16");
}

TEST_CASE("a caller that changes its mind during every request still gets pods") {
  OnePod pool({});
  int requests = 0;
  pool.meanwhile = [&] {
    REQUIRE(++requests < 20);
    pool.reconciler.want({{"r", 1 + requests}});
  };
  pool.meanwhile();
  CHECK(pool.awaitCreate() == 0);
}

TEST_CASE("failures spend the budget, unless they are forgiven") {
  struct Row {
    PoolOptions options;
    PodState::Phase end;
    std::string pauses;
  };
  const std::vector<Row> rows = {
      {{}, fails, "0 0 0 0 0 0 -1 -1"},
      {{.maxFailures = 0}, fails, "-1 -1 -1 -1 -1 -1 -1 -1"},
      {{.maxFailures = 0}, isDeleted, "0 0 0 0 0 0 0 0"},
      {{.maxFailures = 1, .forgiveAfter = 5min}, fails, "0 0 0 0 0 0 0 0"},
      {{.maxFailures = 1, .forgiveAfter = 20min}, fails, "0 -1 -1 -1 -1 -1 -1 -1"},
  };
  for (const Row& row : rows) {
    OnePod pool(row.options);
    CHECK(repeated(8, [&] { return pool.secondsAfter(row.end, 10min); }) == row.pauses);
    CHECK((pool.reconciler.poolStatus().result == PoolStatus::Result::failed) == row.pauses.ends_with("-1"));
  }
}

}  // namespace gangline::test
