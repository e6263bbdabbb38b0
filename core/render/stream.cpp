#include "render/stream.hpp"

#include <algorithm>
#include <map>

#include "kinds/kinds.hpp"
#include "manifest/objects.hpp"
#include "manifest/tree.hpp"
#include "pipeline/planner.hpp"
#include "pipeline/record.hpp"
#include "render/parallel.hpp"
#include "render/stream_warnings.hpp"

namespace gangline {
namespace {

/// A workload whose plan depends on other documents.
struct Deferred {
  std::vector<Item*> items;
  std::unique_ptr<Intake> intake = {};
  /// Instead of an intake, for a pod that may have company.
  std::vector<Parsed> pods = {};
  std::string sharedName = {};
  Neighbours neighbours = {};
};

class StreamPlanner {
 public:
  StreamPlanner(const Toolbox& toolbox, const LabelSelector& selector, Purpose purpose)
      : toolbox_(toolbox), selector_(selector), purpose_(purpose) {}

  /// Most workloads are planned as soon as they are read, so that their trees are short-lived.
  void run(std::vector<Sheet>& sheets) const {
    std::vector<std::vector<Deferred>> deferredBySheet(sheets.size());
    forEachInParallel(sheets.size(), [&](std::size_t i) { deferredBySheet[i] = read(sheets[i]); });

    std::vector<Deferred> deferred = joinLoosePods(std::move(deferredBySheet));
    forEachInParallel(deferred.size(), [&](std::size_t i) { admitLoosePods(deferred[i]); });
    introduceNeighbours(deferred, sheets);
    forEachInParallel(deferred.size(), [&](std::size_t i) { finish(deferred[i]); });
  }

 private:
  [[nodiscard]] std::vector<Deferred> read(Sheet& sheet) const {
    auto [objects, list] = readObjects(sheet.document);
    sheet.list = std::move(list);
    sheet.items.reserve(objects.size());  // Deferred workloads point into it.
    std::vector<Deferred> deferred;
    for (auto& object : objects) {
      Item& item = sheet.items.emplace_back(object.origin, ObjectId::of(object.value));
      if (auto work = read(item, std::move(object))) deferred.push_back(std::move(*work));
    }
    return deferred;
  }

  /// The kind that is to read the object, or nullptr if it passes through.
  const Kind* classify(Item& item, const Parsed& object) const {
    const auto record = readRecord(object.root());
    if (record && !record->createdBy.empty()) {
      item.madeFor = record->group;
      item.madeUnder = record->scheduler;
      return nullptr;
    }
    if (!selector_.matches(object.value)) return nullptr;
    const Kind* kind = findKind(object.value);
    if (kind == nullptr) {
      const auto reason = whyLeftAlone(object.value);
      if (reason && !asksToBeSkipped(object.root())) item.warnings.push_back(object.origin.warning(*reason));
      return nullptr;
    }
    item.isWorkload = true;
    item.wasRendered = record.has_value();
    if (record) item.supersedes.push_back(record->group);
    return kind;
  }

  std::optional<Deferred> read(Item& item, Parsed object) const {
    const Kind* kind = classify(item, object);
    if (kind == nullptr || item.wasRendered) item.object = Packed(object.value);
    if (kind == nullptr) return std::nullopt;
    takeBack(object);
    if (asksToBeSkipped(object.root())) {
      conclude(item, object.value);
      return std::nullopt;
    }

    Deferred work{{&item}};
    if (kind->read == readPod) work.sharedName = sharedGangName(object.root(), toolbox_);
    if (!work.sharedName.empty()) {
      work.pods.push_back(std::move(object));
      return work;
    }
    work.intake = std::make_unique<Intake>(admit(kind->read(std::move(object)), toolbox_));
    if (!work.intake->userGroup.empty() || work.intake->workload.naming != Workload::Naming::fixed)
      return work;
    finish(work);
    return std::nullopt;
  }

  [[nodiscard]] std::string namespaceOf(const Item& item) const {
    return item.id.namespaceName.empty() ? toolbox_.settings.namespaceName : item.id.namespaceName;
  }

  [[nodiscard]] std::vector<Deferred> joinLoosePods(std::vector<std::vector<Deferred>> bySheet) const {
    std::vector<Deferred> joined;
    std::map<std::pair<std::string, std::string>, std::size_t> gangs;
    for (auto& sheet : bySheet) {
      for (auto& work : sheet) {
        std::size_t index = joined.size();
        // Taking back a record may have taken the namespace, so the item's id does not tell it.
        if (!work.pods.empty()) {
          std::string namespaceName(textAt(work.pods.front().value, {"metadata", "namespace"}));
          if (namespaceName.empty()) namespaceName = toolbox_.settings.namespaceName;
          index = gangs.try_emplace({std::move(namespaceName), work.sharedName}, index).first->second;
        }
        if (index == joined.size()) {
          joined.push_back(std::move(work));
        } else {
          joined[index].items.push_back(work.items.front());
          joined[index].pods.push_back(std::move(work.pods.front()));
        }
      }
    }
    return joined;
  }

  void admitLoosePods(Deferred& work) const {
    if (!work.pods.empty())
      work.intake =
          std::make_unique<Intake>(admit(readLoosePods(std::move(work.pods), work.sharedName), toolbox_));
  }

  static ObjectId userGroupOf(const Intake& intake) {
    const SchedulerTraits& traits = intake.scheduler->traits;
    return {traits.groupApiGroup, traits.groupKind, intake.workload.gang.namespaceName, intake.userGroup};
  }

  void introduceNeighbours(std::vector<Deferred>& deferred, const std::vector<Sheet>& sheets) const {
    struct Group {
      int users = 0;
      const Item* item = nullptr;
    };
    std::map<ObjectId, Group> groups;
    std::map<ObjectId, int> namesakes;
    for (auto& work : deferred) {
      const Gang& gang = work.intake->workload.gang;
      if (work.intake->workload.naming == Workload::Naming::generated) {
        work.neighbours.ordinal = namesakes[{gang.apiVersion, gang.kind, gang.namespaceName, gang.name}]++;
      }
      if (!work.intake->userGroup.empty()) ++groups[userGroupOf(*work.intake)].users;
    }
    if (groups.empty()) return;

    for (const auto& sheet : sheets) {
      for (const auto& item : sheet.items) {
        const auto found = groups.find({item.id.apiGroup, item.id.kind, namespaceOf(item), item.id.name});
        if (found != groups.end()) found->second.item = &item;
      }
    }
    for (auto& work : deferred) {
      if (work.intake->userGroup.empty()) continue;
      const Group& group = groups[userGroupOf(*work.intake)];
      work.neighbours.userGroup.shared = group.users > 1;
      if (group.item != nullptr) work.neighbours.userGroup.object = group.item->object.unpack();
      work.items.front()->needs = group.item;
    }
  }

  /// What is rendered again usually stays as it is, and a List is printed whole.
  [[nodiscard]] Packed::Form formFor(const Item& item) const {
    const bool printed = purpose_ == Purpose::printYaml && !item.wasRendered && item.origin.path.empty();
    return printed ? Packed::Form::yaml : Packed::Form::json;
  }

  void conclude(Item& item, const Json& result) const {
    Packed packed(result, formFor(item));
    const bool changed = item.wasRendered ? !packed.isEquivalentTo(item.object) : hasRecord(result);
    if (changed) item.fate = Item::Fate::changed;
    if (changed || !item.wasRendered) item.object = std::move(packed);
  }

  void finish(Deferred& work) const {
    const bool createsPods = work.intake->workload.createsPods;
    Plan result =
        plan(std::move(*work.intake), std::move(work.neighbours), toolbox_, purpose_ == Purpose::explain);
    work.intake.reset();

    Item& first = *work.items.front();
    const Packed::Form form = formFor(first);
    for (const auto& object : result.before) first.before.emplace_back(object, form);
    if (createsPods) {
      first.fate = Item::Fate::replaced;
      for (const auto& pod : result.workload) first.before.emplace_back(pod, form);
    } else {
      for (std::size_t i = 0; i < work.items.size(); ++i) conclude(*work.items[i], result.workload[i]);
    }
    for (const auto& object : result.after) work.items.back()->after.emplace_back(object, form);

    if (!result.gang.userGroup) first.supersedes.push_back(result.gang.group);
    for (const auto& role : result.gang.roles) first.roles.push_back(role.name);
    first.warnings = result.warnings;
    if (purpose_ == Purpose::explain) first.plan = std::make_unique<Plan>(std::move(result));
  }

  const Toolbox& toolbox_;
  const LabelSelector& selector_;
  Purpose purpose_;
};

}  // namespace

Stream planStream(std::vector<Source> sources, const Toolbox& toolbox, const LabelSelector& selector,
                  Purpose purpose) {
  Stream stream;
  for (auto& source : sources) {
    for (auto& document : splitDocuments(std::move(source))) stream.sheets.push_back({std::move(document)});
  }
  StreamPlanner(toolbox, selector, purpose).run(stream.sheets);
  stream.warnings = gatherWarnings(stream.sheets, toolbox);
  return stream;
}

}  // namespace gangline
