#include "reconcile/diff.hpp"

#include <algorithm>

#include "manifest/differences.hpp"
#include "reconcile/amendment.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/joining.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/merge.hpp"

namespace gangline {
namespace {

using Actions = std::vector<Action>;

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

/// Labels, annotations and gates are all that can change in a stored pod.
Json ungatingPatch(Json latest, const GatedPod& gated) {
  if (!isGated(latest)) return nullptr;
  Json patch;
  for (const auto& change : differences(gated.pod, gated.planned)) {
    if (!change.path.isLabel() && !change.path.isAnnotation()) continue;
    assign(patch, change.path, change.after != nullptr ? *change.after : Json());
  }
  erase(latest, gatePath());
  assign(patch, gatePath().parent(), listAt(latest, gatePath().parent()));
  return patch;
}

class Differ {
 public:
  Differ(const DesiredGang& wanted, const ObservedGang& observed)
      : wanted_(wanted), observed_(observed.objects) {
    const bool hasRecord = std::ranges::count(wanted.objects, Stage::record, &DesiredObject::stage) > 0;
    for (const auto& planned : wanted.objects) {
      if (hasRecord ? planned.stage == Stage::record : isWorkloadStage(planned.stage)) {
        owners_.insert(planned.id);
      }
    }
  }

  /// The first of these that has anything to do. The group comes before the pods, and the gates come last, so
  /// a crash at any point leaves no pod running without its group.
  [[nodiscard]] Actions next() const {
    const std::initializer_list<std::function<Actions()>> steps = {
        [&] { return removals(); },
        [&] { return finalizerRemovals(); },
        [&] { return awaits(); },
        [&] { return creations(Stage::record); },
        [&] { return creations(Stage::before); },
        [&] {
          return patches(Action::Verb::patchToPlan,
                         [](const DesiredObject& one) { return one.firstPlanned.has_value(); });
        },
        [&] { return resizings(); },
        [&] { return updates(Stage::before); },
        [&] { return updates(Stage::after); },
        [&] { return creations(Stage::workload); },
        [&] { return creations(Stage::spares); },
        [&] {
          return patches(Action::Verb::adopt, [&](const DesiredObject& one) { return canBeOwned(one); });
        },
        [&] { return creations(Stage::after); },
        [&] {
          return patches(Action::Verb::markLaunched,
                         [](const DesiredObject& one) { return one.stage == Stage::record; });
        },
        [&] { return claims(); },
        [&] { return ungatings(); },
    };
    for (const auto& step : steps) {
      if (Actions actions = step(); !actions.empty()) return actions;
    }
    return {};
  }

 private:
  [[nodiscard]] bool isObsolete(const ObjectId& id) const {
    return wanted_.obsolete.contains(id) && observed_.contains(id) &&
           wanted_.obsolete.at(id).uid == uidOf(observed_.at(id));
  }

  void addPatch(Action action, Actions& actions) const {
    const auto seen = observed_.find(action.id);
    if (seen != observed_.end() && !patchFor(action, seen->second, wanted_).is_null()) {
      actions.push_back(std::move(action));
    }
  }

  /// Objects are deleted in the reverse order of their stages.
  [[nodiscard]] Actions removals() const {
    std::map<std::pair<bool, Stage>, Actions> byTurn;
    for (const auto& [id, deletion] : wanted_.obsolete) {
      if (isObsolete(id) && !isTerminating(observed_.at(id))) {
        byTurn[{deletion.isFirst, deletion.stage}].push_back({Action::Verb::remove, id});
      }
    }
    return byTurn.empty() ? Actions() : std::move(byTurn.rbegin()->second);
  }

  [[nodiscard]] Actions finalizerRemovals() const {
    Actions actions;
    for (const auto& [id, deletion] : wanted_.obsolete) {
      if (isObsolete(id)) addPatch({Action::Verb::removeFinalizers, id}, actions);
    }
    return actions;
  }

  [[nodiscard]] Actions awaits() const {
    Actions actions;
    for (const auto& planned : wanted_.objects) {
      const auto seen = observed_.find(planned.id);
      if (seen != observed_.end() &&
          (isTerminating(seen->second) || wanted_.orphans.contains(std::string(uidOf(seen->second))))) {
        actions.push_back({Action::Verb::await, planned.id});
      }
    }
    return actions;
  }

  /// Empty until all the owners exist.
  [[nodiscard]] Json ownerReferences() const {
    if (!wanted_.owner.is_null()) return Json::array({referenceTo(wanted_.owner)});
    Json references = Json::array();
    for (const auto& id : owners_) {
      const auto seen = observed_.find(id);
      if (seen == observed_.end()) return Json::array();
      if (references.size() < mostOwners) references.push_back(referenceTo(seen->second));
    }
    return references;
  }

  /// Kubernetes knows no owner in another namespace.
  [[nodiscard]] bool canBeOwned(const DesiredObject& planned) const {
    if (!wanted_.owner.is_null()) {
      return planned.id.namespaceName == ObjectId::of(wanted_.owner).namespaceName;
    }
    return !owners_.empty() && !owners_.contains(planned.id) &&
           planned.id.namespaceName == owners_.begin()->namespaceName;
  }

  [[nodiscard]] Actions creations(Stage stage) const {
    const Json owners = ownerReferences();
    const bool hasAnyOwner =
        std::ranges::any_of(owners_, [&](const ObjectId& id) { return observed_.contains(id); });
    Actions actions;
    for (const auto& planned : wanted_.objects) {
      if (planned.stage != stage || observed_.contains(planned.id)) continue;
      actions.push_back(
          {Action::Verb::create, planned.id, &planned, canBeOwned(planned) ? owners : Json::array()});
      // The first owner is created alone. Of two submits at once, only the one that gets its name goes on.
      if (owners_.contains(planned.id) && !hasAnyOwner) break;
    }
    return actions;
  }

  [[nodiscard]] Actions patches(Action::Verb verb,
                                const std::function<bool(const DesiredObject&)>& applies) const {
    const Json owners = verb == Action::Verb::adopt ? ownerReferences() : Json();
    Actions actions;
    for (const auto& planned : wanted_.objects) {
      if (applies(planned)) addPatch({verb, planned.id, &planned, owners}, actions);
    }
    return actions;
  }

  [[nodiscard]] Actions resizings() const {
    Actions actions;
    for (const auto& [id, patch] : wanted_.patches) addPatch({Action::Verb::resize, id}, actions);
    return actions;
  }

  [[nodiscard]] Actions updates(Stage lastStage) const {
    return patches(Action::Verb::update,
                   [&](const DesiredObject& one) { return one.edit && one.stage <= lastStage; });
  }

  [[nodiscard]] Actions claims() const {
    Actions actions;
    if (wanted_.claim) addPatch({Action::Verb::claim, wanted_.claim->group}, actions);
    return actions;
  }

  [[nodiscard]] Actions ungatings() const {
    // A pod joins only on a claim that the API server has accepted.
    std::set<std::string> claimed;
    if (wanted_.claim && observed_.contains(wanted_.claim->group))
      claimed = claimsOn(observed_.at(wanted_.claim->group));
    Actions actions;
    for (const auto& gated : wanted_.ungated) {
      const bool joins = wanted_.claim && membershipLabelOf(gated.planned) == keys::member;
      if (joins && !claimed.contains(std::string(uidOf(gated.pod)))) continue;
      addPatch({.verb = Action::Verb::ungate, .id = ObjectId::of(gated.pod), .gated = &gated}, actions);
    }
    return actions;
  }

  const DesiredGang& wanted_;
  const std::map<ObjectId, Json>& observed_;
  std::set<ObjectId> owners_;
};

}  // namespace

std::vector<Action> diff(const DesiredGang& wanted, const ObservedGang& observed) {
  return Differ(wanted, observed).next();
}

Json patchFor(const Action& action, const Json& object, const DesiredGang& wanted) {
  const auto changeList = [&](const char* field, const Json& list) {
    return list.size() == listAt(object, {"metadata", field}).size() ? Json()
                                                                     : Json{{"metadata", {{field, list}}}};
  };
  switch (action.verb) {
    case Action::Verb::removeFinalizers: {
      Json kept = Json::array();
      std::ranges::copy_if(finalizersOf(object), std::back_inserter(kept), [&](const Json& finalizer) {
        return !wanted.finalizers.contains(plainText(finalizer));
      });
      return changeList("finalizers", kept);
    }
    case Action::Verb::patchToPlan:
      return amendmentFor(object, action.planned->object, action.planned->firstPlanned.value_or(nullptr));
    case Action::Verb::resize: {
      Json changed = object;
      changed.merge_patch(wanted.patches.at(action.id));
      return equivalent(changed, object) ? Json() : wanted.patches.at(action.id);
    }
    case Action::Verb::update:
      return mergePatchBetween(object, action.planned->edit(object));
    case Action::Verb::adopt:
      return changeList("ownerReferences", withOwners(object, action.owners));
    case Action::Verb::markLaunched: {
      const auto state = readApplicationState(object);
      return state && !state->isLaunched ? launchedPatch() : Json();
    }
    case Action::Verb::claim: {
      const FieldPath field = FieldPath::annotation(keys::joining);
      const Claim claim = wanted.claim.value_or(Claim());
      Json patch;
      if (textAt(object, field) == claim.before && claim.after != claim.before)
        assign(patch, field, claim.after);
      return patch;
    }
    case Action::Verb::ungate:
      return ungatingPatch(object, *action.gated);
    default:
      return nullptr;
  }
}

Json objectFor(const Action& action) {
  Json object = action.planned->object;
  if (action.planned->firstPlanned) noteFields(object);
  if (!action.owners.empty()) {
    assign(object, {"metadata", "ownerReferences"}, withOwners(object, action.owners));
  }
  return object;
}

}  // namespace gangline
