#include "status/gang_lister.hpp"

#include <map>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/json_reader.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

std::string controllerUidOf(const Json& object) {
  const Json* controller = controllerOf(object);
  return std::string(controller != nullptr ? textAt(*controller, {"uid"}) : "");
}

std::string gangLabelOf(const Json& pod) { return std::string(textAt(pod, FieldPath::label(keys::gang))); }

/// What pods that nothing claims say that they belong to.
ObjectId declaredGangOf(const Json& pod) {
  ObjectId id = looseGangOf(pod);
  if (const auto record = legibleRecordOf(pod); record && !record->workload.empty()) {
    return ObjectId::fromReference(record->workload, id.namespaceName);
  }
  // One of another name, such as a Deployment's ReplicaSet, is only a go-between.
  if (const Json* controller = controllerOf(pod);
      controller != nullptr && textAt(*controller, {"name"}) == id.name) {
    id.apiGroup = apiGroupOf(textAt(*controller, {"apiVersion"}));
    id.kind = textAt(*controller, {"kind"});
  }
  return id;
}

class GangLister {
 public:
  GangLister(const View& view, std::string scope, const PlannerConfig& config,
             std::vector<Diagnostic>& warnings, const std::function<void(LiveGang)>& visit)
      : view_(view), scope_(std::move(scope)), config_(config), warnings_(warnings), visit_(visit) {}

  void run() {
    // Groups are read before their workloads, and those before their pods, as they are created.
    std::set<ObjectId> added;
    for (const auto& marks : config_.marks) added.insert(marks.addedKinds.begin(), marks.addedKinds.end());
    for (const ObjectId& kind : added) readAdded(kind);
    view_.list({"", "ConfigMap", scope_, std::string(keys::gang)}, [&](const Json& object) {
      if (isApplicationRecord(object)) applications_.push_back(object.dump());
    });
    for (const Kind& kind : kinds().all()) {
      if (kind.mayBeLoose) continue;
      if (!view_.list({kind.apiGroup, kind.name, scope_}, [&](Json object) { note(std::move(object)); })) {
        unlisted_.insert(kind.name);
      }
    }
    unlisted_.erase("Application");  // It is on no cluster.
    arePodsSeen_ =
        view_.list({"", "Pod", scope_, std::string(keys::group)}, [&](Json pod) { notePod(std::move(pod)); });

    for (const auto& text : workloads_) attempt([&] { visitWorkload(readTrustedJson(text)); });
    for (const auto& text : applications_) attempt([&] { visitApplication(readTrustedJson(text)); });
    for (const auto& text : served_) attempt([&] { visitServed(readTrustedJson(text)); });
    while (!cohorts_.empty()) visitCohort(Key(cohorts_.begin()->first));
    for (auto& [group, leftover] : leftovers_) visitLeftover(std::move(leftover));
  }

 private:
  /// A namespace, and a name in it.
  using Names = std::pair<std::string, std::string>;
  struct Key {
    std::string namespaceName;
    std::string gang;
    std::string group;

    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct StoredPod {
    std::string controller;
    std::string text;
  };

  [[nodiscard]] const Kinds& kinds() const { return config_.settings.kinds; }

  void readAdded(const ObjectId& kind) {
    view_.list({kind.apiGroup, kind.kind, scope_, std::string(keys::group), "", true},
               [&](const Json& object) {
                 const auto record = legibleRecordOf(object);
                 if (!record || record->createdBy.empty() || isTerminating(object)) return;
                 leftovers_.emplace(Names(ObjectId::of(object).namespaceName, record->group),
                                    gangOfLeftover(object, *record));
               });
  }

  void note(Json object) {
    const std::string controller = controllerUidOf(object);
    if (!controller.empty()) children_.emplace(controller, Subject::of(object));
    if (kinds().readerOf(object) == nullptr) return;
    if (hasRecord(object)) {
      workloads_.push_back(trimmed(std::move(object)).dump());
    } else if (!servingPluginOf(object).empty() && kinds().readerOf(object)->readReplicaOf == nullptr) {
      served_.push_back(trimmed(std::move(object)).dump());
    } else if (!controller.empty()) {
      runs_.emplace(controller, trimmed(std::move(object)).dump());
    }
  }

  void notePod(Json pod) {
    // A spare pod may have a group of its own, but its record has the gang's.
    const auto record = legibleRecordOf(pod);
    const Key key{
        ObjectId::of(pod).namespaceName, gangLabelOf(pod),
        record ? asLabelValue(record->group) : std::string(textAt(pod, FieldPath::label(keys::group)))};
    std::string controller = controllerUidOf(pod);
    cohorts_[key].push_back({std::move(controller), trimmed(std::move(pod)).dump()});
  }

  /// Takes a cohort's pods, or those of one controller.
  std::vector<Json> claim(const Key& key, const std::string& controller = "") {
    std::vector<Json> pods;
    const auto cohort = cohorts_.find(key);
    if (cohort == cohorts_.end()) return pods;
    std::erase_if(cohort->second, [&](const StoredPod& pod) {
      const bool isClaimed = controller.empty() || pod.controller == controller;
      if (isClaimed) pods.push_back(readTrustedJson(pod.text));
      return isClaimed;
    });
    if (cohort->second.empty()) cohorts_.erase(cohort);
    std::ranges::stable_sort(pods, {},
                             [](const Json& pod) { return textAt(pod, {"metadata", "creationTimestamp"}); });
    return pods;
  }

  [[nodiscard]] std::vector<Subject> withDescendants(const Json& object) const {
    std::vector<Subject> family = {Subject::of(object)};
    std::set<std::string> seen;
    for (std::size_t i = 0; i < family.size(); ++i) {
      if (!seen.insert(family[i].uid).second) continue;
      for (auto [one, end] = children_.equal_range(family[i].uid); one != end; ++one) {
        family.push_back(one->second);
      }
    }
    return family;
  }

  void visitWorkload(const Json& object) {
    const Origin origin = Origin::named(ObjectId::of(object).display());
    LiveGang live = gangOfWorkload(object, readRecord(Field(object, origin)).value_or(Record()), kinds());
    const Key key{live.gang.namespaceName, gangLabelOf(live.gang.roles.front().pods.front()),
                  asLabelValue(live.gang.group)};
    if (key.gang.empty()) return;  // It only got a template.
    if (!live.isTemplate) {
      live.makers = withDescendants(object);
      live.pods = claim(key);
    }
    for (auto [run, end] = runs_.equal_range(std::string(uidOf(object))); live.isTemplate && run != end;
         ++run) {
      const Json job = readTrustedJson(run->second);
      LiveGang ofRun = gangOfRun(job, live, kinds());
      ofRun.makers = withDescendants(job);
      ofRun.pods = claim(key, std::string(uidOf(job)));
      hand(std::move(ofRun));
    }
    hand(std::move(live));
  }

  [[nodiscard]] std::vector<Key> cohortsOf(const std::string& kind, const std::string& namespaceName,
                                           const std::string& label) const {
    std::vector<Key> own;
    for (auto cohort = cohorts_.lower_bound({namespaceName, label, ""});
         cohort != cohorts_.end() && cohort->first.namespaceName == namespaceName &&
         cohort->first.gang == label;
         ++cohort) {
      if (declaredGangOf(readTrustedJson(cohort->second.front().text)).kind == kind) {
        own.push_back(cohort->first);
      }
    }
    return own;
  }

  /// Its templates are as its user wrote them, so its pods tell the rest.
  void visitServed(const Json& object) {
    const ObjectId id = ObjectId::of(object);
    const std::vector<Key> cohorts = cohortsOf(id.kind, id.namespaceName, asLabelValue(id.name));
    LiveGang live = gangOfWorkload(object, {std::string(servingPluginOf(object)), ""}, kinds());
    // Each of several runs is a gang of its own.
    if (cohorts.size() > 1 || (cohorts.empty() && !live.gang.suspended)) return;
    live.makers = withDescendants(object);
    if (!cohorts.empty()) takeServedPods(live, claim(cohorts.front()));
    hand(std::move(live));
  }

  void visitApplication(const Json& record) {
    const std::string namespaceName = ObjectId::of(record).namespaceName;
    const std::string label = gangLabelOf(record);
    static_cast<void>(gangOfApplication(record, {}));  // If it is damaged, its pods stay unclaimed.
    // A pool's pods may be in many groups.
    std::vector<Json> pods;
    for (const Key& key : cohortsOf("Application", namespaceName, label)) {
      std::ranges::move(claim(key), std::back_inserter(pods));
    }
    LiveGang live = gangOfApplication(record, std::move(pods));
    if (isPooledRecord(record)) pooled_.emplace(namespaceName, live.gang.name);
    hand(std::move(live));
  }

  void visitCohort(const Key& key) {
    std::vector<Json> pods = claim(key);
    const auto added = leftovers_.find({key.namespaceName, key.group});
    const ObjectId id =
        added != leftovers_.end() ? workloadOf(added->second.gang) : declaredGangOf(pods.front());
    const auto record = legibleRecordOf(pods.front());
    LiveGang live = gangOfPods(id, record ? record->group : key.group, std::move(pods));
    if (const SchedulerMarks* marks = marksOn(live.pods.front(), config_); marks != nullptr && !record) {
      live.scheduler = marks->plugin;
    }
    if (const Json* controller = controllerOf(live.pods.front())) {
      live.makers.push_back({std::string(textAt(*controller, {"kind"})),
                             std::string(textAt(*controller, {"name"})),
                             std::string(textAt(*controller, {"uid"}))});
    }
    hand(std::move(live));
  }

  void visitLeftover(LiveGang live) {
    const Gang& gang = live.gang;
    const std::set<std::string>& users = schedulersOf_[{gang.namespaceName, gang.group}];
    const bool isPools = gang.kind == "Application" && pooled_.contains({gang.namespaceName, gang.name});
    if (isPools || users.contains(live.scheduler) || users.contains("")) return;
    if (unlisted_.contains(gang.kind) || kinds().named(workloadOf(gang).apiGroup, gang.kind) == nullptr) {
      live.unseen.insert(gang.kind);
    }
    hand(std::move(live));
  }

  void hand(LiveGang live) {
    const ObjectId id = workloadOf(live.gang);
    schedulersOf_[{id.namespaceName, live.gang.group}].insert(live.scheduler);
    if (!arePodsSeen_) live.unseen.insert("Pod");
    try {
      visit_(std::move(live));
    } catch (const std::overflow_error& error) {
      warnings_.push_back({.message = error.what(), .object = id.display() + " in " + id.namespaceName});
    }
  }

  void attempt(const std::function<void()>& work) {
    if (auto fault = faultIn(work)) warnings_.push_back(std::move(*fault));
  }

  const View& view_;
  std::string scope_;
  const PlannerConfig& config_;
  std::vector<Diagnostic>& warnings_;
  const std::function<void(LiveGang)>& visit_;

  std::vector<std::string> workloads_;
  std::vector<std::string> applications_;
  std::vector<std::string> served_;
  std::multimap<std::string, std::string> runs_;  ///< By their controller's uid, as is the next.
  std::multimap<std::string, Subject> children_;
  std::map<Key, std::vector<StoredPod>> cohorts_;
  std::map<Names, LiveGang> leftovers_;  ///< By group.
  std::set<std::string> unlisted_;
  bool arePodsSeen_ = false;
  std::map<Names, std::set<std::string>> schedulersOf_;  ///< By group, those of its gangs.
  std::set<Names> pooled_;
};

}  // namespace

void listGangs(const View& view, const std::string& scope, const PlannerConfig& config,
               std::vector<Diagnostic>& warnings, const std::function<void(LiveGang)>& visit) {
  GangLister(view, scope, config, warnings, visit).run();
}

}  // namespace gangline
