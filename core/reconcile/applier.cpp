#include "reconcile/applier.hpp"

#include <atomic>
#include <exception>

#include <fmt/core.h>

#include "kube/backoff.hpp"
#include "reconcile/evidence.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/merge.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using Verb = Action::Verb;

std::string activityOf(Verb verb) {
  if (verb == Verb::create) return "objects created";
  if (verb == Verb::await) return "objects of an earlier run gone";
  return verb == Verb::remove ? "objects deleted" : "objects changed";
}

std::string noteOfDeletion(const std::string& note, const ObjectId& workload, const DesiredGang& wanted) {
  if (!note.empty() || wanted.reason.empty()) return note;
  return fmt::format("{} in {}: {}", workload.display(), workload.namespaceName, wanted.reason);
}

/// An object in which only gangline's records have changed counts as unchanged.
Change changeOfUpdate(const Json& before, const Json& after, const ObjectId& workload,
                      const std::string& note) {
  std::vector<FieldChange> fields = changedFields(before, after);
  if (fields.empty()) return {Change::Verb::unchanged, after, workload.display()};
  return {Change::Verb::configured, after, workload.display(), note, std::move(fields)};
}

}  // namespace

void Applier::apply(DesiredGang wanted, ObservedGang& observed) {
  wanted_ = std::move(wanted);
  for (auto& warning : wanted_.warnings) cluster_.reporter.warn({std::move(warning)});
  readSchedulersObjects(observed);
  constexpr int mostRounds = 30;  // This is twice what the longest undisturbed run takes.
  for (int round = 0;; ++round) {
    const std::vector<Action> actions = diff(wanted_, observed);
    if (actions.empty()) break;
    if (round == mostRounds) {
      throw ClusterError(fmt::format(
          "something keeps undoing gangline's change to {}; look for a webhook or a controller that does",
          actions.front().id.display()));
    }
    sendAll(actions, observed);
  }
  if (const auto warning =
          missingRights_.warning("deleted objects stay until the scheduler removes its finalizers")) {
    cluster_.reporter.warn(*warning);
  }
}

void Applier::readSchedulersObjects(ObservedGang& observed) {
  ObserveOptions unread{.kinds = {}};
  for (const auto& [id, deletion] : wanted_.obsolete) {
    if (deletion.uid.empty()) unread.owners.push_back(id);
  }
  MissingRights rights;
  const ApiReader api(cluster_.client, &rights);
  for (auto& [id, object] : observe(api, observed.key, unread).objects) {
    if (!isKeptForObsoletePods(object, wanted_, observed, api)) continue;
    if (wanted_.obsolete.contains(id)) wanted_.obsolete.at(id).uid = uidOf(object);
    observed.add(std::move(object));
  }
  if (const auto warning = rights.warning("the scheduler is left to release the gang by itself")) {
    cluster_.reporter.warn(*warning);
  }
}

void Applier::sendAll(const std::vector<Action>& actions, ObservedGang& observed) {
  std::vector<Reply> replies(actions.size());
  std::atomic<int> done = 0;
  const auto tell = [&](int count) {
    cluster_.reporter.progress({observed.key.workload.display(), activityOf(actions.front().verb), count,
                                static_cast<int>(actions.size())});
  };
  std::exception_ptr failure;
  try {
    tell(0);
    forEachOnThreads(actions.size(), parallelRequests, [&](std::size_t i) {
      throwIfStopped(cluster_.client.stop());
      const Action& action = actions[i];
      const Json object = action.verb == Verb::create ? objectFor(action) : observed.objects.at(action.id);
      replies[i].state = Reply::State::inDoubt;  // It stays so if a stop cuts the request short.
      try {
        replies[i] = {Reply::State::done, cluster_.isDry() ? pretend(action, object) : send(action, object)};
      } catch (const ApiError& error) {
        replies[i].state = stateAfter(error);
        throw;
      }
      tell(++done);
    });
  } catch (...) {
    failure = std::current_exception();
  }
  for (std::size_t i = 0; i < actions.size(); ++i) {
    if (replies[i].state == Reply::State::done) {
      record(actions[i], std::move(replies[i].object), observed);
    } else {
      recordFailure(actions[i], replies[i].state, observed);
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Applier::Reply::State Applier::stateAfter(const ApiError& error) {
  if (error.httpStatus() == 0) return Reply::State::unanswered;
  const bool mayHaveWorked =
      error.reason() == ApiError::Reason::noAnswer || error.reason() == ApiError::Reason::exists;
  return mayHaveWorked ? Reply::State::inDoubt : Reply::State::noEffect;
}

void Applier::recordFailure(const Action& action, Reply::State state, const ObservedGang& observed) {
  // An update whose answer was lost is sent again, so even a refused one may have taken effect.
  if (action.verb == Verb::update) noteUndo(action, observed);
  if (action.verb != Verb::create || state == Reply::State::noEffect) return;
  outcome_.inDoubt.push_back(action.planned->stage);
  outcome_.hasUnanswered = outcome_.hasUnanswered || state == Reply::State::unanswered;
}

void Applier::noteUndo(const Action& action, const ObservedGang& observed) {
  const Json& before = observed.objects.at(action.id);
  undos_.push_back({identityOf(before), mergePatchBetween(action.planned->edit(before), before),
                    observed.key.workload.display()});
}

void Applier::revertUpdates() {
  const Client client = cluster_.client.until({});
  for (; !undos_.empty() && !cluster_.isDry(); undos_.pop_back()) {
    const Undo& undo = undos_.back();
    const auto stored = client.getLike(undo.identity);
    if (!stored || uidOf(*stored) != uidOf(undo.identity)) continue;
    const auto reverted = client.update(*stored, [&](const Json& latest) {
      Json earlier = latest;
      earlier.merge_patch(undo.patch);
      return mergePatchBetween(latest, earlier);
    });
    if (!reverted || resourceVersionOf(*reverted) == resourceVersionOf(*stored)) continue;
    cluster_.reporter.change({Change::Verb::configured, *reverted, undo.gang, "rolled back"});
  }
}

std::optional<Json> Applier::send(const Action& action, const Json& object) {
  const Client& client = cluster_.client;
  const auto update = [&](const Json& from) {
    return client.update(from, [&](const Json& latest) { return patchFor(action, latest, wanted_); });
  };
  switch (action.verb) {
    case Verb::create: {
      Json marked = object;
      markAttempt(marked, cluster_.attempt);
      return client.create(marked, [&](const Json& found) { return isOfSameRun(found, object); });
    }
    case Verb::remove:
      return client.removeAsJudged(object, [&](const Json& latest) {
        return !wanted_.obsolete.at(action.id).onlyIfUnchanged && hasSameMarks(latest, object);
      });
    case Verb::await:
      if (awaitGone(client, object, deadlineIn(options_.patience))) return std::nullopt;
      throw ClusterError(action.id.display() +
                         " is still being deleted, and can be created again only once it is gone");
    case Verb::removeFinalizers: {
      std::optional<Json> result;
      return missingRights_.attempt([&] { result = update(object); }) ? result : pretend(action, object);
    }
    case Verb::patchToPlan: {
      // It was listed in the version that the server prefers, and the plugin may write another.
      const Json& planned = action.planned->object;
      const auto same = object.at("apiVersion") == planned.at("apiVersion") ? std::optional(object)
                                                                            : client.getLike(planned);
      return same && uidOf(*same) == uidOf(object) ? update(*same) : std::nullopt;
    }
    case Verb::update:
      if (auto updated = update(object)) return updated;
      throw ClusterError(action.id.display() + " was deleted while it was being changed");
    case Verb::ungate:
      // The patch has the whole list of gates, of which a cached pod has only gangline's.
      return update(action.gated->pod);
    case Verb::markLaunched:
      if (auto marked = update(object)) return marked;
      throw ClusterError("was deleted while it was being launched; submit it again");
    default:
      return update(object);
  }
}

std::optional<Json> Applier::pretend(const Action& action, Json object) const {
  if (action.verb == Verb::remove && cluster_.dryRun == DryRun::server) {
    static_cast<void>(cluster_.client.remove(object, {.isDryRun = true}));
  }
  if (action.verb == Verb::remove || action.verb == Verb::await) return std::nullopt;
  if (action.verb == Verb::update && cluster_.dryRun == DryRun::server) {
    return cluster_.client.tryUpdate(object,
                                     [&](const Json& latest) { return patchFor(action, latest, wanted_); });
  }
  if (action.verb != Verb::create) {
    object.merge_patch(patchFor(action, object, wanted_));
  } else if (vacated_.contains(action.id)) {
    // The server still has the object that the dry run deleted, and would refuse its name.
    assign(object, {"metadata", "uid"}, "dry-run");
  } else {
    return cluster_.client.tryCreate(object);
  }
  return object;
}

void Applier::record(const Action& action, std::optional<Json> result, ObservedGang& observed) {
  const ObjectId& workload = observed.key.workload;
  const auto report = [&](Change::Verb verb, const Json& object, const std::string& note = "") {
    cluster_.reporter.change({verb, object, workload.display(), note});
  };
  bool hasChanged = action.verb != Verb::await;
  if (action.verb == Verb::remove || action.verb == Verb::await) vacated_.insert(action.id);

  bool isWritten = (action.verb == Verb::patchToPlan || action.verb == Verb::update) && result;
  if (action.verb == Verb::remove) {
    report(Change::Verb::deleted, observed.objects.at(action.id),
           noteOfDeletion(options_.note, workload, wanted_));
  } else if (action.verb == Verb::removeFinalizers && !vacated_.contains(action.id)) {
    report(Change::Verb::configured, observed.objects.at(action.id), "finalizer removed");
  } else if (action.verb == Verb::create && result) {
    // Another process may have created the same object a moment earlier.
    isWritten = cluster_.isDry() || isFromAttempt(*result, cluster_.attempt);
    report(isWritten ? Change::Verb::created : Change::Verb::unchanged, *result);
  } else if (action.verb == Verb::ungate) {
    outcome_.ungated.push_back(*action.gated);
  } else if (action.verb == Verb::update && result) {
    noteUndo(action, observed);
    const Change change = changeOfUpdate(observed.objects.at(action.id), *result, workload, options_.note);
    hasChanged = change.verb == Change::Verb::configured;
    cluster_.reporter.change(change);
  } else if ((action.verb == Verb::adopt || action.verb == Verb::patchToPlan ||
              action.verb == Verb::resize) &&
             result && !written_.contains(action.id) &&
             (cluster_.isDry() ||
              resourceVersionOf(*result) != resourceVersionOf(observed.objects.at(action.id)))) {
    cluster_.reporter.change({Change::Verb::configured, *result, workload.display(), "",
                              changedFields(observed.objects.at(action.id), *result)});
  }

  outcome_.hasChanged = outcome_.hasChanged || hasChanged;
  if (isWritten) {
    // If the object now differs from what was sent, a webhook made it so, and another patch would not help.
    DesiredObject& planned =
        wanted_.objects.at(static_cast<std::size_t>(action.planned - wanted_.objects.data()));
    planned.firstPlanned.reset();
    planned.edit = nullptr;
    written_.insert(action.id);
  }
  if (result) {
    observed.objects.insert_or_assign(action.id, std::move(*result));
  } else {
    observed.objects.erase(action.id);
  }
}

bool awaitGone(const Client& client, const Json& object, Deadline deadline) {
  using namespace std::chrono_literals;
  const auto isGone = [&] {
    return uidOf(client.get(ObjectId::of(object)).value_or(Json())) != uidOf(object);
  };
  return retry({50ms, 1s}, client.stop(), isGone, deadline);
}

}  // namespace gangline
