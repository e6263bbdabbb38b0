#include "reconcile/diff.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "reconcile/amendment.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

using Actions = std::vector<Action>;
using Standing = Sighting::Standing;

/// More would come near the size that an object may have.
constexpr std::size_t mostOwners = 2000;

Json withOwners(const Json& object, const Json& owners) {
  Json all = ownersOf(object);
  std::set<std::string_view> present;
  for (const auto& owner : ownersOf(object)) present.insert(textAt(owner, {"uid"}));
  for (const auto& owner : owners) {
    if (!present.contains(textAt(owner, {"uid"}))) all.push_back(owner);
  }
  return all;
}

class Comparison {
 public:
  Comparison(const Wanted& wanted, const Observed& observed) : wanted_(wanted), observed_(observed) {
    for (const auto& part : wanted) wantedIds_.insert(part.id);
    const bool hasRecord = std::ranges::count(wanted, Stage::record, &DesiredObject::stage) > 0;
    for (const auto& part : wanted) {
      if (hasRecord ? part.stage == Stage::record : isWorkloadStage(part.stage)) {
        owners_.insert(part.id);
      }
    }
  }

  /// The whole order.
  [[nodiscard]] Actions next() const {
    const std::array<std::function<Actions()>, 10> waves = {
        [&] { return removals(); },
        [&] { return leftovers(); },
        [&] { return creations(Stage::record); },
        [&] { return creations(Stage::before); },
        [&] { return amendments(); },
        [&] { return creations(Stage::workload); },
        [&] { return creations(Stage::spares); },
        [&] { return adoptions(); },
        [&] { return creations(Stage::after); },
        [&] { return seals(); },
    };
    for (const auto& wave : waves) {
      if (Actions actions = wave(); !actions.empty()) return actions;
    }
    return {};
  }

 private:
  /// Those of the latest stage that has any.
  [[nodiscard]] Actions removals() const {
    std::map<Stage, Actions> byStage;
    for (const auto& [id, seen] : observed_.objects) {
      if (seen.standing == Standing::condemned && !isTerminating(seen.object)) {
        byStage[seen.stage].push_back({Action::Verb::remove, id});
      }
    }
    return byStage.empty() ? Actions() : std::move(byStage.rbegin()->second);
  }

  /// For what is deleted, and still there.
  [[nodiscard]] Actions leftovers() const {
    Actions unblocks;
    Actions awaits;
    for (const auto& [id, seen] : observed_.objects) {
      Action unblock{Action::Verb::unblock, id};
      if (seen.standing == Standing::condemned && !patchFor(unblock, seen.object, observed_).is_null()) {
        unblocks.push_back(std::move(unblock));
      }
      if (seen.standing != Standing::current && wantedIds_.contains(id)) {
        awaits.push_back({Action::Verb::await, id});
      }
    }
    return unblocks.empty() ? awaits : unblocks;
  }

  /// Empty until they all exist.
  [[nodiscard]] Json ownerReferences() const {
    Json references = Json::array();
    for (const auto& id : owners_) {
      const auto seen = observed_.objects.find(id);
      if (seen == observed_.objects.end()) return Json::array();
      if (references.size() < mostOwners) references.push_back(referenceTo(seen->second.object));
    }
    return references;
  }

  /// Kubernetes knows no owner in another namespace.
  [[nodiscard]] bool canBeOwned(const DesiredObject& part) const {
    return !owners_.empty() && !owners_.contains(part.id) &&
           part.id.namespaceName == owners_.begin()->namespaceName;
  }

  [[nodiscard]] Actions creations(Stage stage) const {
    const Json owners = ownerReferences();
    const bool hasAnyOwner =
        std::ranges::any_of(owners_, [&](const ObjectId& id) { return observed_.objects.contains(id); });
    Actions actions;
    for (const auto& part : wanted_) {
      if (part.stage != stage || observed_.objects.contains(part.id)) continue;
      actions.push_back({Action::Verb::create, part.id, &part, canBeOwned(part) ? owners : Json::array()});
      // Of two launches at once, the one that gets the first owner's name goes on. Otherwise each might get
      // half.
      if (owners_.contains(part.id) && !hasAnyOwner) break;
    }
    return actions;
  }

  [[nodiscard]] Actions amendments() const {
    Actions actions;
    for (const auto& part : wanted_) {
      const auto seen = observed_.objects.find(part.id);
      if (!part.first || seen == observed_.objects.end() || seen->second.isWritten) continue;
      Action amend{Action::Verb::amend, part.id, &part};
      if (!patchFor(amend, seen->second.object, observed_).is_null()) actions.push_back(std::move(amend));
    }
    return actions;
  }

  [[nodiscard]] Actions adoptions() const {
    const Json owners = ownerReferences();
    Actions actions;
    for (const auto& part : wanted_) {
      const auto seen = observed_.objects.find(part.id);
      if (seen == observed_.objects.end() || !canBeOwned(part)) continue;
      Action adopt{Action::Verb::adopt, part.id, nullptr, owners};
      if (!patchFor(adopt, seen->second.object, observed_).is_null()) actions.push_back(std::move(adopt));
    }
    return actions;
  }

  [[nodiscard]] Actions seals() const {
    const auto record = std::ranges::find(wanted_, Stage::record, &DesiredObject::stage);
    if (record == wanted_.end()) return {};
    const Action seal{Action::Verb::seal, record->id};
    return patchFor(seal, observed_.objects.at(record->id).object, observed_).is_null() ? Actions()
                                                                                        : Actions{seal};
  }

  const Wanted& wanted_;
  const Observed& observed_;
  std::set<ObjectId> wantedIds_;
  std::set<ObjectId> owners_;
};

}  // namespace

std::vector<Action> compare(const Wanted& wanted, const Observed& observed) {
  return Comparison(wanted, observed).next();
}

Json patchFor(const Action& action, const Json& object, const Observed& observed) {
  if (action.verb == Action::Verb::seal) {
    const auto state = readApplicationState(object);
    return state && !state->isLaunched ? launchedPatch() : Json();
  }
  if (action.verb == Action::Verb::amend) {
    return amendmentFor(object, action.part->object, action.part->first.value_or(nullptr));
  }
  if (action.verb == Action::Verb::adopt) {
    const Json owners = withOwners(object, action.owners);
    return owners.size() == ownersOf(object).size() ? Json()
                                                    : Json{{"metadata", {{"ownerReferences", owners}}}};
  }
  Json kept = Json::array();
  for (const auto& finalizer : finalizersOf(object)) {
    if (!observed.finalizers.contains(plainText(finalizer))) kept.push_back(finalizer);
  }
  return kept.size() == finalizersOf(object).size() ? Json() : Json{{"metadata", {{"finalizers", kept}}}};
}

Json objectFor(const Action& action) {
  Json object = action.part->object;
  if (action.part->first) noteFields(object);
  if (!action.owners.empty()) {
    assign(object, {"metadata", "ownerReferences"}, withOwners(object, action.owners));
  }
  return object;
}

}  // namespace gangline
