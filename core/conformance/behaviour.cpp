#include "conformance/behaviour.hpp"

#include <mutex>
#include <set>

#include "loader/inquiry.hpp"
#include "manifest/differences.hpp"
#include "manifest/tree.hpp"
#include "system/clock.hpp"
#include "system/parallel.hpp"

namespace gangline::conformance {
namespace {

/// Empty if they are equal.
std::string firstDifference(const Json& one, const Json& other) {
  const auto found = differences(one, other);
  return found.empty() ? "" : found.front().path.display();
}

/// Adds a finding if `call` fails. A refusal is a valid answer, and no finding.
void noteFailureOf(const std::function<void()>& call, const Sample& sample, Findings& findings) {
  try {
    call();
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::plugin) findings.push_back(sample.remark(error.what()));
  }
}

std::string firstChange(const Gang& before, const Gang& after) {
  std::string field = firstDifference(before.workload, after.workload);
  for (std::size_t role = 0; role < before.roles.size() && field.empty(); ++role) {
    field = firstDifference(before.roles[role].pods.back(), after.roles[role].pods.back());
  }
  return field;
}

}  // namespace

Findings checkAnswers(const TestBed& bed) {
  Findings findings = bed.failures();
  if (bed.samples().empty() && findings.empty()) {
    findings.emplace_back("it refuses every sample; give it what it needs with --set, --queue or -f");
  }
  const Scheduler& plugin = bed.plugin();
  for (const Sample& sample : bed.samples()) {
    const Gang& gang = sample.gang;
    for (const auto state : {Fact::State::unknown, Fact::State::missing}) {
      const Informant informant{[state](const ObjectId& /*id*/) { return Fact{state}; }};
      for (const char* operation : {"inspect", "survey"}) {
        noteFailureOf(
            [&] { inquire(plugin.step, operation, gang, Json::object(), informant, [](const Field&) {}); },
            sample, findings);
      }
    }
    noteFailureOf([&] { plugin.release(gang.namespaceName, gang.group); }, sample, findings);
    if (gang.separatePods) noteFailureOf([&] { plugin.resize(gang); }, sample, findings);
  }
  return findings;
}

Findings checkTolerance(const TestBed& bed) {
  const Sample& sample = bed.samples().front();
  Findings findings;
  try {
    bed.plugin().step.consult("fromTheFuture", sample.gang, {}, [&](const Field& answer) {
      if (answer) findings.emplace_back("it answers an unknown operation; return GANGLINE_NOT_SUPPORTED");
    });
    const std::string field =
        firstDifference(bed.answerTo(sample.gang), bed.answerTo(sample.gang, {{"fromTheFuture", {1, 2}}}));
    if (!field.empty()) findings.push_back("an unknown field in the request changes its answer at " + field);
  } catch (const Error& error) {
    findings.push_back(std::string("given an unknown operation or field, ") + error.what());
  }
  return findings;
}

Findings checkStability(const TestBed& bed) {
  Findings findings;
  const Step& step = bed.plugin().step;
  for (const Sample& sample : bed.samples()) {
    try {
      const Gang once = changedBy(step, sample.gang);
      if (const std::string field = firstChange(once, changedBy(step, once)); !field.empty()) {
        findings.push_back(sample.remark("applied to its own result, it changes " + field + " again"));
      }
      if (const std::string text = bed.render(sample.input); bed.render({"its output", text}) != text) {
        findings.push_back(sample.remark("rendering the output again changes it"));
      }
    } catch (const Error& error) {
      findings.push_back(sample.remark(std::string("given its own result, ") + error.what()));
    }
  }
  return findings;
}

Findings checkThreads(const TestBed& bed) {
  constexpr std::size_t threads = 8;
  const auto& samples = bed.samples();
  const Json alone = transcriptOf(bed, false);
  const Deadline end = deadlineIn(std::chrono::milliseconds(700));
  std::mutex mutex;
  std::set<std::string> findings;
  forEachOnThreads(threads, threads, [&](std::size_t turn) {
    do {
      const std::size_t index = turn++ % samples.size();
      const std::string field = firstDifference(alone[index]["answer"], bed.answerTo(samples[index].gang));
      if (field.empty()) continue;
      const std::scoped_lock lock(mutex);
      findings.insert(samples[index].remark("beside other calls, its answer differs at " + field));
    } while (timeUntil(end) > Duration());
  });
  return {findings.begin(), findings.end()};
}

Json transcriptOf(const TestBed& bed, bool isBackwards) {
  const auto& samples = bed.samples();
  Json transcript(samples.size(), nullptr);
  for (std::size_t turn = 0; turn < samples.size(); ++turn) {
    const std::size_t index = isBackwards ? samples.size() - 1 - turn : turn;
    transcript[index] = {{"about", samples[index].remark("")}, {"answer", bed.answerTo(samples[index].gang)}};
  }
  return transcript;
}

Findings compareTranscripts(const Json& first, const Json& second) {
  if (first.size() != second.size()) return {"it refuses a gang at one time, and plans it at another"};
  Findings findings;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const std::string field = firstDifference(first[index]["answer"], second[index]["answer"]);
    if (!field.empty()) {
      findings.push_back(plainText(first[index]["about"]) + "its answers differ at " + field);
    }
  }
  return findings;
}

}  // namespace gangline::conformance
