#include "webhook/handler.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "webhook/exemption.hpp"
#include "webhook/stored_gangs.hpp"
#include "webhook/workload_review.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;

/// The API server says how long it will wait, rounded up to a second.
Duration timeoutIn(std::string_view query) {
  constexpr std::string_view key = "timeout=";
  Duration timeout = 10s;
  for (const std::string_view parameter : split(query, '&')) {
    if (parameter.starts_with(key)) timeout = parseDuration(parameter.substr(key.size())).value_or(timeout);
  }
  timeout = std::clamp<Duration>(timeout, 1s, 30s);
  return std::max(timeout - 1s, timeout / 2);
}

/// Reviews with the same key wait for each other. Sibling pods do, so that the first one's lookup serves them
/// all. Large objects do, since a lookup makes many copies.
std::string lookupKeyOf(const AdmissionRequest& review, std::size_t bytes) {
  if (bytes > std::size_t{128} << 10U) return "large";
  const std::string family = isPod(review.object) ? familyOf(review.object) : "";
  return family.empty() ? review.uid : family;
}

Metrics::Result resultOf(const AdmissionResponse& answer, bool isLate) {
  using Result = Metrics::Result;
  if (isLate) return Result::timedOut;
  if (answer.isTransient) return Result::failed;
  if (!answer.refusal.empty()) return Result::refused;
  return answer.patch.is_null() ? Result::unchanged : Result::patched;
}

}  // namespace

struct Handler::Call {
  AdmissionRequest review;
  Deadline began;
  Deadline deadline;
  std::stop_source stop{std::nostopstate};
  std::atomic<bool> isFinished = false;
};

Handler::Handler(ServeContext& context)
    : context_(context), lookups_(std::in_place, mostLookups, 2 * context.options.server.mostConnections) {}

web::Outcome Handler::answer(const web::Request& request, web::Respond respond) {
  const Duration patience = timeoutIn(request.query);
  const auto call = std::make_shared<Call>();
  call->began = std::chrono::steady_clock::now();
  call->deadline = call->began + patience;
  try {
    call->review = readReview(request.body);
  } catch (const Error& error) {
    context_.metrics.add(Metrics::Result::invalid, std::chrono::steady_clock::now() - call->began);
    return web::Response{400, std::string(error.what()) + "\n"};
  }
  if (const auto answer = fromMemory(call->review)) return finishCall(*call, *answer);

  call->stop = std::stop_source();
  const auto lookUp = [this, call, respond = std::move(respond)] {
    if (call->stop.stop_requested()) return;
    const auto known = fromMemory(call->review);
    respond(finishCall(*call, known ? *known : fromCluster(*call)));
  };
  if (!lookups_ || !lookups_->post(lookupKeyOf(call->review, request.body.size()), lookUp,
                                   ObjectId::of(call->review.object).namespaceName)) {
    return finishCall(*call, failure(ClusterError("too many reviews wait for the cluster")));
  }
  return web::Deferral{
      patience, [this, call, patience] {
        const ClusterError late("the cluster has not answered within " + formatDuration(patience));
        web::Response response = finishCall(*call, failure(late), true);
        call->stop.request_stop();
        return response;
      }};
}

std::optional<AdmissionResponse> Handler::fromMemory(const AdmissionRequest& review) const {
  const Json& object = review.object;
  if (review.isForSubresource || object.is_null()) return AdmissionResponse();
  try {
    if (!isPod(object) && review.operation == "UPDATE") {
      const Kinds& kinds = context_.cluster.kinds();
      if (const Kind* kind = kinds.kindOf(object); kind != nullptr && kind->needsOthers) return std::nullopt;
      return reviewChangedWorkload(object, review.oldObject, context_.options.tenancy, kinds);
    }
    if (review.operation != "CREATE") return AdmissionResponse();
    checkLimits(object);
    if (!isPod(object)) return std::nullopt;

    // After another webhook has changed it, a pod comes a second time.
    const PlannerConfig& config = context_.cluster.config;
    Json pod = withGate(asAuthored(object, config), false);
    const bool isRendered = !review.isDryRun && isFromRenderedTemplate(pod, config.settings.kinds);
    if (const auto exemption =
            isRendered ? std::nullopt : exemptionOf(pod, review.isDryRun, context_.options.tenancy, config)) {
      return exemption->warning.empty() ? AdmissionResponse()
                                        : AdmissionResponse{.warnings = {exemption->warning}};
    }
    const std::string patchKey = patchKeyOf(pod, config);
    auto patched = context_.patches.patched(patchKey, std::move(pod));
    if (!patched) return std::nullopt;
    AdmissionResponse answer = AdmissionResponse::changingPod(object, std::move(*patched));
    // Only a plan shows whether the record that a pod has come with is true.
    if (isServed(object) && !answer.patch.is_null()) return std::nullopt;
    return answer;
  } catch (const std::exception& error) {
    return failure(error);
  }
}

AdmissionResponse Handler::fromCluster(Call& call) {
  context_.metrics.add(Metrics::Count::lookups);
  try {
    const ApiReader api(context_.cluster.client.until(call.stop.get_token()));
    const Lookups lookups = context_.lookups(api, call.stop.get_token());
    const Json& object = call.review.object;
    if (call.review.operation == "UPDATE") {
      return reviewChangedWorkload(object, call.review.oldObject, lookups.tenancy, lookups.kinds());
    }
    if (!isPod(object)) return reviewNewWorkload(object, lookups);
    return isFromRenderedTemplate(object, lookups.kinds()) ? admitRenderedPod(call.review, context_, lookups)
                                                           : admitPod(call, lookups);
  } catch (const std::exception& error) {
    return failure(error);
  }
}

bool Handler::isGangReady(const PodPlan& podPlan, const Lookups& lookups) const {
  GangSpec spec = podPlan.spec();
  spec.owner = nullptr;
  std::erase_if(spec.objects, [](const DesiredObject& planned) { return planned.stage != Stage::before; });

  // The cache may still show a group that has just been released.
  ObserveOptions byName{.kinds = {}};
  for (const DesiredObject& planned : spec.objects) byName.owners.push_back(planned.id);
  const ObservedGang observed = observe(lookups.api, podPlan.key(), byName);
  for (const auto& [id, object] : observed.objects) {
    if (servedRunOf(object) == podPlan.run && observed.key.includes(object)) continue;
    throw ClusterError(id.display() + " exists, and is not this gang's; delete it");
  }
  return isReconciled(std::move(spec), observed, context_.cluster);
}

void Handler::remember(const Json& pod, const PodPlan& podPlan, bool isGated) {
  const PlannerConfig& config = context_.cluster.config;
  const Json given = asAuthored(pod, config);
  const std::string patchKey = patchKeyOf(given, config);
  if (patchKey.empty() || podPlan.plan.gang.members() == 0 || !podPlan.isRecordTrue) return;

  const PodPatch podPatch(withGate(given, false), withGate(podPlan.pod, podPlan.mustJoin()),
                          podPlan.roleLabels);
  context_.patches.add(patchKey, podPatch, podPlan.key(), podPlan.digest(), !isGated);
  context_.controller.enqueue(podPlan.key(), 2 * settlingTime);
}

AdmissionResponse Handler::admitPod(Call& call, const Lookups& lookups) {
  const AdmissionRequest& review = call.review;
  PodPlanner planner(review.object, lookups, review.uid);
  const auto tell = [&](const char* reason, const std::string& message) {
    if (!review.isDryRun && !planner.subject().is_null()) {
      context_.recorder.warn(planner.subject(), reason, message);
    }
  };
  try {
    const auto podPlan = planner.run(call.deadline);
    if (!podPlan) return {};
    if (podPlan->isFirstPod) lookups.readBack(podPlan->plan, podPlan->scheduler);
    const bool isGated = podPlan->needsGate() || !isGangReady(*podPlan, lookups);
    AdmissionResponse answer = AdmissionResponse::changingPod(review.object, withGate(podPlan->pod, isGated));
    answer.warnings = podPlan->warnings;
    if (!podPlan->awaited.empty()) return answer;

    if (podPlan->isFirstPod) {
      std::ranges::move(lookups.objectionsTo(podPlan->plan, podPlan->scheduler),
                        std::back_inserter(answer.warnings));
    }
    if (!review.isDryRun && podPlan->isProven && !podPlan->hasEnded)
      remember(review.object, *podPlan, isGated);
    for (const auto& warning : answer.warnings) tell("GangWarning", warning);
    return answer;
  } catch (const Error& error) {
    if (error.cause() != Error::Cause::stopped) tell("GangAdmissionFailed", error.what());
    throw;
  }
}

AdmissionResponse Handler::failure(const std::exception& error) const {
  const auto* known = dynamic_cast<const Error*>(&error);
  const bool isTransient = known != nullptr && known->cause() != Error::Cause::input;
  const std::string message = printable(error.what());
  if (isTransient && context_.options.failsOpen) {
    return {.warnings = {"not a gang: " + message}, .isTransient = true};
  }
  return {.refusal = message, .isTransient = isTransient};
}

web::Response Handler::finishCall(Call& call, const AdmissionResponse& answer, bool isLate) {
  web::Response response{200, writeReview(call.review.uid, answer), "application/json"};
  if (call.isFinished.exchange(true)) return response;
  context_.metrics.add(resultOf(answer, isLate), std::chrono::steady_clock::now() - call.began);

  const bool hasFailed = answer.isTransient || !answer.refusal.empty();
  Json fields = logFieldsOf(call.review.object);
  member(fields, "request") = call.review.uid;
  if (hasFailed) {
    member(fields, "reason") = answer.refusal.empty() ? answer.warnings.front() : answer.refusal;
  }
  context_.log({hasFailed ? LogEntry::Level::warning : LogEntry::Level::debug,
                answer.refusal.empty() ? "admitted" : "refused", std::move(fields)});
  return response;
}

}  // namespace gangline::webhook
