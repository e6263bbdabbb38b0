#include "webhook/handler.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "webhook/exemption.hpp"
#include "webhook/provision.hpp"
#include "webhook/upkeep.hpp"
#include "webhook/workload_review.hpp"

namespace gangline::webhook {
namespace {

using namespace std::chrono_literals;

/// The API server says how long it will wait, rounded up to a second.
Duration patienceIn(std::string_view query) {
  constexpr std::string_view key = "timeout=";
  Duration timeout = 10s;
  for (const std::string_view parameter : split(query, '&')) {
    if (parameter.starts_with(key)) timeout = parseDuration(parameter.substr(key.size())).value_or(timeout);
  }
  timeout = std::clamp<Duration>(timeout, 1s, 30s);
  return std::max(timeout - 1s, timeout / 2);
}

AdmissionResponse turningInto(const Json& received, Json pod, bool isHeld) {
  setGate(pod, isHeld);
  // The API server has worked these out from the class, and refuses a pod in which they no longer agree.
  const FieldPath priorityClass = {"spec", "priorityClassName"};
  const bool hasNewClass = textAt(pod, priorityClass) != textAt(received, priorityClass);
  for (const char* field : {"priority", "preemptionPolicy"}) {
    if (hasNewClass) erase(pod, FieldPath{"spec", field});
  }
  return AdmissionResponse::changing(received, pod);
}

/// Reviews in one lane go in turn: siblings, so that the first one's lookup does for them all, and large
/// objects, since a lookup makes many copies.
std::string laneOf(const AdmissionRequest& review, std::size_t bytes) {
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

struct Handler::Hearing {
  AdmissionRequest review;
  Deadline began;
  Deadline deadline;
  std::stop_source stop{std::nostopstate};
  std::atomic<bool> isConcluded = false;
};

Handler::Handler(Office& office)
    : office_(office), lookups_(std::in_place, mostLookups, 2 * office.options.server.mostConnections) {}

web::Outcome Handler::answer(const web::Request& request, web::Respond respond) {
  const Duration patience = patienceIn(request.query);
  const auto hearing = std::make_shared<Hearing>();
  hearing->began = std::chrono::steady_clock::now();
  hearing->deadline = hearing->began + patience;
  try {
    hearing->review = readReview(request.body);
  } catch (const Error& error) {
    office_.metrics.add(Metrics::Result::invalid, std::chrono::steady_clock::now() - hearing->began);
    return web::Response{400, std::string(error.what()) + "\n"};
  }
  if (const auto answer = fromMemory(hearing->review)) return conclude(*hearing, *answer);

  hearing->stop = std::stop_source();
  const auto lookUp = [this, hearing, respond = std::move(respond)] {
    if (hearing->stop.stop_requested()) return;
    const auto known = fromMemory(hearing->review);
    respond(conclude(*hearing, known ? *known : fromCluster(*hearing)));
  };
  if (!lookups_ || !lookups_->post(laneOf(hearing->review, request.body.size()), lookUp)) {
    return conclude(*hearing,
                    failing(Error({"too many reviews wait for the cluster"}, Error::Cause::cluster)));
  }
  return web::Deferral{patience, [this, hearing, patience] {
                         const Error late({"the cluster has not answered within " + formatDuration(patience)},
                                          Error::Cause::cluster);
                         web::Response response = conclude(*hearing, failing(late), true);
                         hearing->stop.request_stop();
                         return response;
                       }};
}

std::optional<AdmissionResponse> Handler::fromMemory(const AdmissionRequest& review) const {
  const Json& object = review.object;
  if (review.isForSubresource || object.is_null()) return AdmissionResponse();
  try {
    if (!isPod(object) && review.operation == "UPDATE") {
      return reviewChangedWorkload(object, review.oldObject, office_);
    }
    if (review.operation != "CREATE") return AdmissionResponse();
    if (!isPod(object)) return std::nullopt;

    // After another webhook has changed it, a pod comes a second time.
    Json pod = unserved(object);
    const PlannerConfig& config = office_.cluster.config;
    if (const auto exemption = exemptionOf(pod, review.isDryRun, office_.options.tenancy, config)) {
      return exemption->warning.empty() ? AdmissionResponse()
                                        : AdmissionResponse{.warnings = {exemption->warning}};
    }
    const auto podPatch = office_.patches.find(patchKeyOf(pod, config), pod);
    if (!podPatch) return std::nullopt;
    podPatch->applyTo(pod);
    return turningInto(object, std::move(pod), false);
  } catch (const std::exception& error) {
    return failing(error);
  }
}

AdmissionResponse Handler::fromCluster(Hearing& hearing) {
  office_.metrics.add(Metrics::Count::lookups);
  try {
    const ClusterContext cluster = office_.cluster.until(hearing.stop.get_token());
    const Json& object = hearing.review.object;
    return isPod(object) ? admitPod(hearing, cluster) : reviewNewWorkload(object, office_, cluster);
  } catch (const std::exception& error) {
    return failing(error);
  }
}

AdmissionResponse Handler::admitPod(Hearing& hearing, const ClusterContext& cluster) {
  const AdmissionRequest& review = hearing.review;
  PodPlanner planner(review.object, office_, cluster, review.uid);
  const auto tell = [&](const char* reason, const std::string& message) {
    if (review.isDryRun || planner.subject().is_null()) return;
    office_.recorder.warn(planner.subject(), reason, message);
  };
  try {
    const auto podPlan = planner.rule(hearing.deadline);
    if (!podPlan) return {};
    // The warden makes the objects of such a pod, once it can see for itself.
    const bool isHeld = !podPlan->awaited.empty() || (!podPlan->isProven && !podPlan->plan.before.empty());
    const GroupKey group = podPlan->group();
    const Presence presence = office_.muster.presenceOf(group);
    if (!isHeld && presence.newestPod.empty()) planner.inspect(*podPlan);

    if (!isHeld && !review.isDryRun && podPlan->isProven && !podPlan->isOver &&
        !isOnProbation(presence, office_.options)) {
      provide(*podPlan, Occasion::review, cluster);
      const Json given = unserved(review.object);
      if (const std::string key = patchKeyOf(given, cluster.config);
          !key.empty() && podPlan->plan.gang.members() > 0) {
        office_.patches.add(key, PodPatch(given, podPlan->pod, podPlan->roleLabels), group,
                            podPlan->digest());
      }
      office_.agenda.wake(group, 2 * settlingTime);
    }
    AdmissionResponse answer = turningInto(review.object, podPlan->pod, isHeld);
    answer.warnings = planner.warnings();
    for (const auto& warning : answer.warnings) {
      if (!isHeld) tell("GangWarning", warning);
    }
    return answer;
  } catch (const Error& error) {
    if (error.cause() != Error::Cause::stopped) tell("GangAdmissionFailed", inTenantsTerms(error.what()));
    throw;
  }
}

AdmissionResponse Handler::failing(const std::exception& error) const {
  const auto* known = dynamic_cast<const Error*>(&error);
  const bool isTransient = known != nullptr && known->cause() != Error::Cause::input;
  const std::string message = inTenantsTerms(printable(error.what()));
  if (isTransient && office_.options.failsOpen) {
    return {.warnings = {"not a gang: " + message}, .isTransient = true};
  }
  return {.refusal = message, .isTransient = isTransient};
}

web::Response Handler::conclude(Hearing& hearing, const AdmissionResponse& answer, bool isLate) {
  web::Response response{200, writeReview(hearing.review.uid, answer), "application/json"};
  if (hearing.isConcluded.exchange(true)) return response;
  office_.metrics.add(resultOf(answer, isLate), std::chrono::steady_clock::now() - hearing.began);

  const bool hasFailed = answer.isTransient || !answer.refusal.empty();
  Json fields = logFieldsOf(hearing.review.object);
  member(fields, "request") = hearing.review.uid;
  if (hasFailed) {
    member(fields, "reason") = answer.refusal.empty() ? answer.warnings.front() : answer.refusal;
  }
  office_.log({hasFailed ? LogEntry::Level::warning : LogEntry::Level::debug,
               answer.refusal.empty() ? "admitted" : "refused", std::move(fields)});
  return response;
}

}  // namespace gangline::webhook
