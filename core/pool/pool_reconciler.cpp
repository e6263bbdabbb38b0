#include "pool/pool_reconciler.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kinds/application_steps.hpp"

namespace gangline {
namespace {

// These two are multiples of PoolOptions::backoff.
constexpr int longestPause = 64;
constexpr int healthyLife = 2 * longestPause;  ///< A pod that lived this long was not in a crash loop.

constexpr std::size_t failedPodsKept = 10;  ///< The newest failed pods are kept for their logs.

}  // namespace

PoolReconciler::PoolReconciler(const ScaleBounds& bounds, const PoolOptions& options, Duration requestTimeout)
    : options_(options),
      requestTimeout_(requestTimeout),
      record_(bounds, firstGroupOf(bounds)),
      slowStart_(options.backoff) {}

bool PoolReconciler::setBusy(const std::string& worker, bool isBusy) {
  TrackedPod* pod = expectations_.find(worker);
  if (pod == nullptr) return false;
  const bool stays =
      !isClosed_ && pod->isAlive() && !pod->isLeaving() && !isInOldGroup(*pod, record_.status.group);
  if (isBusy && !stays) return false;
  pod->isBusy = isBusy;
  return true;
}

bool PoolReconciler::release(const std::string& worker) {
  TrackedPod* pod = expectations_.find(worker);
  if (isClosed_ || pod == nullptr || pod->state > Worker::State::succeeded || pod->isLeaving()) return false;
  pod->isReleased = true;
  Indices& finished = record_.status.finished;
  if (!pod->isAlive()) {
    finished[pod->role].erase(pod->index);
    if (finished[pod->role].empty()) finished.erase(pod->role);
  }
  const ScaleBounds& bounds = record_.bounds();
  const int count = record_.wantedCounts().at(pod->role);
  if (count > bounds.least(bounds.role(pod->role)) && !isFixedMember(*pod, record_.status.group)) {
    record_.queueCounts({{pod->role, count - 1}});
  }
  record_.applyQueuedCounts();  // Otherwise the current round would replace the worker.
  return true;
}

void PoolReconciler::start(const PoolRecord& stored, bool isLaunch) {
  record_.takeOver(stored);
  isGroupIntact_ = isLaunch && !stored.status;
  if (isGroupIntact_) usedHostNames_.emplace();
}

void PoolReconciler::onAllDeleted(Deadline now) {
  expectations_.onAllDeleted(now);
  handleTransitions(now);
}

void PoolReconciler::onPodEvent(const PodState& pod, bool isGone, Deadline now) {
  if (record_.spec()->counts.contains(pod.role)) expectations_.onEvent(pod, isGone, now);
  handleTransitions(now);
}

void PoolReconciler::onPodList(std::vector<PodState> pods, Deadline now) {
  const bool isFirst = !expectations_.hasSynced();
  if (isFirst) lastFailure_ = now;
  std::erase_if(pods, [&](const PodState& pod) { return !record_.spec()->counts.contains(pod.role); });
  expectations_.onList(pods, now);
  handleTransitions(now, isFirst);
}

void PoolReconciler::handleTransitions(Deadline now, bool isFirstList) {
  PoolStatus& status = record_.status;
  int oldFailures = 0;
  for (const TrackedPod& pod : expectations_.takeTransitions()) {
    if (pod.state == Worker::State::succeeded && !pod.isReleased) status.finished[pod.role].insert(pod.index);
    if (!isFirstList || pod.state <= Worker::State::succeeded) workerEvents_.push_back(pod.asWorker());
    if (!isFirstList && !pod.isAlive()) onPodEnded(pod, now);
    if (isFirstList && pod.state == Worker::State::failed) ++oldFailures;
  }
  // The record has counted the old failures, except those that happened while no process was running.
  if (options_.forgiveAfter == Duration()) status.failures = std::max(status.failures, oldFailures);
}

void PoolReconciler::onPodEnded(const TrackedPod& pod, Deadline now) {
  if (pod.generation == record_.status.group.generation) isGroupIntact_ = false;
  if (pod.state == Worker::State::failed) {
    ++record_.status.failures;
    lastFailure_ = now;
  }
  const std::pair index(pod.role, pod.index);
  const bool isLoss = pod.state == Worker::State::failed || pod.state == Worker::State::lost;
  if (!isLoss || now - pod.knownSince > options_.backoff * healthyLife) lossesByIndex_.erase(index);
  if (!isLoss) return;
  // The first pod that is lost at an index is replaced at once.
  if (const auto [losses, isFirst] = lossesByIndex_.try_emplace(index); !isFirst) {
    losses->second.fail(now, {options_.backoff, options_.backoff * longestPause});
  }
}

Decision PoolReconciler::updateStatus(Deadline now) {
  PoolStatus& status = record_.status;
  int total = 0;
  for (const auto& [role, count] : record_.spec()->counts) total += count;
  status.peak = std::max(status.peak, total);
  const std::vector<Need> needs = needsOf(record_.bounds(), record_.spec()->counts, status.finished);
  if (status.result == PoolStatus::Result::none) {
    if (options_.forgiveAfter > Duration() && now - lastFailure_ >= options_.forgiveAfter) {
      status.failures = 0;
    }
    const int failureBudget = options_.maxFailures.value_or(std::max(2 * status.peak, 6));
    const bool isDone =
        !status.finished.empty() && std::ranges::count(needs, 0, &Need::working) == std::ssize(needs);
    if (status.failures > failureBudget) status.result = PoolStatus::Result::failed;
    if (isDone && options_.endsWithWork) status.result = PoolStatus::Result::succeeded;
  }
  if (status.result != PoolStatus::Result::none) return {};
  Decision decision = decide(needs, record_.bounds().resizing, status, expectations_, isGroupIntact_);
  setGroup(decision.group);
  return decision;
}

void PoolReconciler::setGroup(GroupShape group) {
  if (group.generation != record_.status.group.generation) isGroupIntact_ = true;
  if (group != record_.status.group) record_.setGroup(std::move(group));
}

Batch PoolReconciler::nextBatch(Deadline now) {
  if (!expectations_.hasSynced() || isSuperseded()) return {};
  expectations_.forgetGone();
  if (!isInRound_) record_.applyQueuedCounts();
  fillBatch(now);
  const std::vector<PoolAction>& actions = slowStart_.batch.actions;
  if (actions.empty() && record_.applyQueuedCounts()) fillBatch(now);
  isInRound_ = !actions.empty() && !std::holds_alternative<action::CreatePod>(actions.front()) &&
               !std::holds_alternative<action::DeletePod>(actions.front());
  return std::move(slowStart_.batch);
}

void PoolReconciler::fillBatch(Deadline now) {
  slowStart_.startBatch(now);
  if (std::exchange(isGroupStale_, false)) nextGroupSync_ = now;

  // 1. Bring the record up to date. Nothing else happens until the record has what was decided.
  if (isRecordStale_) {
    isRecordStale_ = !slowStart_.offer(action::GetRecord{});
    return;
  }
  const PoolStatus& status = record_.status;
  const GroupShape groupBefore = status.group;
  const Decision decision = updateStatus(now);
  if (auto changes = record_.unsavedChanges()) {
    slowStart_.offer(action::UpdateRecord{std::move(*changes)});
    return;
  }
  if (status.group != groupBefore) {
    fillBatch(now);  // The group is back at the stored one, and the decision has no pods for it.
    return;
  }

  // 2. Get the pods that are in doubt.
  for (auto& [name, due] : expectations_.podsToGet()) slowStart_.offer(action::GetPod{std::move(name)}, due);
  if (hasEnded()) return;

  // 3. Take the first step that has an action due. A step in backoff holds up only its dependents.
  Batch& batch = slowStart_.batch;
  const bool isSynced = syncedSpec_ == record_.spec();
  if (batch.actions.empty() && !isSynced) slowStart_.offer(action::SyncGroup{record_.spec()});
  if (batch.actions.empty() && isSynced) offerDeletes(decision.toDelete);
  if (batch.actions.empty() && (isSynced || hasPods(status.group.generation))) {
    offerCreates(decision.toCreate, now);
  }
  if (batch.actions.empty() && decision.raised != status.group) {
    setGroup(decision.raised);
    fillBatch(now);
    return;
  }
  if (batch.actions.empty()) slowStart_.offer(action::SyncGroup{record_.spec(), hasPods()}, nextGroupSync_);
  if (batch.actions.empty()) offerDeletes(oldFailedPods());
  if (status.failures > 0 && options_.forgiveAfter > Duration()) {
    batch.dueAt = std::min(batch.dueAt, lastFailure_ + options_.forgiveAfter);
  }
}

void PoolReconciler::offerDeletes(const std::vector<std::string>& names) {
  // If a pod may be gone already, there may be no surplus.
  const auto mayBeGone = [](const TrackedPod& pod) { return pod.getAt && !pod.isRequested(); };
  if (names.empty() || std::ranges::any_of(expectations_.pods(), mayBeGone)) return;
  for (const auto& name : names) {
    TrackedPod& pod = *expectations_.find(name);
    if (record_.queuedChange(pod.role) > 0) continue;  // The next round would undo the delete.
    const bool endsItsGroup = pod.isAlive() && isInOldGroup(pod, record_.status.group);
    if (slowStart_.offer(action::DeletePod{pod, endsItsGroup, pod.isBeingRemoved})) pod.isBeingRemoved = true;
  }
}

void PoolReconciler::offerCreates(const std::vector<MissingPod>& pods, Deadline now) {
  for (const auto& [pod, notBefore] : pods) {
    if (record_.queuedChange(pod.role) < 0) continue;  // The next round would undo the create.
    const auto losses = lossesByIndex_.find({pod.role, pod.index});
    const Deadline due =
        losses == lossesByIndex_.end() ? notBefore : std::max(notBefore, losses->second.due());
    if (!slowStart_.offer(action::CreatePod{pod, record_.spec()}, due)) continue;
    // After the first pods, a sync adds the objects that follow them, and a group that `gc` has deleted.
    if (!hasPods()) nextGroupSync_ = now;
    // Only a pod that is in the batch uses up a name.
    PodState& created = std::get<action::CreatePod>(slowStart_.batch.actions.back()).pod;
    created.name = newNameFor(pod);
    expectations_.expect(created, now);
  }
}

std::vector<std::string> PoolReconciler::oldFailedPods() const {
  std::vector<const TrackedPod*> failed;
  for (const TrackedPod& pod : expectations_.pods()) {
    if (pod.state > Worker::State::succeeded && !pod.isDeleted) failed.push_back(&pod);
  }
  std::ranges::stable_sort(failed, std::greater(), &TrackedPod::endedAt);
  std::vector<std::string> names;
  for (std::size_t i = failedPodsKept; i < failed.size(); ++i) names.push_back(failed[i]->name);
  return names;
}

bool PoolReconciler::hasPods(std::optional<int> generation) const {
  return std::ranges::any_of(expectations_.pods(), [&](const TrackedPod& pod) {
    return pod.isAlive() && !pod.isRequested() && (!generation || pod.generation == generation);
  });
}

std::string PoolReconciler::newNameFor(const PodState& pod) {
  std::string host = hostNameOf(record_.bounds().application, pod.role, pod.index);
  if (usedHostNames_ && usedHostNames_->insert(host).second) return host;
  return fmt::format("{}-a{}-{}", host, record_.status.attempt, ++serial_);
}

void PoolReconciler::onResult(const PoolAction& action, const ActionResult& result, Deadline now) {
  slowStart_.onResult(action, result.hasSucceeded(), now);
  std::visit([&](const auto& one) { handle(one, result, now); }, action);
  handleTransitions(now);
}

void PoolReconciler::handle(const action::GetRecord& /*get*/, const ActionResult& result, Deadline /*now*/) {
  result.hasSucceeded() ? record_.onRead(result.record) : invalidateRecord();
}

void PoolReconciler::handle(const action::UpdateRecord& update, const ActionResult& result,
                            Deadline /*now*/) {
  result.hasSucceeded() ? record_.onSaved(update.changes, result.record) : record_.onSaveFailed();
}

void PoolReconciler::handle(const action::SyncGroup& sync, const ActionResult& result, Deadline now) {
  if (result.hasSucceeded()) {
    syncedSpec_ = sync.spec;
    if (sync.isAfterPods || !hasPods()) nextGroupSync_ = now + options_.listEvery;
  } else if (syncedSpec_ != sync.spec) {
    syncedSpec_.reset();
  }
}

void PoolReconciler::handle(const action::GetPod& get, const ActionResult& result, Deadline now) {
  if (!result.hasSucceeded()) return;
  // A pod whose create was in doubt may have been created and deleted since.
  const TrackedPod* pod = expectations_.find(get.name);
  if (pod != nullptr && !result.pod && pod->isRequested() &&
      pod->generation == record_.status.group.generation) {
    isGroupIntact_ = false;
  }
  expectations_.onResponse(get.name, result.pod, now);
}

void PoolReconciler::handle(const action::DeletePod& deletion, const ActionResult& result, Deadline now) {
  if (result.hasSucceeded()) {
    expectations_.onResponse(deletion.pod.name, result.pod, now);
  } else if (TrackedPod* pod = expectations_.find(deletion.pod.name)) {
    // A delete that may still take effect cannot be taken back, so it is repeated.
    pod->isBeingRemoved = deletion.isRepeat || result.status == ActionResult::Status::inDoubt;
    pod->getAt = now;
  }
}

void PoolReconciler::handle(const action::CreatePod& create, const ActionResult& result, Deadline now) {
  if (result.hasSucceeded()) {
    expectations_.onResponse(create.pod.name, result.pod, now);
  } else {
    const bool isInDoubt = result.status == ActionResult::Status::inDoubt;
    expectations_.onCreateFailed(create.pod.name,
                                 isInDoubt ? std::optional(now + requestTimeout_) : std::nullopt);
  }
}

std::vector<Worker> PoolReconciler::workers() const {
  std::vector<Worker> workers;
  for (const TrackedPod& pod : expectations_.pods()) {
    if (pod.isRequested() || pod.isReleased || pod.state > Worker::State::succeeded) continue;
    workers.push_back(pod.asWorker());
  }
  return workers;
}

std::vector<RoleStatus> PoolReconciler::status() const {
  std::vector<RoleStatus> roles;
  const ScaleBounds& bounds = record_.bounds();
  const Counts counts = record_.wantedCounts();
  for (const Need& need : needsOf(bounds, counts, record_.status.finished)) {
    RoleStatus role{.role = need.role,
                    .wanted = counts.at(need.role),
                    .succeeded = static_cast<int>(ofRole(record_.status.finished, need.role).size()),
                    .least = bounds.least(bounds.role(need.role)),
                    .most = bounds.most(bounds.role(need.role))};
    for (const TrackedPod& pod : expectations_.pods()) {
      if (pod.role != need.role || !pod.isAlive() || pod.isRequested()) continue;
      ++(pod.state == Worker::State::running ? role.running : role.pending);
    }
    role.standby = std::clamp(role.pending + role.running - need.working, 0, need.pods - need.working);
    roles.push_back(std::move(role));
  }
  return roles;
}

bool PoolReconciler::hasEnded() const {
  return record_.status.result != PoolStatus::Result::none && record_.isStatusSaved();
}

bool PoolReconciler::hasPendingCreates() const {
  return std::ranges::any_of(expectations_.pods(), &TrackedPod::isRequested);
}

}  // namespace gangline
