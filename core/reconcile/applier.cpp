#include "reconcile/applier.hpp"

#include <atomic>

#include <fmt/core.h>

#include "reconcile/marks.hpp"
#include "reconcile/stamp.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;
using Verb = Action::Verb;

/// Twice a pod's usual grace period.
constexpr Duration patienceWithDeletions = 1min;

bool isOfSameRun(const Json& found, const Json& sent) {
  const auto theirs = readStamp(found);
  const auto ours = readStamp(sent);
  return theirs && ours && theirs->isSameRunAs(*ours) && !isTerminating(found);
}

std::string activityOf(Verb verb) {
  if (verb == Verb::create) return "created";
  if (verb == Verb::await) return "of an earlier run gone";
  return verb == Verb::remove ? "deleted" : "changed";
}

}  // namespace

Applier::Applier(ClusterContext cluster, Observed observed, std::string gang, std::string note)
    : cluster_(std::move(cluster)),
      observed_(std::move(observed)),
      gang_(std::move(gang)),
      note_(std::move(note)) {}

void Applier::reach(const Wanted& wanted) {
  constexpr int mostWaves = 30;  // Twice what the longest undisturbed run takes.
  for (int wave = 0;; ++wave) {
    const std::vector<Action> actions = compare(wanted, observed_);
    if (actions.empty()) break;
    if (wave == mostWaves) {
      throw Error(
          {fmt::format(
              "something keeps undoing gangline's change to {}; look for a webhook or a controller that does",
              actions.front().id.display())},
          Error::Cause::cluster);
    }
    carryOut(actions);
  }
  if (const auto warning =
          missingRights_.warning("deleted objects stay until the scheduler removes its finalizers")) {
    cluster_.reporter.warn(*warning);
  }
}

void Applier::carryOut(const std::vector<Action>& actions) {
  struct Slot {
    std::exception_ptr failure;
    bool isDone = false;
    std::optional<Json> result;
  };
  std::vector<Slot> slots(actions.size());
  std::atomic<int> done = 0;
  const auto tell = [&](int count) {
    cluster_.reporter.progress(
        {gang_, "objects " + activityOf(actions.front().verb), count, static_cast<int>(actions.size())});
  };
  std::exception_ptr failure;
  try {
    tell(0);
    forEachOnThreads(actions.size(), parallelRequests, [&](std::size_t i) {
      throwIfStopped(cluster_.client.stop());
      try {
        slots[i].result = cluster_.isDry() ? pretend(actions[i]) : perform(actions[i]);
      } catch (...) {
        slots[i].failure = std::current_exception();
        throw;
      }
      slots[i].isDone = true;
      tell(++done);
    });
  } catch (...) {
    failure = std::current_exception();
  }
  for (std::size_t i = 0; i < actions.size(); ++i) {
    if (slots[i].isDone) {
      account(actions[i], std::move(slots[i].result));
    } else if (slots[i].failure && actions[i].verb == Verb::create) {
      noteDoubt(*actions[i].part, slots[i].failure);
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Applier::noteDoubt(const DesiredObject& part, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const ApiError& error) {
    hasUnanswered_ = hasUnanswered_ || error.httpStatus() == 0;
    if (error.reason() == ApiError::Reason::noAnswer || error.reason() == ApiError::Reason::exists) {
      inDoubt_.push_back(part);
    }
  } catch (...) {
    inDoubt_.push_back(part);
  }
}

std::optional<Json> Applier::perform(const Action& action) {
  const Client& client = cluster_.client;
  if (action.verb == Verb::create) {
    Json object = objectFor(action);
    markAttempt(object, cluster_.attempt);
    return client.create(object, [&](const Json& found) { return isOfSameRun(found, object); });
  }
  const Json& object = observed_.objects.at(action.id).object;
  if (action.verb == Verb::remove) return client.remove(object, {.onlyIfUnchanged = sparesChanged_});
  if (action.verb == Verb::await) {
    if (awaitGone(client, object, deadlineIn(patienceWithDeletions))) return std::nullopt;
    throw Error(
        {fmt::format("{} of an earlier run is still being deleted after {}; try again once it is gone",
                     action.id.display(), formatDuration(patienceWithDeletions))},
        Error::Cause::cluster);
  }
  std::optional<Json> result;
  const auto update = [&] {
    result = client.update(object, [&](const Json& latest) { return patchFor(action, latest, observed_); });
  };
  if (action.verb != Verb::unblock) {
    update();
  } else if (!missingRights_.attempt(update)) {
    result = pretend(action);
  }
  // `delete` or `gc` has taken the record, and is taking the rest.
  if (action.verb == Verb::seal && !result) {
    throw Error({"was deleted while it was being launched; submit it again"}, Error::Cause::cluster);
  }
  return result;
}

std::optional<Json> Applier::pretend(const Action& action) const {
  if (action.verb == Verb::remove && cluster_.dryRun == DryRun::server) {
    static_cast<void>(cluster_.client.remove(observed_.objects.at(action.id).object, {.isDryRun = true}));
  }
  if (action.verb == Verb::remove || action.verb == Verb::await) return std::nullopt;
  if (action.verb == Verb::create) {
    // The server would object to the namesake that has only been deleted in pretence.
    if (!vacated_.contains(action.id)) return cluster_.client.tryCreate(objectFor(action));
    Json object = objectFor(action);
    assign(object, {"metadata", "uid"}, "dry-run");
    return object;
  }
  Json object = observed_.objects.at(action.id).object;
  object.merge_patch(patchFor(action, object, observed_));
  return object;
}

void Applier::account(const Action& action, std::optional<Json> result) {
  hasChanged_ = hasChanged_ || action.verb != Verb::await;
  if (action.verb == Verb::remove) {
    cluster_.reporter.change({Change::Verb::deleted, observed_.objects.at(action.id).object, gang_, note_});
  } else if (action.verb == Verb::unblock && !vacated_.contains(action.id)) {
    cluster_.reporter.change(
        {Change::Verb::configured, observed_.objects.at(action.id).object, gang_, "finalizer removed"});
  }
  if (action.verb == Verb::remove || action.verb == Verb::await) vacated_.insert(action.id);
  if (!result) {
    observed_.objects.erase(action.id);
  } else if (action.verb == Verb::create) {
    cluster_.reporter.change({Change::Verb::created, *result, gang_});
    observed_.objects.insert_or_assign(
        action.id, Sighting{.stage = action.part->stage, .object = std::move(*result), .isWritten = true});
  } else {
    Sighting& seen = observed_.objects.at(action.id);
    if ((action.verb == Verb::adopt || action.verb == Verb::amend) && !seen.isWritten) {
      cluster_.reporter.change({Change::Verb::configured, *result, gang_});
    }
    seen.isWritten = seen.isWritten || action.verb == Verb::amend;
    seen.object = std::move(*result);
  }
}

void dropNeedlessNamespaces(Wanted& wanted, const Client& client) {
  for (auto& part : wanted) {
    if (client.resourceOf(part.object).namespaced) continue;
    erase(part.object, FieldPath{"metadata", "namespace"});
    part.id.namespaceName.clear();
  }
}

bool awaitGone(const Client& client, const Json& object, Deadline deadline) {
  for (Duration delay = 50ms;; delay = std::min<Duration>(delay * 2, 1s)) {
    const auto latest = client.getLike(object);
    if (!latest || uidOf(*latest) != uidOf(object)) return true;
    if (timeUntil(deadline) == 0s) return false;
    pause(std::min(delay, timeUntil(deadline)), client.stop());
  }
}

}  // namespace gangline
