#include "reconcile/evidence.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"

namespace gangline {

bool isOfSameRun(const Json& found, const Json& sent) {
  const auto theirs = readStamp(found);
  const auto ours = readStamp(sent);
  const auto madeFor = [](const Json& object) { return recordOf(object).workload; };
  return theirs && ours && theirs->isSameRunAs(*ours) && madeFor(found) == madeFor(sent) &&
         !isTerminating(found);
}

bool hasSameMarks(const Json& latest, const Json& judged) {
  if (uidOf(latest) != uidOf(judged)) return true;  // The one that was judged is gone.
  if (hasRecord(judged))
    return hasRecord(latest) && GangKey::of(latest).workload == GangKey::of(judged).workload;
  return std::ranges::all_of(ownersOf(latest),
                             [&](const Json& owner) { return isOwnedBy(judged, textAt(owner, {"uid"})); });
}

bool isKeptForObsoletePods(const Json& object, const DesiredGang& wanted, const ObservedGang& observed,
                           const Reader& api) {
  const ObjectId id = ObjectId::of(object);
  const auto deletion = wanted.obsolete.find(id);
  if (hasRecord(object) || deletion == wanted.obsolete.end()) return false;
  if (ownersOf(object).empty()) return deletion->second.isNameProven;

  return std::ranges::all_of(ownersOf(object), [&](const Json& reference) {
    const ObjectId owner = ownerIdOf(reference, id.namespaceName);
    const std::string_view uid = textAt(reference, {"uid"});
    if (const auto seen = observed.objects.find(owner);
        seen != observed.objects.end() && uidOf(seen->second) == uid) {
      return wanted.obsolete.contains(owner) || isTerminating(seen->second);
    }
    const Fact stranger = api.get(owner);
    return stranger.state != Fact::State::unknown && uidOf(stranger.object) != uid;
  });
}

}  // namespace gangline
