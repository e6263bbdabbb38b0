#include "status/gang_lister.hpp"

#include "gangline/names.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/observe.hpp"
#include "reconcile/owners.hpp"
#include "status/trimming.hpp"

namespace gangline {
namespace {

std::string controllerUidOf(const Json& object) {
  const Json* controller = controllerOf(object);
  return std::string(controller != nullptr ? textAt(*controller, {"uid"}) : "");
}

/// Splits one workload's pods into gangs, each in order of age. The attempts of one served run are one gang,
/// although each has its own group.
std::vector<std::vector<Json>> byRun(std::vector<Json> pods) {
  std::map<std::string, std::vector<Json>> runs;
  for (Json& pod : pods) {
    const std::string run = servedRunOf(pod);
    runs[run.empty() ? GangKey::of(pod).group : run].push_back(std::move(pod));
  }
  std::vector<std::vector<Json>> gangs;
  for (auto& [key, members] : runs) {
    // Creation times are in whole seconds, so of two attempts in one second the live one is taken for the
    // newer.
    std::ranges::stable_sort(members, {},
                             [](const Json& pod) { return std::pair(creationOf(pod), isLivePod(pod)); });
    gangs.push_back(std::move(members));
  }
  return gangs;
}

class GangLister {
 public:
  GangLister(const PlannerConfig& config, std::vector<Diagnostic>& warnings,
             const std::function<void(LiveGang)>& visit)
      : config_(config), kinds_(config.settings.kinds), warnings_(warnings), visit_(visit) {}

  /// Lists groups, then workloads, then pods, which is the order in which they are created.
  void load(const Reader& reader, const std::string& scope) {
    for (const ObjectId& kind : config_.addedKinds()) {
      reader.list({.apiGroup = kind.apiGroup,
                   .kind = kind.kind,
                   .namespaceName = scope,
                   .labels = std::string(keys::group),
                   .isOptional = true},
                  [&](const Json& object) { noteGroup(object); });
    }
    const auto cache = [&](const ListOptions& options, const Transform& transform) {
      if (cache_.load(reader, options, transform) != Visibility::visible)
        unlisted_.insert({options.apiGroup, options.kind, "", ""});
    };
    const auto keep = [&](Json object) { return noteWorkload(object) ? trimmed(std::move(object)) : Json(); };
    cache({"", "ConfigMap", scope, std::string(keys::gang)}, keep);  // These are the Applications' records.
    for (const Kind& kind : kinds_.all()) {
      if (!kind.mayBeLoose && kind.name != "Application") cache({kind.apiGroup, kind.name, scope}, keep);
    }
    cache({"", "Pod", scope, std::string(keys::group)}, [&](Json pod) {
      controllers_.emplace(uidOf(pod), makerUidOf(pod));
      return trimmed(std::move(pod));
    });
  }

  /// Workloads take their pods first. The pods that remain are gangs by themselves, and so are unused groups.
  void run() {
    for (const auto& entry : workloads_) {
      if (auto fault = faultIn([&] { visitWorkload(entry.first, entry.second); })) {
        warnings_.push_back(std::move(*fault));
      }
    }
    for (const GangKey& key : listGangKeys(cache_, {podKind()})) {
      for (auto& pods : byRun(podsOf({key.workload}))) visitPods(key.workload, std::move(pods));
    }
    for (auto& [name, group] : groups_) visitGroup(std::move(group));
  }

 private:
  /// How a workload became a gang. Workloads are visited in this order.
  enum class Mode { rendered, application, served };

  /// Some operators own what they make, but not as its controller. A gang that a user gives an owner stays a
  /// gang of its own.
  [[nodiscard]] std::string makerUidOf(const Json& object) const {
    const bool isGang = !isPod(object) && (hasRecord(object) || !servingPluginOf(object).empty());
    const Json* owner = hasController(object) || isGang ? controllerOf(object) : knownOwnerOf(object, kinds_);
    return std::string(owner != nullptr ? textAt(*owner, {"uid"}) : "");
  }

  void noteGroup(const Json& object) {
    const auto record = legibleRecordOf(object);
    if (!record || record->createdBy.empty() || isTerminating(object)) return;
    const ObjectId workload = ObjectId::fromReference(record->workload, ObjectId::of(object).namespaceName);
    groupNames_.emplace(workload, record->group);
    groups_.emplace(Store::Name(workload.namespaceName, record->group),
                    gangWithoutWorkload(workload, record->group, object));
  }

  /// Returns whether the object is needed later.
  bool noteWorkload(const Json& object) {
    std::string controller = controllerUidOf(object);
    // A ScheduledSparkApplication owns its runs, but not as their controller.
    for (const Json& owner : ownersOf(object)) {
      const Kind* maker = controller.empty() ? kinds_.kindOf(owner) : nullptr;
      if (maker != nullptr && maker->makesGangs) controller = textAt(owner, {"uid"});
    }
    if (!controller.empty()) children_.emplace(controller, ObjectReference::of(object));
    if (const std::string maker = controller.empty() ? makerUidOf(object) : controller; !maker.empty())
      controllers_.emplace(uidOf(object), maker);
    const Kind* kind = kinds_.readerOf(object);
    if (kind != nullptr && (hasRecord(object) || !servingPluginOf(object).empty())) {
      marked_.emplace(uidOf(object), ObjectId::of(object));
    }
    if (isApplicationRecord(object)) {
      workloads_.emplace(Mode::application, ObjectId::of(object));
    } else if (kind != nullptr && hasRecord(object)) {
      workloads_.emplace(Mode::rendered, ObjectId::of(object));
    } else if (kind != nullptr && !servingPluginOf(object).empty()) {
      workloads_.emplace(Mode::served, ObjectId::of(object));
    } else if (kind != nullptr && !controller.empty()) {
      runs_.emplace(controller, ObjectId::of(object));
    } else {
      return false;
    }
    return true;
  }

  /// The pods that no earlier gang has taken, oldest first. With `controller`, only the pods below that uid.
  [[nodiscard]] std::vector<Json> podsOf(const GangKey& key, std::string_view controller = "") const {
    const auto isWanted = [&](const Json& pod) {
      return controller.empty() || std::ranges::count(controllersOf(pod), controller) > 0;
    };
    ObservedGang observed = observe(cache_, key, {.filter = isWanted});
    std::vector<Json> pods;
    for (const Json* pod : observed.pods()) {
      pods.push_back(std::move(observed.objects.at(ObjectId::of(*pod))));
    }
    return pods;
  }

  /// The workload and all that it controls, such as a Deployment's ReplicaSets.
  [[nodiscard]] std::vector<ObjectReference> withDescendants(const Json& object) const {
    std::vector<ObjectReference> tree = {ObjectReference::of(object)};
    std::set<std::string> seen;
    for (std::size_t i = 0; i < tree.size(); ++i) {
      if (!seen.insert(tree[i].uid).second) continue;
      for (auto [one, end] = children_.equal_range(tree[i].uid); one != end; ++one) {
        tree.push_back(one->second);
      }
    }
    return tree;
  }

  /// The uids of the object's controller, of that one's, and so on.
  [[nodiscard]] std::vector<std::string> controllersOf(const Json& object) const {
    constexpr std::size_t mostOwners = 8;
    std::vector<std::string> uids;
    for (std::string uid = makerUidOf(object); !uid.empty() && uids.size() < mostOwners;) {
      const auto next = controllers_.find(uids.emplace_back(uid));
      uid = next != controllers_.end() ? next->second : "";
    }
    return uids;
  }

  /// An operator may copy its workload's annotations to what it makes, as to a LeaderWorkerSet's
  /// StatefulSets.
  [[nodiscard]] bool isPartOfAnotherGang(const Json& object) const {
    for (const std::string& uid : controllersOf(object)) {
      if (const auto owner = marked_.find(uid); owner != marked_.end()) {
        const Json workload = cache_.get(owner->second).object;
        return !workload.is_null() && !gangOfWorkload(workload, {}, config_).isTemplate;
      }
    }
    return false;
  }

  void visitWorkload(Mode mode, const ObjectId& id) {
    const Json object = cache_.get(id).object;
    if (object.is_null()) return;  // The list of its kind was denied after the first page.
    if (isPartOfAnotherGang(object)) return;
    if (mode == Mode::rendered) visitRendered(object);
    if (mode == Mode::served) visitServed(object);
    if (mode == Mode::application) visitApplication(object);
  }

  void visitApplication(const Json& record) {
    const ObjectId id = GangKey::of(record).workload;
    LiveGang live = gangOfApplication(record, podsOf({id}), config_);  // A pool's pods may be in many groups.
    if (isPooledRecord(record)) pooled_.insert(id);
    emit(std::move(live));
  }

  void visitRendered(const Json& object) {
    const Origin origin = Origin::named(ObjectId::of(object).display());
    const Record record = readRecord(Field(object, origin)).value_or(Record());
    LiveGang live = gangOfWorkload(object, record, config_);
    // Its pods are labelled with the name that it was rendered under, which may be a generateName.
    GangKey key{workloadOf(live.gang), live.gang.group};
    key.workload.name = labelOf(live.gang.roles.front().pods.front(), keys::gang);
    if (key.workload.name.empty()) return;  // It only got a pod template, and is no gang.

    // The webhook plans such pods anew, and gives them a group of its own.
    if (!membershipLabelOf(live.gang.roles.front().pods.front()).empty() &&
        std::ranges::any_of(podsOf({key.workload}), isServed)) {
      visitServed(object);
      return;
    }
    if (live.isTemplate) {
      for (auto [run, end] = runs_.equal_range(std::string(uidOf(object))); run != end; ++run) {
        visitRun(cache_.get(run->second).object, record, live.gang, key);
      }
    } else {
      live.controllers = withDescendants(object);
      live.pods = podsOf(key);
      // All workloads from one rendering of a `generateName` label their pods alike.
      std::erase_if(live.pods, [&](const Json& pod) {
        const std::vector<std::string> uids = controllersOf(pod);
        return std::ranges::count(uids, uidOf(object)) == 0 &&
               std::ranges::any_of(uids, [&](const std::string& uid) { return marked_.contains(uid); });
      });
    }
    emitReplicas(std::move(live));
  }

  /// The replicas of a rendered workload may be gangs of their own within one group.
  void emitReplicas(LiveGang live) {
    std::map<std::string, std::vector<Json>> replicas;
    for (Json& pod : std::exchange(live.pods, {})) {
      const std::string index =
          live.gang.replication ? labelOf(pod, live.gang.replication->labels.front()) : "";
      replicas[index].push_back(std::move(pod));
    }
    if (replicas.empty()) replicas.try_emplace("");
    for (auto& [index, pods] : replicas) {
      LiveGang replica = live;
      replica.replica = index;
      replica.pods = std::move(pods);
      emit(std::move(replica));
    }
  }

  /// A run, such as a CronJob's Job, has the record and the minimum of its parent.
  void visitRun(const Json& object, const Record& record, const Gang& parent, const GangKey& key) {
    if (object.is_null()) return;  // As in `visitWorkload`.
    LiveGang live = gangOfWorkload(object, record, config_);
    live.gang.lifetime = Lifetime::recurring;
    for (Role& role : live.gang.roles) {
      const auto same = std::ranges::find(parent.roles, role.name, &Role::name);
      if (same != parent.roles.end()) role.minAvailable = std::min(role.minAvailable, same->minAvailable);
    }
    live.controllers = withDescendants(object);
    live.pods = podsOf(key, uidOf(object));
    emit(std::move(live));
  }

  /// A served workload's templates are as its user wrote them, so its pods give its group and its scheduler.
  void visitServed(const Json& object) {
    const ObjectId id = ObjectId::of(object);
    std::vector<Json> pods = podsOf({id});
    std::erase_if(pods, [&](const Json& pod) { return GangKey::of(pod).workload.kind != id.kind; });
    std::vector<std::vector<Json>> runs = byRun(std::move(pods));
    // The workload describes one run, or each of its replicas. `visitPods` finds several runs.
    if (runs.size() > 1 && kinds_.kindOf(object)->readReplicaOf == nullptr) return;
    if (runs.empty()) runs.emplace_back();
    for (auto& run : runs) {
      LiveGang live = gangOfServedWorkload(object, std::move(run), config_);
      live.controllers = withDescendants(object);
      if (live.pods.empty()) findGroupOf(live);
      emit(std::move(live));
    }
  }

  /// A served workload without pods may still have the group of its earlier ones.
  void findGroupOf(LiveGang& live) const {
    const ObjectId id = workloadOf(live.gang);
    const auto group = groupNames_.find(id);
    live.awaitsGroup = group == groupNames_.end();
    live.gang.group = live.awaitsGroup ? uniqueName(id.name, id.reference()) : group->second;
  }

  void visitPods(const ObjectId& workload, std::vector<Json> pods) {
    const GangKey key{workload, GangKey::of(pods.back()).group};
    const auto group = groups_.find({key.workload.namespaceName, key.group});
    LiveGang live = gangOfPods(group != groups_.end() ? workloadOf(group->second.gang) : key.workload,
                               key.group, std::move(pods));
    const SchedulerMarks* marks = marksOn(live.pods.front(), config_);
    if (marks != nullptr && live.scheduler.empty()) live.scheduler = marks->plugin;
    emit(std::move(live));
  }

  /// A group is listed by itself only if no gang so far has used it.
  void visitGroup(LiveGang live) {
    const ObjectId id = workloadOf(live.gang);
    const std::set<std::string>& users = schedulersByGroup_[{id.namespaceName, live.gang.group}];
    if (pooled_.contains(id) || users.contains(live.scheduler) || users.contains("")) return;
    if (unlisted_.contains(id.groupKind()) || kinds_.named(id.apiGroup, id.kind) == nullptr) {
      live.unseen.insert(id.kind);
    }
    emit(std::move(live));
  }

  /// Takes the gang's pods out of the cache, so that no other gang gets them, and visits the gang.
  void emit(LiveGang live) {
    const ObjectId id = workloadOf(live.gang);
    for (const Json& pod : live.pods) cache_.storeOf("", "Pod").put(Store::nameOf(pod), nullptr);
    schedulersByGroup_[{id.namespaceName, live.gang.group}].insert(live.scheduler);
    if (unlisted_.contains(podKind())) live.unseen.insert("Pod");
    live.spanGroupsIfNeeded();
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
  std::multimap<Mode, ObjectId> workloads_;
  std::multimap<std::string, ObjectId> runs_;  ///< By their controller's uid, as are the children.
  std::multimap<std::string, ObjectReference> children_;
  std::map<std::string, std::string> controllers_;  ///< From a uid to that of its controller.
  std::map<std::string, ObjectId> marked_;          ///< The rendered and served workloads, by uid.
  std::map<Store::Name, LiveGang> groups_;
  std::map<ObjectId, std::string> groupNames_;                      ///< By workload.
  std::set<ObjectId> unlisted_;                                     ///< The kinds that could not be listed.
  std::map<Store::Name, std::set<std::string>> schedulersByGroup_;  ///< Of the gangs visited so far.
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
