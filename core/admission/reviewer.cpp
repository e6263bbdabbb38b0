#include "admission/reviewer.hpp"

#include <algorithm>

#include "admission/exemption.hpp"
#include "admission/provision.hpp"
#include "admission/upkeep.hpp"
#include "admission/workload_review.hpp"
#include "launch/live.hpp"
#include "manifest/text.hpp"

namespace gangline::admission {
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

Verdict turningInto(const Json& received, Json pod, bool isHeld) {
  setGate(pod, isHeld);
  // The API server has worked these out from the class, and refuses a pod in which they no longer agree.
  const FieldPath priorityClass = {"spec", "priorityClassName"};
  const bool hasNewClass = textAt(pod, priorityClass) != textAt(received, priorityClass);
  for (const char* field : {"priority", "preemptionPolicy"}) {
    if (hasNewClass) erase(pod, FieldPath{"spec", field});
  }
  return Verdict::changing(received, pod);
}

/// Reviews in one lane go in turn: siblings, so that the first one's lookup does for them all, and large
/// objects, since a lookup makes many copies.
std::string laneOf(const Review& review, std::size_t bytes) {
  if (bytes > std::size_t{128} << 10U) return "large";
  const std::string family = isPod(review.object) ? familyOf(review.object) : "";
  return family.empty() ? review.uid : family;
}

Metrics::Result resultOf(const Verdict& verdict, bool isLate) {
  using Result = Metrics::Result;
  if (isLate) return Result::timedOut;
  if (verdict.isTransient) return Result::failed;
  if (!verdict.refusal.empty()) return Result::refused;
  return verdict.patch.is_null() ? Result::unchanged : Result::patched;
}

}  // namespace

struct Reviewer::Hearing {
  Review review;
  Deadline began;
  Deadline deadline;
  std::stop_source stop{std::nostopstate};
  std::atomic<bool> isConcluded = false;
};

Reviewer::Reviewer(Office& office)
    : office_(office), lookups_(std::in_place, mostLookups, 2 * office.options.server.mostConnections) {}

web::Outcome Reviewer::answer(const web::Request& request, web::Respond respond) {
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
  if (const auto verdict = fromMemory(hearing->review)) return conclude(*hearing, *verdict);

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

std::optional<Verdict> Reviewer::fromMemory(const Review& review) const {
  const Json& object = review.object;
  if (review.isForSubresource || object.is_null()) return Verdict();
  try {
    if (!isPod(object) && review.operation == "UPDATE") {
      return reviewChangedWorkload(object, review.oldObject, office_);
    }
    if (review.operation != "CREATE") return Verdict();
    if (!isPod(object)) return std::nullopt;

    // After another webhook has changed it, a pod comes a second time.
    Json pod = unserved(object);
    const Toolbox& toolbox = office_.site.toolbox;
    if (const auto exemption = exemptionOf(pod, review.isDryRun, office_.options.tenancy, toolbox)) {
      return exemption->warning.empty() ? Verdict() : Verdict{.warnings = {exemption->warning}};
    }
    const auto treatment = office_.docket.find(docketKeyOf(pod, toolbox), pod);
    if (!treatment) return std::nullopt;
    treatment->applyTo(pod);
    return turningInto(object, std::move(pod), false);
  } catch (const std::exception& error) {
    return failing(error);
  }
}

Verdict Reviewer::fromCluster(Hearing& hearing) {
  office_.metrics.add(Metrics::Count::lookups);
  try {
    const Site site = office_.site.until(hearing.stop.get_token());
    const Json& object = hearing.review.object;
    return isPod(object) ? admitPod(hearing, site) : reviewNewWorkload(object, office_, site);
  } catch (const std::exception& error) {
    return failing(error);
  }
}

Verdict Reviewer::admitPod(Hearing& hearing, const Site& site) {
  const Review& review = hearing.review;
  Examination examination(review.object, office_, site, review.uid);
  const auto tell = [&](const char* reason, const std::string& message) {
    if (review.isDryRun || examination.subject().is_null()) return;
    office_.journal.warn(examination.subject(), reason, message);
  };
  try {
    const auto ruling = examination.rule(hearing.deadline);
    if (!ruling) return {};
    // The warden makes the objects of such a pod, once it can see for itself.
    const bool isHeld = !ruling->awaited.empty() || (!ruling->isProven && !ruling->plan.before.empty());
    const GroupKey group = ruling->group();
    const Presence presence = office_.muster.presenceOf(group);
    if (!isHeld && presence.newestPod.empty()) examination.inspect(*ruling);

    if (!isHeld && !review.isDryRun && ruling->isProven && !ruling->isOver &&
        !isOnProbation(presence, office_.options)) {
      provide(*ruling, Occasion::review, site);
      const Json given = unserved(review.object);
      if (const std::string key = docketKeyOf(given, site.toolbox);
          !key.empty() && ruling->plan.gang.members() > 0) {
        office_.docket.add(key, Treatment(given, ruling->pod, ruling->roleLabels), group, ruling->digest());
      }
      office_.agenda.wake(group, 2 * settlingTime);
    }
    Verdict verdict = turningInto(review.object, ruling->pod, isHeld);
    verdict.warnings = examination.warnings();
    for (const auto& warning : verdict.warnings) {
      if (!isHeld) tell("GangWarning", warning);
    }
    return verdict;
  } catch (const Error& error) {
    if (error.cause() != Error::Cause::stopped) tell("GangAdmissionFailed", inTenantsTerms(error.what()));
    throw;
  }
}

Verdict Reviewer::failing(const std::exception& error) const {
  const auto* known = dynamic_cast<const Error*>(&error);
  const bool isTransient = known != nullptr && known->cause() != Error::Cause::input;
  const std::string message = inTenantsTerms(printable(error.what()));
  if (isTransient && office_.options.failsOpen) {
    return {.warnings = {"not a gang: " + message}, .isTransient = true};
  }
  return {.refusal = message, .isTransient = isTransient};
}

web::Response Reviewer::conclude(Hearing& hearing, const Verdict& verdict, bool isLate) {
  web::Response response{200, writeReview(hearing.review.uid, verdict), "application/json"};
  if (hearing.isConcluded.exchange(true)) return response;
  office_.metrics.add(resultOf(verdict, isLate), std::chrono::steady_clock::now() - hearing.began);

  const bool hasFailed = verdict.isTransient || !verdict.refusal.empty();
  Json fields = logFieldsOf(hearing.review.object);
  member(fields, "request") = hearing.review.uid;
  if (hasFailed) {
    member(fields, "reason") = verdict.refusal.empty() ? verdict.warnings.front() : verdict.refusal;
  }
  office_.log({hasFailed ? LogEntry::Level::warning : LogEntry::Level::debug,
               verdict.refusal.empty() ? "admitted" : "refused", std::move(fields)});
  return response;
}

}  // namespace gangline::admission
