#include "pool/pool_reconciler.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kinds/application_steps.hpp"

namespace gangline {
namespace {

constexpr int longestPause = 64;  // In backoffs.
/// A pod that lived for this many backoffs was no part of a crash loop.
constexpr int healthyLife = 2 * longestPause;

/// For their logs.
constexpr std::size_t failedPodsKept = 10;

bool succeeded(const Answer& answer) { return answer.verdict == Answer::Verdict::done; }

/// What is still wished after `saved` was written.
template <typename Map>
void dropSaved(Map& wishes, const Map& saved) {
  std::erase_if(wishes, [&](const auto& wish) {
    const auto found = saved.find(wish.first);
    return found != saved.end() && found->second == wish.second;
  });
}

template <typename Map>
Map overlaid(Map over, const Map& under) {
  over.insert(under.begin(), under.end());
  return over;
}

/// Its pods would be counted as the new size, and the group sized wrongly.
void refuseRedefinition(const WorkerSizes& sizes, const std::string& name, const WorkerSize& size) {
  if (!sizes.contains(name) || sizes.at(name) == size) return;
  throw Error({fmt::format(
      "there is a size {} already, of another role or other requests; choose another name", name)});
}

}  // namespace

PoolReconciler::PoolReconciler(ScaleBounds bounds, const PoolOptions& options, Duration patience)
    : manifestBounds_(std::move(bounds)), options_(options), patience_(patience) {
  status_.group = firstGroupOf(manifestBounds_);
  recount();
}

Counts PoolReconciler::wanted() const { return overlaid(nextCounts_, spec_->counts); }

void PoolReconciler::want(const Counts& changes) {
  const Counts counts = wanted();
  bounds_.check(changes, counts);
  for (const auto& [role, count] : changes) {
    // Until the record has been read, nothing is known to be so already.
    if (!stored_.status || counts.at(role) != count) nextCounts_[role] = count;
  }
}

int PoolReconciler::comingChange(const std::string& role) const {
  return nextCounts_.contains(role) ? nextCounts_.at(role) - spec_->counts.at(role) : 0;
}

void PoolReconciler::takeNextCounts() {
  if (nextCounts_.empty()) return;
  unsaved_.counts = overlaid(std::exchange(nextCounts_, {}), unsaved_.counts);
  recount();
}

void PoolReconciler::addSize(const std::string& name, const WorkerSize& size) {
  WorkerSizes sizes = spec_->sizes;
  refuseRedefinition(sizes, name, size);
  if (sizes.contains(name)) return;
  sizes[name] = size;
  static_cast<void>(manifestBounds_.with(sizes));
  unsaved_.sizes[name] = size;
  recount();
}

bool PoolReconciler::mark(const std::string& worker, bool isBusy) {
  Member* member = expectations_.find(worker);
  if (member == nullptr) return false;
  const bool stays =
      !isClosed_ && member->isAlive() && !member->isDoomed() && !isAbandoned(*member, status_.group);
  if (isBusy && !stays) return false;
  member->isBusy = isBusy;
  return true;
}

bool PoolReconciler::release(const std::string& worker) {
  Member* member = expectations_.find(worker);
  if (isClosed_ || member == nullptr || member->state > Worker::State::succeeded || member->isDoomed()) {
    return false;
  }
  member->isReleased = true;
  if (const auto done = status_.finished.find(member->role);
      !member->isAlive() && done != status_.finished.end()) {
    done->second.erase(member->index);
    if (done->second.empty()) status_.finished.erase(done);
  }
  const int count = wanted().at(member->role);
  if (count > bounds_.least(bounds_.role(member->role)) && !holdsSeat(*member, status_.group)) {
    want({{member->role, count - 1}});
  }
  takeNextCounts();  // Or it would be replaced.
  return true;
}

void PoolReconciler::dismissAll(Deadline now) {
  expectations_.dropLiving(now);
  absorbEvents(now);
}

void PoolReconciler::begin(const PoolRecord& stored, bool isLaunch) {
  for (const auto& [name, size] : unsaved_.sizes) refuseRedefinition(stored.sizes, name, size);
  if (stored.status) status_ = *stored.status;
  ++status_.attempt;
  isGroupIntact_ = isLaunch && !stored.status;
  if (isGroupIntact_) usedHostNames_.emplace();
  takeRecord(stored);
}

void PoolReconciler::takeRecord(const PoolRecord& stored) {
  const ScaleBounds bounds = manifestBounds_.with(stored.sizes);
  const Counts allowed = bounds.complete(stored.counts);
  for (const auto& [role, count] : stored.counts) {
    const bool isNews = !stored_.counts.contains(role) || stored_.counts.at(role) != count;
    if (!isNews || (allowed.contains(role) && allowed.at(role) == count)) continue;
    try {
      bounds.check({{role, count}}, stored.counts);
    } catch (const Error& refusal) {
      warnings_.push_back(fmt::format("the record asks for too much or too little: {}", refusal.what()));
    }
  }
  isSuperseded_ = isSuperseded_ || (stored.status && stored.status->attempt > status_.attempt);
  stored_ = stored;
  recount();
}

void PoolReconciler::recount() {
  PoolSpec spec{{}, overlaid(unsaved_.sizes, stored_.sizes), status_.group};
  if (!spec_ || spec.sizes != spec_->sizes) bounds_ = manifestBounds_.with(spec.sizes);
  spec.counts = bounds_.complete(overlaid(unsaved_.counts, stored_.counts));
  if (!spec_ || spec != *spec_) {
    spec_ = std::make_shared<const PoolSpec>(std::move(spec));
  }
}

void PoolReconciler::see(const PodState& pod, bool isGone, Deadline now) {
  if (spec_->counts.contains(pod.role)) expectations_.see(pod, isGone, now);
  absorbEvents(now);
}

void PoolReconciler::seeList(const std::vector<PodState>& pods, Deadline now) {
  if (!expectations_.isListed()) lastFailure_ = now;
  std::vector<PodState> ours;
  std::ranges::copy_if(pods, std::back_inserter(ours),
                       [&](const PodState& pod) { return spec_->counts.contains(pod.role); });
  expectations_.seeList(ours, now);
  absorbEvents(now);
}

void PoolReconciler::absorbEvents(Deadline now) {
  int oldFailures = 0;
  for (const auto& [member, isOld] : expectations_.takeEvents()) {
    if (member.state == Worker::State::succeeded && !member.isReleased) {
      status_.finished[member.role].insert(member.index);
    }
    if (!isOld || member.state <= Worker::State::succeeded) news_.push_back(member.asWorker());
    if (!isOld && !member.isAlive()) accountForEnd(member, now);
    // The ledger has counted these, unless they failed with no process there.
    if (isOld && member.state == Worker::State::failed) ++oldFailures;
  }
  if (options_.forgiveAfter == Duration()) status_.failures = std::max(status_.failures, oldFailures);
}

void PoolReconciler::accountForEnd(const Member& member, Deadline now) {
  if (member.generation == status_.group.generation) isGroupIntact_ = false;
  if (member.state == Worker::State::failed) {
    ++status_.failures;
    lastFailure_ = now;
  }
  const std::pair index(member.role, member.index);
  const bool isLoss = member.state == Worker::State::failed || member.state == Worker::State::lost;
  if (!isLoss || now - member.knownSince > options_.backoff * healthyLife) lossesByIndex_.erase(index);
  if (!isLoss) return;
  // The first loss is made up for at once.
  if (const auto [losses, isFirst] = lossesByIndex_.try_emplace(index); !isFirst) {
    losses->second.fail(now, {options_.backoff, options_.backoff * longestPause});
  }
}

Decision PoolReconciler::updateStatus(Deadline now) {
  int total = 0;
  for (const auto& [role, count] : spec_->counts) total += count;
  status_.peak = std::max(status_.peak, total);
  const std::vector<Need> needs = needsOf(bounds_, spec_->counts, status_.finished);
  if (status_.result == PoolStatus::Result::none) {
    if (options_.forgiveAfter > Duration() && now - lastFailure_ >= options_.forgiveAfter) {
      status_.failures = 0;
    }
    const bool isDone =
        !status_.finished.empty() && std::ranges::count(needs, 0, &Need::working) == std::ssize(needs);
    if (status_.failures > failureBudget()) status_.result = PoolStatus::Result::failed;
    if (isDone && options_.endsWithWork) status_.result = PoolStatus::Result::succeeded;
  }
  if (status_.result != PoolStatus::Result::none) return {};
  Decision decision = decide(needs, bounds_.resizing,
                             {expectations_.members(), status_.group, status_.finished, isGroupIntact_});
  adoptGroup(decision.group);
  return decision;
}

void PoolReconciler::adoptGroup(GroupShape group) {
  if (group == status_.group) return;
  isGroupIntact_ = isGroupIntact_ || group.generation != status_.group.generation;
  status_.group = std::move(group);
  recount();
}

Batch PoolReconciler::next(Deadline now) {
  if (!expectations_.isListed() || isSuperseded_) return {};
  expectations_.forgetGone();
  if (!isInRound_) takeNextCounts();
  Batch batch = batchFor(now);
  if (batch.actions.empty() && !nextCounts_.empty()) {
    takeNextCounts();
    batch = batchFor(now);
  }
  isInRound_ = !batch.actions.empty() && !std::holds_alternative<action::Create>(batch.actions.front()) &&
               !std::holds_alternative<action::Remove>(batch.actions.front());
  return batch;
}

Batch PoolReconciler::batchFor(Deadline now) {
  BatchBuilder builder(slowStarts_, now);
  Batch& batch = builder.batch;
  if (isRecordInQuestion_) {
    isRecordInQuestion_ = !builder.offer(action::ReadRecord{});
    return std::move(batch);
  }
  const GroupShape decidedFor = status_.group;
  const Decision decision = updateStatus(now);
  if (stored_.status != status_ || !unsaved_.counts.empty() || !unsaved_.sizes.empty()) {
    builder.offer(action::SaveRecord{{unsaved_.counts, unsaved_.sizes, status_}});
    return std::move(batch);
  }
  if (status_.group != decidedFor) return batchFor(now);  // It is back at what the record has.

  // The first of these to have anything is the wave. One that must wait holds up only those that depend on
  // it.
  addLookUps(builder);
  if (hasEnded()) return std::move(batch);
  const bool isSynced = synced_ == spec_;
  if (builder.isEmpty() && !isSynced) builder.offer(action::SyncGroup{spec_});
  if (builder.isEmpty() && isSynced) addRemovals(builder, decision.removals);
  if (builder.isEmpty() && (isSynced || hasPods(status_.group.generation))) {
    addCreations(builder, decision.vacancies, now);
  }
  if (builder.isEmpty() && decision.raised != status_.group) {
    adoptGroup(decision.raised);
    return batchFor(now);
  }
  if (builder.isEmpty()) builder.offer(action::SyncGroup{spec_, hasPods()}, groupDueAt_);
  if (builder.isEmpty()) addRemovals(builder, failedPodsToClear());
  if (status_.failures > 0 && options_.forgiveAfter > Duration()) {
    batch.dueAt = std::min(batch.dueAt, lastFailure_ + options_.forgiveAfter);
  }
  return std::move(batch);
}

void PoolReconciler::addLookUps(BatchBuilder& batch) const {
  for (auto& [name, due] : expectations_.questions()) batch.offer(action::LookUp{std::move(name)}, due);
}

void PoolReconciler::addRemovals(BatchBuilder& batch, const std::vector<std::string>& names) {
  // While a pod may be gone, the surplus may be too.
  const auto mayBeGone = [](const auto& entry) {
    return entry.second.lookUpAt && entry.second.phase != PodState::Phase::requested;
  };
  if (names.empty() || std::ranges::any_of(expectations_.members(), mayBeGone)) return;
  for (const auto& name : names) {
    Member& member = *expectations_.find(name);
    if (comingChange(member.role) > 0) continue;
    const bool endsItsGroup = member.isAlive() && isAbandoned(member, status_.group);
    if (batch.offer(action::Remove{member, endsItsGroup, member.isBeingRemoved}))
      member.isBeingRemoved = true;
  }
}

void PoolReconciler::addCreations(BatchBuilder& batch, const std::vector<Vacancy>& vacancies, Deadline now) {
  for (const auto& [pod, notBefore] : vacancies) {
    if (comingChange(pod.role) < 0) continue;
    const auto losses = lossesByIndex_.find({pod.role, pod.index});
    const Deadline due =
        losses == lossesByIndex_.end() ? notBefore : std::max(notBefore, losses->second.due());
    action::Create create{pod, spec_};
    if (!batch.admits(create, due)) continue;
    if (!hasPods()) groupDueAt_ = now;  // For what comes after the pods, and a group that `gc` took.
    create.pod.name = nameFor(pod);
    expectations_.expect(create.pod, now);
    batch.add(std::move(create));
  }
}

std::vector<std::string> PoolReconciler::failedPodsToClear() const {
  std::vector<std::string> names;
  std::vector<const Member*> failed;
  for (const auto& [name, member] : expectations_.members()) {
    if (member.state > Worker::State::succeeded && !member.isDeleted) failed.push_back(&member);
  }
  std::ranges::stable_sort(failed, std::greater(), &Member::endedAt);
  for (std::size_t i = failedPodsKept; i < failed.size(); ++i) names.push_back(failed[i]->name);
  return names;
}

bool PoolReconciler::hasPods(std::optional<int> generation) const {
  return std::ranges::any_of(expectations_.members(), [&](const auto& entry) {
    const Member& member = entry.second;
    return member.isAlive() && member.phase != PodState::Phase::requested &&
           (!generation || member.generation == generation);
  });
}

std::string PoolReconciler::nameFor(const PodState& pod) {
  std::string host = hostNameOf(bounds_.application, pod.role, pod.index);
  if (usedHostNames_ && usedHostNames_->insert(host).second) return host;
  return fmt::format("{}-a{}-{}", host, status_.attempt, ++serial_);
}

void PoolReconciler::hear(const PoolAction& action, const Answer& answer, Deadline now) {
  slowStarts_[batchKeyOf(action)].hear(succeeded(answer), options_.backoff, now);
  std::visit([&](const auto& one) { hear(one, answer, now); }, action);
  absorbEvents(now);
}

void PoolReconciler::hear(const action::ReadRecord& /*read*/, const Answer& answer, Deadline /*now*/) {
  succeeded(answer) ? takeRecord(answer.stored) : questionRecord();
}

void PoolReconciler::hear(const action::SaveRecord& save, const Answer& answer, Deadline /*now*/) {
  if (!succeeded(answer)) {
    stored_.status.reset();  // Nobody knows what it has now.
    return;
  }
  dropSaved(unsaved_.counts, save.changes.counts);
  dropSaved(unsaved_.sizes, save.changes.sizes);
  takeRecord(answer.stored);
}

void PoolReconciler::hear(const action::SyncGroup& sync, const Answer& answer, Deadline now) {
  if (succeeded(answer)) {
    synced_ = sync.spec;
    if (sync.isAfterPods || !hasPods()) groupDueAt_ = now + options_.listEvery;
  } else if (synced_ != sync.spec) {
    synced_.reset();
  }
}

void PoolReconciler::hear(const action::LookUp& lookUp, const Answer& answer, Deadline now) {
  if (!succeeded(answer)) return;
  // One whose create was in doubt may have come and gone.
  const Member* member = expectations_.find(lookUp.pod);
  if (member != nullptr && !answer.pod && member->phase == PodState::Phase::requested &&
      member->generation == status_.group.generation) {
    isGroupIntact_ = false;
  }
  expectations_.confirm(lookUp.pod, answer.pod, now);
}

void PoolReconciler::hear(const action::Remove& remove, const Answer& answer, Deadline now) {
  Member* member = expectations_.find(remove.pod.name);
  if (succeeded(answer)) {
    expectations_.confirm(remove.pod.name, answer.pod, now);
  } else if (member != nullptr) {
    // A delete that may yet land cannot be taken back, so it is repeated.
    member->isBeingRemoved = remove.isRepeat || answer.verdict == Answer::Verdict::inDoubt;
    member->lookUpAt = now;
  }
}

void PoolReconciler::hear(const action::Create& create, const Answer& answer, Deadline now) {
  if (succeeded(answer)) {
    expectations_.confirm(create.pod.name, answer.pod, now);
  } else {
    const bool mayLand = answer.verdict == Answer::Verdict::inDoubt;
    expectations_.doubt(create.pod.name, mayLand ? std::optional(now + patience_) : std::nullopt);
  }
}

std::vector<Worker> PoolReconciler::workers() const {
  std::vector<Worker> workers;
  for (const auto& [name, member] : expectations_.members()) {
    const bool isKnown = member.phase != PodState::Phase::requested;
    if (isKnown && member.state <= Worker::State::succeeded && !member.isReleased) {
      workers.push_back(member.asWorker());
    }
  }
  return workers;
}

std::vector<RoleStatus> PoolReconciler::status() const {
  std::vector<RoleStatus> roles;
  const Counts counts = wanted();
  for (const Need& need : needsOf(bounds_, counts, status_.finished)) {
    const RoleRules& rules = bounds_.role(need.role);
    RoleStatus& role = roles.emplace_back(RoleStatus{.role = need.role,
                                                     .wanted = counts.at(need.role),
                                                     .least = bounds_.least(rules),
                                                     .most = bounds_.most(rules)});
    for (const auto& [name, member] : expectations_.members()) {
      if (member.role != need.role || !member.isAlive() || member.phase == PodState::Phase::requested) {
        continue;
      }
      ++(member.state == Worker::State::running ? role.running : role.pending);
    }
    role.standby = std::clamp(role.pending + role.running - need.working, 0, need.pods - need.working);
    if (status_.finished.contains(need.role)) {
      role.succeeded = static_cast<int>(status_.finished.at(need.role).size());
    }
  }
  return roles;
}

int PoolReconciler::failureBudget() const {
  return options_.maxFailures.value_or(std::max(2 * status_.peak, 6));
}

bool PoolReconciler::hasEnded() const {
  return status_.result != PoolStatus::Result::none && stored_.status == status_;
}

bool PoolReconciler::isQuiet() const {
  return std::ranges::none_of(expectations_.members(), [](const auto& entry) {
    return entry.second.phase == PodState::Phase::requested;
  });
}

}  // namespace gangline
