#include "status/gang_lister.hpp"

#include "pipeline/conflicts.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/observe.hpp"
#include "status/trimming.hpp"

namespace gangline {
namespace {

std::string controllerUidOf(const Json& object) {
  const Json* controller = controllerOf(object);
  return std::string(controller != nullptr ? textAt(*controller, {"uid"}) : "");
}

class GangLister {
 public:
  GangLister(const PlannerConfig& config, std::vector<Diagnostic>& warnings,
             const std::function<void(LiveGang)>& visit)
      : config_(config), kinds_(config.settings.kinds), warnings_(warnings), visit_(visit) {}

  /// Groups are read before their workloads, and those before their pods, in the order in which they are
  /// created.
  void load(const Reader& reader, const std::string& scope) {
    std::set<ObjectId> added;
    for (const auto& marks : config_.marks) added.insert(marks.addedKinds.begin(), marks.addedKinds.end());
    for (const ObjectId& kind : added) {
      reader.list({.apiGroup = kind.apiGroup,
                   .kind = kind.kind,
                   .namespaceName = scope,
                   .labels = std::string(keys::group),
                   .isOptional = true},
                  [&](const Json& object) { noteGroup(object); });
    }
    const auto keep = [&](Json object) { return noteWorkload(object) ? trimmed(std::move(object)) : Json(); };
    cache_.load(reader, {"", "ConfigMap", scope, std::string(keys::gang)}, keep);
    for (const Kind& kind : kinds_.all()) {
      if (kind.mayBeLoose || kind.name == "Application") continue;  // Its record stands for an Application.
      if (cache_.load(reader, {kind.apiGroup, kind.name, scope}, keep) != Visibility::visible)
        unlisted_.insert(kind.name);
    }
    arePodsSeen_ =
        cache_.load(reader, {"", "Pod", scope, std::string(keys::group)}, trimmed) == Visibility::visible;
  }

  void run() {
    for (const ObjectId& id : workloads_) {
      const Json object = cache_.get(id).object;
      auto fault = faultIn([&] {
        if (isApplicationRecord(object)) {
          visitApplication(object);
        } else {
          hasRecord(object) ? visitRendered(object) : visitServed(object);
        }
      });
      if (fault) warnings_.push_back(std::move(*fault));
    }
    for (const GangKey& key : listGangKeys(cache_, {podKind()})) visitPods(key);
    for (auto& [name, group] : groups_) visitLeftover(std::move(group));
  }

 private:
  void noteGroup(const Json& object) {
    const auto record = legibleRecordOf(object);
    if (!record || record->createdBy.empty() || isTerminating(object)) return;
    groups_.emplace(Store::Name(ObjectId::of(object).namespaceName, record->group),
                    gangOfLeftover(object, *record));
  }

  /// Returns whether the object is needed later.
  bool noteWorkload(const Json& object) {
    const std::string controller = controllerUidOf(object);
    if (!controller.empty()) children_.emplace(controller, Subject::of(object));
    const Kind* kind = kinds_.readerOf(object);
    // Each replica of a served workload is found by its pods.
    const bool isServed =
        kind != nullptr && kind->readReplicaOf == nullptr && !servingPluginOf(object).empty();
    if (isApplicationRecord(object) || isServed || (kind != nullptr && hasRecord(object))) {
      workloads_.push_back(ObjectId::of(object));
    } else if (kind != nullptr && !controller.empty()) {
      runs_.emplace(controller, ObjectId::of(object));
    } else {
      return false;
    }
    return true;
  }

  /// Takes a gang's pods out of the cache, so that no other gang gets them.
  std::vector<Json> claimPods(const GangKey& key, std::string_view controller = "") {
    const auto isWanted = [&](const Json& pod) {
      return controller.empty() || controllerUidOf(pod) == controller;
    };
    const ObservedGang observed = observe(cache_, key, {.filter = isWanted});
    std::vector<Json> pods;
    for (const Json* pod : observed.pods()) {
      cache_.storeOf("", "Pod").put(Store::nameOf(*pod), nullptr);
      pods.push_back(*pod);
    }
    return pods;
  }

  [[nodiscard]] std::vector<Subject> withDescendants(const Json& object) const {
    std::vector<Subject> family = {Subject::of(object)};
    std::set<std::string> seen;
    for (std::size_t i = 0; i < family.size(); ++i) {
      if (!seen.insert(family[i].uid).second) continue;
      for (auto [one, end] = children_.equal_range(family[i].uid); one != end; ++one)
        family.push_back(one->second);
    }
    return family;
  }

  void visitRendered(const Json& object) {
    const Origin origin = Origin::named(ObjectId::of(object).display());
    LiveGang live = gangOfWorkload(object, readRecord(Field(object, origin)).value_or(Record()), kinds_);
    // Its pods are labelled with the name that it was rendered under, which may be a generateName.
    GangKey key{workloadOf(live.gang), live.gang.group};
    key.workload.name = labelOf(live.gang.roles.front().pods.front(), keys::gang);
    if (key.workload.name.empty()) return;  // It only got a pod template.
    if (!live.isTemplate) {
      live.makers = withDescendants(object);
      live.pods = claimPods(key);
    }
    for (auto [run, end] = runs_.equal_range(std::string(uidOf(object))); live.isTemplate && run != end;
         ++run) {
      const Json job = cache_.get(run->second).object;
      LiveGang ofRun = gangOfRun(job, live, kinds_);
      ofRun.makers = withDescendants(job);
      ofRun.pods = claimPods(key, uidOf(job));
      emit(std::move(ofRun));
    }
    emit(std::move(live));
  }

  /// A served workload's templates are as its user wrote them, so its pods tell its group and its scheduler.
  void visitServed(const Json& object) {
    const ObjectId id = ObjectId::of(object);
    std::set<GangKey> runs;
    for (const auto& [name, pod] : observe(cache_, {id}).objects) {
      if (GangKey key = GangKey::of(pod); key.workload.kind == id.kind) runs.insert(std::move(key));
    }
    LiveGang live = gangOfWorkload(object, {std::string(servingPluginOf(object)), ""}, kinds_);
    // Each of several runs is a gang of its own.
    if (runs.size() > 1 || (runs.empty() && !live.gang.suspended)) return;
    live.makers = withDescendants(object);
    if (!runs.empty()) takeServedPods(live, claimPods(*runs.begin()));
    emit(std::move(live));
  }

  void visitApplication(const Json& record) {
    static_cast<void>(gangOfApplication(record, {}));  // If the record is damaged, its pods stay unclaimed.
    const ObjectId id = GangKey::of(record).workload;
    if (isPooledRecord(record)) pooled_.insert(id);
    emit(gangOfApplication(record, claimPods({id})));  // A pool's pods may be in many groups.
  }

  void visitPods(const GangKey& key) {
    std::vector<Json> pods = claimPods(key);
    if (pods.empty()) return;
    const auto group = groups_.find({key.workload.namespaceName, key.group});
    LiveGang live = gangOfPods(group != groups_.end() ? workloadOf(group->second.gang) : key.workload,
                               key.group, std::move(pods));
    if (const SchedulerMarks* marks = marksOn(live.pods.front(), config_);
        marks != nullptr && live.scheduler.empty()) {
      live.scheduler = marks->plugin;
    }
    if (const Json* controller = controllerOf(live.pods.front())) {
      live.makers.push_back({std::string(textAt(*controller, {"kind"})),
                             std::string(textAt(*controller, {"name"})),
                             std::string(textAt(*controller, {"uid"}))});
    }
    emit(std::move(live));
  }

  /// A group that no gang so far has used.
  void visitLeftover(LiveGang live) {
    const ObjectId id = workloadOf(live.gang);
    const std::set<std::string>& users = schedulersOf_[{id.namespaceName, live.gang.group}];
    if (pooled_.contains(id) || users.contains(live.scheduler) || users.contains("")) return;
    if (unlisted_.contains(id.kind) || kinds_.named(id.apiGroup, id.kind) == nullptr)
      live.unseen.insert(id.kind);
    emit(std::move(live));
  }

  void emit(LiveGang live) {
    const ObjectId id = workloadOf(live.gang);
    schedulersOf_[{id.namespaceName, live.gang.group}].insert(live.scheduler);
    if (!arePodsSeen_) live.unseen.insert("Pod");
    try {
      visit_(std::move(live));
    } catch (const std::overflow_error& error) {
      warnings_.push_back({.message = error.what(), .object = id.display() + " in " + id.namespaceName});
    }
  }

  const PlannerConfig& config_;
  const Kinds& kinds_;
  std::vector<Diagnostic>& warnings_;
  const std::function<void(LiveGang)>& visit_;

  CachingReader cache_{gangIndex};
  std::vector<ObjectId> workloads_;
  std::multimap<std::string, ObjectId> runs_;  ///< By their controller's uid, as are the children.
  std::multimap<std::string, Subject> children_;
  std::map<Store::Name, LiveGang> groups_;
  std::set<std::string> unlisted_;
  bool arePodsSeen_ = false;
  std::map<Store::Name, std::set<std::string>>
      schedulersOf_;  ///< For each group, the schedulers of its gangs.
  std::set<ObjectId> pooled_;
};

}  // namespace

void listGangs(const Reader& reader, const std::string& scope, const PlannerConfig& config,
               std::vector<Diagnostic>& warnings, const std::function<void(LiveGang)>& visit) {
  GangLister lister(config, warnings, visit);
  lister.load(reader, scope);
  lister.run();
}

std::optional<Diagnostic> faultIn(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const ApiError&) {
    throw;
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::stopped) throw;
    return error.diagnostic();
  }
}

}  // namespace gangline
