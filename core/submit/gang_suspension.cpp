#include "submit/gang_suspension.hpp"

#include <fmt/core.h>

#include "kube/backoff.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/reconcile.hpp"
#include "reconcile/stored_gang.hpp"
#include "submit/gang_lookup.hpp"
#include "submit/suspension.hpp"
#include "submit/wait.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void refuseToSuspend(const ObjectId& workload, const std::string& why) {
  throw ClusterError(
      fmt::format("{0} cannot be suspended or resumed: {1}; `gangline delete {0} -n {2}` stops it for good",
                  workload.display(), why, workload.namespaceName));
}

const Json& storedWorkloadOf(const ObservedGang& gang) {
  const ObjectId& id = gang.key.workload;
  if (id.kind == "Pod" || id.kind == "Application") {
    refuseToSuspend(id, "a pod that is stopped cannot start again");
  }
  const auto found = gang.objects.find(id);
  if (found == gang.objects.end() || isTerminating(found->second)) {
    throw ClusterError(id.display() + " has been deleted");
  }
  return found->second;
}

std::string pluginOf(const ObservedGang& gang) {
  const Json& workload = storedWorkloadOf(gang);
  if (const auto record = legibleRecordOf(workload)) return record->scheduler;
  const std::string_view serving = servingPluginOf(workload);
  return serving.empty() ? schedulerOf(gang) : std::string(serving);
}

/// The longest that the workload's pods may take to stop.
Duration gracePeriodOf(const Gang& gang) {
  int longest = 30;
  for (const Role& role : gang.roles) {
    longest =
        std::max(longest, intAt(role.pods.front(), {"spec", "terminationGracePeriodSeconds"}).value_or(0));
  }
  return std::chrono::seconds(longest);
}

class GangSwitch {
 public:
  GangSwitch(ObservedGang& gang, const ClusterContext& cluster)
      : gang_(gang),
        cluster_(cluster),
        id_(gang.key.workload),
        plugin_(pluginOf(gang)),
        original_(storedWorkloadOf(gang)),
        suspension_(original_, plugin_, cluster.config),
        applier_(cluster, {}) {}

  void check(bool isToSuspend) const {
    // A gang that was created suspended can start once, whatever the scheduler.
    if (!suspension_.hasField() || (isToSuspend && !suspension_.whyNot().empty())) {
      refuseToSuspend(id_, suspension_.whyNot());
    }
    if (cluster_.kinds().hasEnded(original_)) {
      throw ClusterError(id_.display() + " has ended, so there is nothing to suspend or resume");
    }
  }

  void suspend(bool isByManifest) {
    const std::vector<Json> admissions = awaitAdmissions();
    const SuspensionNote note{.isByManifest = isByManifest, .since = cluster_.client.now()};
    allOrNothing("suspended", [&] {
      editWorkload([&](Json stored) { return suspension_.suspended(std::move(stored), note); });
      // The API server drops a field that an older CRD lacks.
      if (!suspension_.isSuspended(gang_.objects.at(id_))) {
        refuseToSuspend(id_, "the cluster's version of its kind has no such field");
      }
      setActive(admissions, false);
      reconcileGroups(gang_.objects.at(id_), applier_);
    });
    if (!listAt(original_, {"status", "active"}).empty()) {
      warn("starts no further run, but the runs that have started go on");
    }
  }

  void resume() {
    const std::vector<Json> admissions = listAdmissions();
    if (suspension_.isSuspended(original_)) awaitSchedulersMemory();
    allOrNothing("resumed", [&] {
      reconcileGroups(suspension_.resumed(original_), applier_);
      setActive(admissions, true);
      editWorkload([&](Json stored) { return suspension_.resumed(std::move(stored)); });
    });
  }

 private:
  void warn(std::string message) const {
    cluster_.reporter.warn({.message = std::move(message), .object = id_.display()});
  }

  void allOrNothing(std::string note, const std::function<void()>& steps) {
    applier_.setNote(std::move(note));
    try {
      steps();
    } catch (...) {
      if (!cluster_.isDry()) rollBack();
      throw;
    }
    if (!applier_.outcome().hasChanged) {
      cluster_.reporter.change({Change::Verb::unchanged, original_, id_.display()});
    }
  }

  void rollBack() try {
    applier_.revertUpdates();
    Applier applier(cluster_.unstoppable(), {.note = "rolled back"});
    reconcileGroups(original_, applier);
  } catch (const Error& error) {
    warn(fmt::format("part of the change may be left, which repeating the command finishes: {}",
                     error.what()));
  }

  void editWorkload(const std::function<Json(Json)>& edit) {
    updateStored(gang_.objects.at(id_), edit, gang_, applier_);
  }

  void reconcileGroups(const Json& workload, Applier& applier) {
    // The pods that are left are about to go, so they say nothing about the gang's size.
    if (const auto stored = StoredGang::of(workload, {gang_.key}, cluster_.config)) {
      reconcile(stored->spec(gang_), gang_, applier);
    }
  }

  /// The objects by which the scheduler admits the workload.
  [[nodiscard]] std::vector<Json> listAdmissions() const {
    std::vector<Json> owned;
    if (const auto& admission = suspension_.rules().admission) {
      const ListOptions labelled{admission->apiGroup, admission->kind, id_.namespaceName,
                                 fmt::format("{}={}", admission->uidLabel, uidOf(original_))};
      cluster_.client.list(labelled, [&](Json object) {
        if (isOwnedBy(object, uidOf(original_)) && !isTerminating(object)) owned.push_back(std::move(object));
      });
    }
    return owned;
  }

  /// The scheduler makes its object a moment after the workload is created.
  [[nodiscard]] std::vector<Json> awaitAdmissions() const {
    const auto& admission = suspension_.rules().admission;
    if (!admission) return {};
    const bool isIdle = labelOf(original_, admission->queueLabel) == admission->idleQueue;
    std::vector<Json> admissions;
    const auto hasAny = [&] {
      admissions = listAdmissions();
      return isIdle || !admissions.empty();
    };
    if (retry({100ms, 1s}, cluster_.client.stop(), hasAny, deadlineIn(5s))) return admissions;
    throw ClusterError(
        fmt::format("{0} cannot be suspended: {1} has made no {2} for it; check that {1} is running, "
                    "and manages this kind and this namespace",
                    id_.display(), plugin_, admission->kind));
  }

  void setActive(const std::vector<Json>& admissions, bool isActive) {
    const auto& rules = suspension_.rules().admission;
    if (!rules) return;
    const auto edit = [&, &rule = *rules](Json stored) {
      const Json* active = find(stored, rule.activeField);
      if ((active == nullptr || *active == true) == isActive) return stored;
      assign(stored, rule.activeField, isActive);
      // The scheduler may not have followed a change of queue while its object was switched off.
      if (isActive) assign(stored, rule.queueField, labelOf(suspension_.resumed(original_), rule.queueLabel));
      return stored;
    };
    for (const Json& admission : admissions) {
      ObservedGang alone{gang_.key};
      alone.add(admission);
      updateStored(admission, edit, alone, applier_);
    }
  }

  /// Waits until the scheduler has forgotten the pods that were stopped.
  void awaitSchedulersMemory() const {
    const Duration memory = std::chrono::seconds(suspension_.rules().memorySeconds);
    const auto note = readSuspensionNote(original_);
    if (memory == 0s || cluster_.isDry() || (note && !note->since)) return;

    const Duration grace = gracePeriodOf(cluster_.kinds().readStored(original_).gang);
    const auto isUnfinished = [&](const Json& pod) { return gang_.key.includes(pod) && !podHasEnded(pod); };
    const bool hasPods = countPodsLeft(gang_.key, isUnfinished, cluster_, deadlineIn(0s)) > 0;
    // Nothing tells when the last pod went, except that it went within its grace period.
    const Duration left =
        !hasPods && note && note->since
            ? std::min(memory, timeLeft(*note->since, grace + memory, cluster_.client.now()))
            : memory;
    if (left == 0s) return;
    warn(fmt::format("waits {}{}, since {} would not yet take its new pods for a gang",
                     hasPods ? "until its pods are gone, and then " : "", formatDuration(left), plugin_));
    if (hasPods && countPodsLeft(gang_.key, isUnfinished, cluster_, deadlineIn(grace + 1min)) > 0) {
      throw ClusterError(id_.display() + " still has pods; look at their nodes and finalizers");
    }
    pause(left, cluster_.client.stop());
  }

  ObservedGang& gang_;
  const ClusterContext& cluster_;
  ObjectId id_;
  std::string plugin_;
  Json original_;
  Suspension suspension_;
  Applier applier_;
};

std::vector<ObservedGang> findSuspendable(const std::vector<ObjectId>& names, bool isToSuspend,
                                          const ClusterContext& cluster) {
  FoundGangs found = findGangs(names, cluster);
  found.checkNoneIsMissing();
  for (ObservedGang& gang : found.gangs) GangSwitch(gang, cluster).check(isToSuspend);
  return std::move(found.gangs);
}

}  // namespace

void suspendGang(ObservedGang& gang, const ClusterContext& cluster, bool isByManifest) {
  GangSwitch(gang, cluster).suspend(isByManifest);
}

void resumeGang(ObservedGang& gang, const ClusterContext& cluster) { GangSwitch(gang, cluster).resume(); }

void suspendGangs(const std::vector<ObjectId>& names, const ClusterContext& cluster) {
  for (ObservedGang& gang : findSuspendable(names, true, cluster)) suspendGang(gang, cluster);
}

void resumeGangs(const std::vector<ObjectId>& names, const ClusterContext& cluster) {
  for (ObservedGang& gang : findSuspendable(names, false, cluster)) resumeGang(gang, cluster);
}

}  // namespace gangline
