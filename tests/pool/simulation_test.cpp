
#include "simulation/schedule.hpp"
#include "support/checks.hpp"
#include "support/needs.hpp"

namespace gangline::test {
namespace {

/// Each broken promise, with the seeds that broke it.
std::map<std::string, std::vector<unsigned>> breachesIn(unsigned schedules, bool listsPeriodically,
                                                        Tally& tally) {
  std::map<std::string, std::vector<unsigned>> breaches;
  for (unsigned seed = 0; seed < schedules; ++seed) {
    if (const std::string breach = runSchedule(seed, listsPeriodically, tally); !breach.empty()) {
      breaches[breach].push_back(seed);
    }
  }
  return breaches;
}

}  // namespace

TEST_CASE("a pool keeps its promises through 10,000 schedules of mishaps") {
  const std::string more = environment("SIMULATED_SCHEDULES");
  Tally tally;
  for (const auto& breach :
       breachesIn(more.empty() ? 10'000 : static_cast<unsigned>(std::stoul(more)), true, tally)) {
    FAIL_CHECK(breach.first, ": broken in ", breach.second.size(), ", first with the seed ",
               breach.second.front());
  }
  // A promise that is never put to the test is kept easily.
  for (const std::string mishap :
       {"events dropped", "events repeated", "lists late", "requests refused", "requests in doubt",
        "creates late", "deletes late", "restarts", "pods harmed", "busy workers taken",
        "other workers taken", "pods of an ended group taken"}) {
    CHECK_MESSAGE(tally[mishap] >= 100, mishap);
  }
}

TEST_CASE("without the periodic list, a pool does not converge") {
  Tally tally;
  auto breaches = breachesIn(500, false, tally);
  CHECK(breaches["it converges: the count is the wanted one"].size() >= 25);
}

}  // namespace gangline::test
