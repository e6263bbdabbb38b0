#include "conformance/test_bed.hpp"

#include <algorithm>
#include <mutex>

#include "conformance/fixtures.hpp"
#include "pipeline/draft.hpp"
#include "pipeline/identity.hpp"
#include "render/print.hpp"
#include "render/stream.hpp"

namespace gangline::conformance {

std::string Sample::remark(const std::string& text) const { return workloadOf(gang).display() + ": " + text; }

std::vector<Json> Sample::addedObjects() const {
  std::vector<Json> objects = answer.before;
  objects.insert(objects.end(), answer.after.begin(), answer.after.end());
  return objects;
}

TestBed::TestBed(const std::filesystem::path& file, Settings settings, const std::vector<Source>& inputs)
    : settings_(std::move(settings)), loaded_(loadPlugin(file.stem(), file, settings_)) {
  settings_.scheduler = {.flag = isScheduler() ? plugin().step.name : std::string(noScheduler), .config = ""};
  settings_.schedulerName = {};
  if (settings_.queue.resolve().empty()) settings_.queue.config = "default";
  for (const Source& source : fixturesFor(plugin().traits)) sample(source);
  for (const Source& source : inputs) sample(source);
  std::ranges::stable_sort(samples_, {}, [](const Sample& one) { return workloadOf(one.gang); });
}

void TestBed::sample(const Source& source) {
  std::mutex mutex;
  std::vector<Sample> seen;
  Scheduler observed = plugin();
  observed.step.run = [&](const Gang& gang) {
    Contribution answer = plugin().step.run(gang);
    const std::scoped_lock lock(mutex);
    seen.push_back({gang, answer, source});
    return answer;
  };
  try {
    static_cast<void>(renderWith(observed, source));
    std::ranges::move(seen, std::back_inserter(samples_));
  } catch (const Error& error) {
    Diagnostic said = error.diagnostic();
    if (!said.object.empty()) said = {.message = said.message, .object = said.object, .field = said.field};
    (error.cause() == Error::Cause::input ? refusals_ : failures_).push_back(said.describe());
  }
}

Json TestBed::answerTo(const Gang& gang, const Json& moreFields) const {
  Json answer;
  plugin().step.consult("plan", gang, moreFields, [&](const Field& given) { answer = given.json(); });
  return answer;
}

std::string TestBed::render(const Source& source) const { return renderWith(plugin(), source); }

std::string TestBed::renderWith(const Scheduler& calls, const Source& source) const {
  PlannerConfig config{
      .settings = settings_,
      .scheduler = [chosen = &calls](const std::string& /*name*/) -> const Scheduler& { return *chosen; }};
  if (!isScheduler()) config.steps.push_back(calls.step);
  return printYaml(planStream({source}, config, LabelSelector(""), Purpose::printYaml).sheets);
}

Gang changedBy(const Step& step, Gang gang) {
  Workload workload{.objects = {{gang.workload, Origin::named(workloadOf(gang).display())}}};
  workload.gang = std::move(gang);
  workload.workloadPath = FieldPath();
  workload.createsPods = true;
  Draft(workload).run(step);
  return std::move(workload.gang);
}

}  // namespace gangline::conformance
