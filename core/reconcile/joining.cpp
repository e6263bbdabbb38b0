#include "reconcile/joining.hpp"

#include <algorithm>
#include <ranges>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/release.hpp"

namespace gangline {
namespace {

/// Their uids must fit in one annotation.
constexpr std::size_t mostClaims = 1000;

/// The pod with more labels and annotations. They go into its record, so that it can be planned again.
Json marked(const Json& pod, Json metadata, std::string_view membership) {
  assign(metadata, {"labels", std::string(keys::membership)}, membership);
  Json changed = pod;
  changed["metadata"].merge_patch(metadata);
  const auto record = legibleRecordOf(pod);
  if (!record) return changed;
  try {
    Parsed given{pod, {}};
    takeBack(given);
    erase(changed, FieldPath::annotation(keys::applied));
    recordChanges(changed, given.value, *record,
                  [&](const FieldPath& /*field*/) { return Authorship{record->scheduler}; });
  } catch (const Error&) {
    recordCreation(changed, *record);  // One damaged record must not keep the other pods waiting.
  }
  return changed;
}

Json asSurplus(const Json& pod, const PlannerConfig& config) {
  Json labels = Json::object();
  try {
    labels = config.scheduler(recordOf(pod).scheduler).traits.surplusLabels;
  } catch (const Error&) {
    return pod;  // No installed plugin has written that record.
  }
  return marked(pod, {{"labels", std::move(labels)}}, keys::surplus);
}

/// The scheduler counts a member until it has failed, is gone, or is being deleted and has no node.
bool takesPlace(const Json& pod) {
  return (!podHasEnded(pod) || hasSucceeded(pod)) && (!isTerminating(pod) || isBound(pod));
}

class PlaceAssignment {
 public:
  PlaceAssignment(const GangSpec& spec, const Joining& joining, const Json& group,
                  const ObservedGang& observed, DesiredGang& gang)
      : spec_(spec),
        joining_(joining),
        group_(group),
        observed_(observed),
        gang_(gang),
        claimed_(claimsOn(group)) {
    for (const auto& [role, field] : joining.countFields) {
      places_[role].free = intAt(group, field).value_or(0);
    }
  }

  void run() {
    countMembers();
    std::vector<GatedPod> ready = std::exchange(gang_.ungated, {});
    for (GatedPod& gated : ready) assignPlace(std::move(gated));
    replaceWaitingSurplus();

    if (claims_.empty()) return;
    const std::string before(textAt(group_, FieldPath::annotation(keys::joining)));
    gang_.claim = {ObjectId::of(group_), before, hasNewClaim_ ? join(claims_, ",") : before};
  }

 private:
  struct Places {
    int free = 0;
    int leaving = 0;  ///< Their pods are being deleted.
  };

  [[nodiscard]] bool isClaimed(const Json& pod) const { return claimed_.contains(std::string(uidOf(pod))); }
  [[nodiscard]] bool isReplaced(const Json& pod) const {
    return spec_.replacedRoles.contains(roleOfPod(pod));
  }

  void countMembers() {
    for (const Json* pod : observed_.pods()) {
      if (membershipLabelOf(*pod) == keys::surplus || (isGated(*pod) && !isClaimed(*pod))) continue;
      if (isGated(*pod)) claims_.emplace_back(uidOf(*pod));
      // The scheduler would evict the gang for a member that is never ready again.
      const bool mustGo = podHasEnded(*pod) && !isTerminating(*pod) && isReplaced(*pod) &&
                          membershipLabelOf(*pod) == keys::member;
      if (mustGo) markObsolete(*pod, gang_);
      if (!takesPlace(*pod)) continue;
      Places& places = places_[roleOfPod(*pod)];
      --places.free;
      if (mustGo || isTerminating(*pod)) ++places.leaving;
    }
  }

  void assignPlace(GatedPod gated) {
    Places& places = places_[roleOfPod(gated.pod)];
    if (!isClaimed(gated.pod) && places.free <= 0) {
      const bool isOverdue =
          timeLeft(creationOf(gated.pod), spec_.sizingTimeout, observed_.time) == Duration();
      if (isOverdue || places.leaving-- + places.free <= 0) gang_.ungated.push_back(std::move(gated));
      return;
    }
    if (!isClaimed(gated.pod)) {
      --places.free;
      if (claims_.size() >= mostClaims) return;
      claims_.emplace_back(uidOf(gated.pod));
      hasNewClaim_ = true;
    }
    gated.planned = marked(gated.pod, joining_.metadata, keys::member);
    gang_.ungated.push_back(std::move(gated));
  }

  /// A surplus pod cannot join any more, and might wait for quota beside a free place. Its replacement can.
  void replaceWaitingSurplus() {
    for (const Json* pod : observed_.livePods()) {
      const bool waits = membershipLabelOf(*pod) == keys::surplus && !isBound(*pod) && isReplaced(*pod);
      if (waits && places_[roleOfPod(*pod)].free-- > 0) markObsolete(*pod, gang_);
    }
  }

  const GangSpec& spec_;
  const Joining& joining_;
  const Json& group_;
  const ObservedGang& observed_;
  DesiredGang& gang_;
  std::set<std::string> claimed_;
  std::map<std::string, Places> places_;
  std::vector<std::string> claims_;  ///< Those of `claimed_` that are still needed, and the new ones.
  bool hasNewClaim_ = false;
};

}  // namespace

void joinPods(const GangSpec& spec, const ObservedGang& observed, const PlannerConfig& config,
              DesiredGang& gang) {
  if (spec.joining && spec.phase == GangSpec::Phase::active) {
    const auto objects = observed.objects | std::views::values;
    const auto group = std::ranges::find_if(objects, [&](const Json& one) {
      // Under a queueing plugin, the scheduler has a group too.
      const auto isInIt = [&](const FieldPath& count) { return find(one, count) != nullptr; };
      return !isPod(one) && isSchedulersGroup(one) && !isTerminating(one) &&
             std::ranges::any_of(spec.joining->countFields | std::views::values, isInIt);
    });
    if (group != objects.end()) {
      PlaceAssignment(spec, *spec.joining, *group, observed, gang).run();
    } else {
      gang.ungated.clear();  // The group is created first.
    }
  }
  for (GatedPod& gated : gang.ungated) {
    if (membershipLabelOf(gated.planned) == keys::pending) gated.planned = asSurplus(gated.pod, config);
  }
}

std::set<std::string> claimsOn(const Json& group) {
  const std::vector<std::string> uids = split(textAt(group, FieldPath::annotation(keys::joining)), ',');
  return {uids.begin(), uids.end()};
}

}  // namespace gangline
