#include "render/stream.hpp"

#include <algorithm>
#include <iterator>

#include "gang/devices.hpp"
#include "kinds/kinds.hpp"
#include "manifest/objects.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"
#include "manifest/yaml_editor.hpp"
#include "manifest/yaml_writer.hpp"
#include "pipeline/planner.hpp"
#include "pipeline/record.hpp"
#include "render/deferred.hpp"
#include "render/krm.hpp"
#include "render/stream_warnings.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

class StreamPlanner {
 public:
  StreamPlanner(const PlannerConfig& config, const LabelSelector& selector, Purpose purpose,
                const std::function<void(Parsed&)>& complete)
      : config_(config), selector_(selector), purpose_(purpose), complete_(complete) {}

  /// Most workloads are planned as soon as they are read, so that their trees are short-lived.
  void run(std::vector<Sheet>& sheets) const {
    std::vector<std::vector<Deferred>> deferredBySheet(sheets.size());
    forEachInParallel(sheets.size(), [&](std::size_t i) { deferredBySheet[i] = read(sheets[i]); });

    std::vector<Deferred> deferred = relate(std::move(deferredBySheet), sheets, config_);
    forEachInParallel(deferred.size(), [&](std::size_t i) { finish(deferred[i], nullptr); });
  }

 private:
  [[nodiscard]] std::vector<Deferred> read(Sheet& sheet) const {
    const bool mayCut = purpose_ == Purpose::printYaml && !sheet.document.isJson;
    if (auto cut = mayCut ? ListText::of(sheet.document.text) : std::nullopt;
        cut && isList(cut->rest) && !isResourceList(cut->rest)) {
      sheet.cut = std::make_unique<const ListText>(std::move(*cut));
      try {
        return read(sheet, DocumentObjects(sheet.document, *sheet.cut));
      } catch (const SyntaxError&) {
        sheet.cut.reset();
      }
    }
    return read(sheet, DocumentObjects(sheet.document));
  }

  [[nodiscard]] std::vector<Deferred> read(Sheet& sheet, DocumentObjects contents) const {
    sheet.list = contents.list();
    if (sheet.list) sheet.listTree = contents.tree();

    struct Part {
      std::list<Item> items;  // Deferred workloads point to them.
      std::vector<Deferred> deferred;
    };
    std::vector<Part> parts(contents.parts());
    forEachInParallel(parts.size(), [&](std::size_t i) {
      auto [objects, tree] = contents.take(i);
      for (auto& object : objects) {
        if (complete_) complete_(object);
        Item& item = parts[i].items.emplace_back(object.origin, ObjectId::of(object.value));
        item.hasOwnText = item.origin.path.segments().size() == (sheet.cut ? 2 : 0);
        if (auto work = read(item, std::move(object), tree.get()))
          parts[i].deferred.push_back(std::move(*work));
      }
    });
    std::vector<Deferred> deferred;
    for (Part& part : parts) {
      sheet.items.splice(sheet.items.end(), part.items);
      std::ranges::move(part.deferred, std::back_inserter(deferred));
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
    if (record) item.formerGroup = record->group;
    const Kind* kind = config_.settings.kinds.readerOf(object.value);
    if (!selector_.matches(object.value)) {
      if (kind != nullptr && kind->mayBeLoose && !isToBeLeftAlone(object.root())) {
        item.leftOutOf = sharedGangName(object.root(), config_);
      }
      return nullptr;
    }
    if (kind == nullptr) {
      const auto reason = config_.settings.kinds.whyLeftAlone(object.value);
      if (reason && !isToBeLeftAlone(object.root())) item.warnings.push_back(object.origin.warning(*reason));
      return nullptr;
    }
    item.isWorkload = true;
    item.wasRendered = record.has_value();
    return kind;
  }

  /// `tree` is that of the text that the object is in, if that is at hand.
  std::optional<Deferred> read(Item& item, Parsed object, const YamlTree* tree) const {
    const Kind* kind = classify(item, object);
    if (kind == nullptr || item.wasRendered) item.object = Packed(object.value);
    if (kind == nullptr) return std::nullopt;
    takeBack(object);
    if (item.wasRendered && config_.settings.namespaceName.empty() && !item.id.namespaceName.empty()) {
      assign(object.value, {"metadata", "namespace"}, item.id.namespaceName);  // Only another -n moves it.
    }
    if (isToBeLeftAlone(object.root())) {
      if (auto reason = whyAnnotationsAreIgnored(object.root())) {
        item.warnings.push_back(object.origin.warning(*reason));
      }
      conclude(item, object.value, nullptr);
      return std::nullopt;
    }

    Deferred work{{&item}};
    if (kind->mayBeLoose) work.sharedName = sharedGangName(object.root(), config_);
    if (!work.sharedName.empty()) {
      work.pods.push_back(std::move(object));
      return work;
    }
    if (kind->needsOthers) {
      work.unread = std::move(object);
      return work;
    }
    work.intake =
        std::make_unique<Intake>(admit(kind->read(std::move(object), config_.settings.kinds), config_));
    if (!work.intake->userGroup.empty() || work.intake->workload.naming != Workload::Naming::fixed ||
        claimsDevices(work.intake->workload.gang)) {
      return work;
    }
    finish(work, tree);
    return std::nullopt;
  }

  /// The claims' templates may be anywhere in the input.
  [[nodiscard]] bool claimsDevices(const Gang& gang) const {
    return std::ranges::any_of(gang.roles, [](const Role& role) { return hasClaims(role.pods.front()); }) ||
           std::ranges::any_of(config_.podTemplates,
                               [](const PodTemplate& one) { return hasClaims(one.patch.value); });
  }

  /// True if the item's text and its added objects are likely to be printed as they are made now. An object
  /// that is rendered again usually keeps its input bytes, and most Lists are edited as a whole.
  [[nodiscard]] bool isPrintedAlone(const Item& item) const {
    return purpose_ == Purpose::printYaml && !item.wasRendered && item.hasOwnText;
  }

  void conclude(Item& item, const Json& result, const YamlTree* tree) const {
    Packed packed =
        tree != nullptr && isPrintedAlone(item) ? Packed::ofYaml(editObject(*tree, result)) : Packed(result);
    const bool changed = item.wasRendered ? !packed.isEquivalentTo(item.object) : hasRecord(result);
    if (changed) item.fate = Item::Fate::changed;
    if (changed || !item.wasRendered) item.object = std::move(packed);
  }

  void finish(Deferred& work, const YamlTree* tree) const {
    const bool createsPods = work.intake->workload.createsPods;
    Item& first = *work.items.front();
    first.rivalGroup = work.intake->rivalGroup;
    for (Item* item : work.items) item->isInGang = true;
    PlanRequest request{.intake = std::move(*work.intake),
                        .neighbours = std::move(work.neighbours),
                        .reportSteps = purpose_ == Purpose::explain};
    work.intake.reset();
    if (purpose_ == Purpose::launch) {
      request.context = PlanContext{config_.settings.runId};
      first.request = std::make_unique<PlanRequest>(request);
    }
    Plan result = plan(std::move(request), config_);

    const auto add = [&](const std::vector<Json>& objects, std::vector<Packed>& stage) {
      for (const auto& object : objects) {
        stage.push_back(isPrintedAlone(first) ? Packed::ofYaml(writeYaml(object)) : Packed(object));
        first.added.push_back(ObjectId::of(object));
      }
    };
    add(result.before, first.before);
    if (createsPods) {
      first.fate = Item::Fate::replaced;
      add(result.workload, first.before);
    } else {
      for (std::size_t i = 0; i < work.items.size(); ++i) conclude(*work.items[i], result.workload[i], tree);
    }
    add(result.after, work.items.back()->after);

    first.group = result.gang.group;
    for (const auto& role : result.gang.roles) first.roles.push_back(role.name);
    // A launch plans the gang again, and reports the warnings of that later plan.
    if (purpose_ != Purpose::launch) first.warnings = result.warnings;
    if (purpose_ == Purpose::explain || purpose_ == Purpose::launch) {
      first.plan = std::make_unique<Plan>(std::move(result));
    }
  }

  const PlannerConfig& config_;
  const LabelSelector& selector_;
  Purpose purpose_;
  const std::function<void(Parsed&)>& complete_;
};

}  // namespace

Stream planStream(std::vector<Source> sources, const PlannerConfig& config, const LabelSelector& selector,
                  Purpose purpose, const std::function<void(Parsed&)>& complete) {
  Stream stream;
  for (auto& source : sources) {
    for (auto& document : splitDocuments(std::move(source))) stream.sheets.push_back({std::move(document)});
  }
  StreamPlanner(config, selector, purpose, complete).run(stream.sheets);
  stream.warnings = gatherWarnings(stream.sheets, config);
  return stream;
}

}  // namespace gangline
