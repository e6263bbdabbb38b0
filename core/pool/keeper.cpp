#include "pool/keeper.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kinds/application_steps.hpp"

namespace gangline {
namespace {

constexpr int doublingsForPods = 6;
/// A pod that lived for this many backoffs was no part of a crash loop.
constexpr int healthyLife = 2 << doublingsForPods;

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

Keeper::Keeper(Terms terms, const PoolOptions& options, Duration patience)
    : manifestTerms_(std::move(terms)), options_(options), patience_(patience) {
  ledger_.group = firstGroupOf(manifestTerms_);
  recount();
}

Counts Keeper::wanted() const { return overlaid(laterWishes_, formation_->counts); }

void Keeper::want(const Counts& changes) {
  const Counts counts = wanted();
  terms_.check(changes, counts);
  for (const auto& [role, count] : changes) {
    // Until the record has been read, nothing is known to be so already.
    if (!stored_.ledger || counts.at(role) != count) laterWishes_[role] = count;
  }
}

int Keeper::comingChange(const std::string& role) const {
  return laterWishes_.contains(role) ? laterWishes_.at(role) - formation_->counts.at(role) : 0;
}

void Keeper::takeWishes() {
  if (laterWishes_.empty()) return;
  wishes_.counts = overlaid(std::exchange(laterWishes_, {}), wishes_.counts);
  recount();
}

void Keeper::addSize(const std::string& name, const WorkerSize& size) {
  WorkerSizes sizes = formation_->sizes;
  refuseRedefinition(sizes, name, size);
  if (sizes.contains(name)) return;
  sizes[name] = size;
  static_cast<void>(manifestTerms_.with(sizes));
  wishes_.sizes[name] = size;
  recount();
}

bool Keeper::mark(const std::string& worker, bool isBusy) {
  Member* member = roster_.find(worker);
  if (member == nullptr) return false;
  const bool stays =
      !isClosed_ && member->isAlive() && !member->isDoomed() && !isAbandoned(*member, ledger_.group);
  if (isBusy && !stays) return false;
  member->isBusy = isBusy;
  return true;
}

bool Keeper::release(const std::string& worker) {
  Member* member = roster_.find(worker);
  if (isClosed_ || member == nullptr || member->state > Worker::State::succeeded || member->isDoomed()) {
    return false;
  }
  member->isReleased = true;
  if (const auto done = ledger_.finished.find(member->role);
      !member->isAlive() && done != ledger_.finished.end()) {
    done->second.erase(member->index);
    if (done->second.empty()) ledger_.finished.erase(done);
  }
  const int count = wanted().at(member->role);
  if (count > terms_.least(terms_.role(member->role)) && !holdsSeat(*member, ledger_.group)) {
    want({{member->role, count - 1}});
  }
  takeWishes();  // Or it would be replaced.
  return true;
}

void Keeper::dismissAll(Deadline now) {
  roster_.dropLiving(now);
  absorbTidings(now);
}

void Keeper::begin(const Account& account, bool isLaunch) {
  for (const auto& [name, size] : wishes_.sizes) refuseRedefinition(account.sizes, name, size);
  if (account.ledger) ledger_ = *account.ledger;
  ++ledger_.attempt;
  isGroupIntact_ = isLaunch && !account.ledger;
  if (isGroupIntact_) usedHostNames_.emplace();
  takeAccount(account);
}

void Keeper::takeAccount(const Account& account) {
  const Terms terms = manifestTerms_.with(account.sizes);
  const Counts allowed = terms.complete(account.counts);
  for (const auto& [role, count] : account.counts) {
    const bool isNews = !stored_.counts.contains(role) || stored_.counts.at(role) != count;
    if (!isNews || (allowed.contains(role) && allowed.at(role) == count)) continue;
    try {
      terms.check({{role, count}}, account.counts);
    } catch (const Error& refusal) {
      warnings_.push_back(fmt::format("the record asks for too much or too little: {}", refusal.what()));
    }
  }
  isSuperseded_ = isSuperseded_ || (account.ledger && account.ledger->attempt > ledger_.attempt);
  stored_ = account;
  recount();
}

void Keeper::recount() {
  Formation formation{{}, overlaid(wishes_.sizes, stored_.sizes), ledger_.group};
  if (!formation_ || formation.sizes != formation_->sizes) terms_ = manifestTerms_.with(formation.sizes);
  formation.counts = terms_.complete(overlaid(wishes_.counts, stored_.counts));
  if (!formation_ || formation != *formation_) {
    formation_ = std::make_shared<const Formation>(std::move(formation));
  }
}

void Keeper::see(const PodState& pod, bool isGone, Deadline now) {
  if (formation_->counts.contains(pod.role)) roster_.see(pod, isGone, now);
  absorbTidings(now);
}

void Keeper::seeList(const std::vector<PodState>& pods, Deadline now) {
  if (!roster_.isListed()) lastFailure_ = now;
  std::vector<PodState> ours;
  std::ranges::copy_if(pods, std::back_inserter(ours),
                       [&](const PodState& pod) { return formation_->counts.contains(pod.role); });
  roster_.seeList(ours, now);
  absorbTidings(now);
}

void Keeper::absorbTidings(Deadline now) {
  int oldFailures = 0;
  for (const auto& [member, isOld] : roster_.takeTidings()) {
    if (member.state == Worker::State::succeeded && !member.isReleased) {
      ledger_.finished[member.role].insert(member.index);
    }
    if (!isOld || member.state <= Worker::State::succeeded) news_.push_back(member.asWorker());
    if (!isOld && !member.isAlive()) accountForEnd(member, now);
    // The ledger has counted these, unless they failed with no process there.
    if (isOld && member.state == Worker::State::failed) ++oldFailures;
  }
  if (options_.forgiveAfter == Duration()) ledger_.failures = std::max(ledger_.failures, oldFailures);
}

void Keeper::accountForEnd(const Member& member, Deadline now) {
  if (member.generation == ledger_.group.generation) isGroupIntact_ = false;
  if (member.state == Worker::State::failed) {
    ++ledger_.failures;
    lastFailure_ = now;
  }
  const std::pair index(member.role, member.index);
  const bool isLoss = member.state == Worker::State::failed || member.state == Worker::State::lost;
  if (!isLoss || now - member.knownSince > options_.backoff * healthyLife) lossesByIndex_.erase(index);
  if (!isLoss) return;
  // The first loss is made up for at once.
  if (const auto [losses, isFirst] = lossesByIndex_.try_emplace(index); !isFirst) {
    losses->second.setBack(now, options_.backoff, doublingsForPods);
  }
}

Decision Keeper::settleLedger(Deadline now) {
  int total = 0;
  for (const auto& [role, count] : formation_->counts) total += count;
  ledger_.peak = std::max(ledger_.peak, total);
  const std::vector<Need> needs = needsOf(terms_, formation_->counts, ledger_.finished);
  if (ledger_.result == Ledger::Result::none) {
    if (options_.forgiveAfter > Duration() && now - lastFailure_ >= options_.forgiveAfter) {
      ledger_.failures = 0;
    }
    const bool isDone =
        !ledger_.finished.empty() && std::ranges::count(needs, 0, &Need::working) == std::ssize(needs);
    if (ledger_.failures > failureBudget()) ledger_.result = Ledger::Result::failed;
    if (isDone && options_.endsWithWork) ledger_.result = Ledger::Result::succeeded;
  }
  if (ledger_.result != Ledger::Result::none) return {};
  Decision decision =
      decide(needs, terms_.resizing, {roster_.members(), ledger_.group, ledger_.finished, isGroupIntact_});
  adoptGroup(decision.group);
  return decision;
}

void Keeper::adoptGroup(GroupShape group) {
  if (group == ledger_.group) return;
  isGroupIntact_ = isGroupIntact_ || group.generation != ledger_.group.generation;
  ledger_.group = std::move(group);
  recount();
}

Wave Keeper::next(Deadline now) {
  if (!roster_.isListed() || isSuperseded_) return {};
  roster_.forgetGone();
  if (!isInRound_) takeWishes();
  Wave wave = waveFor(now);
  if (wave.errands.empty() && !laterWishes_.empty()) {
    takeWishes();
    wave = waveFor(now);
  }
  isInRound_ = !wave.errands.empty() && !std::holds_alternative<errand::Create>(wave.errands.front()) &&
               !std::holds_alternative<errand::Remove>(wave.errands.front());
  return wave;
}

Wave Keeper::waveFor(Deadline now) {
  WaveBuilder builder(lanes_, now);
  Wave& wave = builder.wave;
  if (isRecordInQuestion_) {
    isRecordInQuestion_ = !builder.offer(errand::ReadRecord{});
    return std::move(wave);
  }
  const GroupShape decidedFor = ledger_.group;
  const Decision decision = settleLedger(now);
  if (stored_.ledger != ledger_ || !wishes_.counts.empty() || !wishes_.sizes.empty()) {
    builder.offer(errand::SaveRecord{{wishes_.counts, wishes_.sizes, ledger_}});
    return std::move(wave);
  }
  if (ledger_.group != decidedFor) return waveFor(now);  // It is back at what the record has.

  // The first of these to have anything is the wave. One that must wait holds up only those that depend on
  // it.
  addLookUps(builder);
  if (hasEnded()) return std::move(wave);
  const bool isSynced = synced_ == formation_;
  if (builder.isEmpty() && !isSynced) builder.offer(errand::SyncGroup{formation_});
  if (builder.isEmpty() && isSynced) addRemovals(builder, decision.removals);
  if (builder.isEmpty() && (isSynced || hasPods(ledger_.group.generation))) {
    addCreations(builder, decision.vacancies, now);
  }
  if (builder.isEmpty() && decision.raised != ledger_.group) {
    adoptGroup(decision.raised);
    return waveFor(now);
  }
  if (builder.isEmpty()) builder.offer(errand::SyncGroup{formation_, hasPods()}, groupDueAt_);
  if (builder.isEmpty()) addRemovals(builder, failedPodsToClear());
  if (ledger_.failures > 0 && options_.forgiveAfter > Duration()) {
    wave.dueAt = std::min(wave.dueAt, lastFailure_ + options_.forgiveAfter);
  }
  return std::move(wave);
}

void Keeper::addLookUps(WaveBuilder& wave) const {
  for (auto& [name, due] : roster_.questions()) wave.offer(errand::LookUp{std::move(name)}, due);
}

void Keeper::addRemovals(WaveBuilder& wave, const std::vector<std::string>& names) {
  // While a pod may be gone, the surplus may be too.
  const auto mayBeGone = [](const auto& entry) {
    return entry.second.lookUpAt && entry.second.phase != PodState::Phase::requested;
  };
  if (names.empty() || std::ranges::any_of(roster_.members(), mayBeGone)) return;
  for (const auto& name : names) {
    Member& member = *roster_.find(name);
    if (comingChange(member.role) > 0) continue;
    const bool endsItsGroup = member.isAlive() && isAbandoned(member, ledger_.group);
    if (wave.offer(errand::Remove{member, endsItsGroup, member.isBeingRemoved})) member.isBeingRemoved = true;
  }
}

void Keeper::addCreations(WaveBuilder& wave, const std::vector<Vacancy>& vacancies, Deadline now) {
  for (const auto& [pod, notBefore] : vacancies) {
    if (comingChange(pod.role) < 0) continue;
    const auto losses = lossesByIndex_.find({pod.role, pod.index});
    const Deadline due =
        losses == lossesByIndex_.end() ? notBefore : std::max(notBefore, losses->second.until());
    errand::Create create{pod, formation_};
    if (!wave.admits(create, due)) continue;
    if (!hasPods()) groupDueAt_ = now;  // For what comes after the pods, and a group that `gc` took.
    create.pod.name = nameFor(pod);
    roster_.expect(create.pod, now);
    wave.add(std::move(create));
  }
}

std::vector<std::string> Keeper::failedPodsToClear() const {
  std::vector<std::string> names;
  std::vector<const Member*> failed;
  for (const auto& [name, member] : roster_.members()) {
    if (member.state > Worker::State::succeeded && !member.isDeleted) failed.push_back(&member);
  }
  std::ranges::stable_sort(failed, std::greater(), &Member::endedAt);
  for (std::size_t i = failedPodsKept; i < failed.size(); ++i) names.push_back(failed[i]->name);
  return names;
}

bool Keeper::hasPods(std::optional<int> generation) const {
  return std::ranges::any_of(roster_.members(), [&](const auto& entry) {
    const Member& member = entry.second;
    return member.isAlive() && member.phase != PodState::Phase::requested &&
           (!generation || member.generation == generation);
  });
}

std::string Keeper::nameFor(const PodState& pod) {
  std::string host = hostNameOf(terms_.application, pod.role, pod.index);
  if (usedHostNames_ && usedHostNames_->insert(host).second) return host;
  return fmt::format("{}-a{}-{}", host, ledger_.attempt, ++serial_);
}

void Keeper::hear(const Errand& errand, const Answer& answer, Deadline now) {
  lanes_[laneOf(errand)].hear(succeeded(answer), options_.backoff, now);
  std::visit([&](const auto& one) { hear(one, answer, now); }, errand);
  absorbTidings(now);
}

void Keeper::hear(const errand::ReadRecord& /*read*/, const Answer& answer, Deadline /*now*/) {
  succeeded(answer) ? takeAccount(answer.account) : questionRecord();
}

void Keeper::hear(const errand::SaveRecord& save, const Answer& answer, Deadline /*now*/) {
  if (!succeeded(answer)) {
    stored_.ledger.reset();  // Nobody knows what it has now.
    return;
  }
  dropSaved(wishes_.counts, save.changes.counts);
  dropSaved(wishes_.sizes, save.changes.sizes);
  takeAccount(answer.account);
}

void Keeper::hear(const errand::SyncGroup& sync, const Answer& answer, Deadline now) {
  if (succeeded(answer)) {
    synced_ = sync.formation;
    if (sync.isAfterPods || !hasPods()) groupDueAt_ = now + options_.listEvery;
  } else if (synced_ != sync.formation) {
    synced_.reset();
  }
}

void Keeper::hear(const errand::LookUp& lookUp, const Answer& answer, Deadline now) {
  if (!succeeded(answer)) return;
  // One whose create was in doubt may have come and gone.
  const Member* member = roster_.find(lookUp.pod);
  if (member != nullptr && !answer.pod && member->phase == PodState::Phase::requested &&
      member->generation == ledger_.group.generation) {
    isGroupIntact_ = false;
  }
  roster_.confirm(lookUp.pod, answer.pod, now);
}

void Keeper::hear(const errand::Remove& remove, const Answer& answer, Deadline now) {
  Member* member = roster_.find(remove.pod.name);
  if (succeeded(answer)) {
    roster_.confirm(remove.pod.name, answer.pod, now);
  } else if (member != nullptr) {
    // A delete that may yet land cannot be taken back, so it is repeated.
    member->isBeingRemoved = remove.isRepeat || answer.verdict == Answer::Verdict::inDoubt;
    member->lookUpAt = now;
  }
}

void Keeper::hear(const errand::Create& create, const Answer& answer, Deadline now) {
  if (succeeded(answer)) {
    roster_.confirm(create.pod.name, answer.pod, now);
  } else {
    const bool mayLand = answer.verdict == Answer::Verdict::inDoubt;
    roster_.doubt(create.pod.name, mayLand ? std::optional(now + patience_) : std::nullopt);
  }
}

std::vector<Worker> Keeper::workers() const {
  std::vector<Worker> workers;
  for (const auto& [name, member] : roster_.members()) {
    const bool isKnown = member.phase != PodState::Phase::requested;
    if (isKnown && member.state <= Worker::State::succeeded && !member.isReleased) {
      workers.push_back(member.asWorker());
    }
  }
  return workers;
}

std::vector<RoleStatus> Keeper::status() const {
  std::vector<RoleStatus> roles;
  const Counts counts = wanted();
  for (const Need& need : needsOf(terms_, counts, ledger_.finished)) {
    const RoleRules& rules = terms_.role(need.role);
    RoleStatus& role = roles.emplace_back(RoleStatus{.role = need.role,
                                                     .wanted = counts.at(need.role),
                                                     .least = terms_.least(rules),
                                                     .most = terms_.most(rules)});
    for (const auto& [name, member] : roster_.members()) {
      if (member.role != need.role || !member.isAlive() || member.phase == PodState::Phase::requested) {
        continue;
      }
      ++(member.state == Worker::State::running ? role.running : role.pending);
    }
    role.standby = std::clamp(role.pending + role.running - need.working, 0, need.pods - need.working);
    if (ledger_.finished.contains(need.role)) {
      role.succeeded = static_cast<int>(ledger_.finished.at(need.role).size());
    }
  }
  return roles;
}

int Keeper::failureBudget() const { return options_.maxFailures.value_or(std::max(2 * ledger_.peak, 6)); }

bool Keeper::hasEnded() const { return ledger_.result != Ledger::Result::none && stored_.ledger == ledger_; }

bool Keeper::isQuiet() const {
  return std::ranges::none_of(
      roster_.members(), [](const auto& entry) { return entry.second.phase == PodState::Phase::requested; });
}

}  // namespace gangline
