#include "webhook/exemption.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "pipeline/annotations.hpp"
#include "pipeline/conflicts.hpp"
#include "reconcile/marks.hpp"
#include "webhook/engine_runs.hpp"

namespace gangline::webhook {

bool hasOptedIn(const Json& object) { return labelOf(object, keys::enabled) == "true"; }

bool optsOut(const Json& object, const Tenancy& tenancy) {
  const Origin origin;
  return tenancy.allows(keys::skip) &&
         (labelOf(object, keys::enabled) == "false" || isToBeLeftAlone(Field(object, origin)));
}

bool isExempt(const Json& object, const Tenancy& tenancy) {
  return hasRecord(object) || optsOut(object, tenancy);
}

bool isRenderedToJoin(const Json& pod) { return membershipLabelOf(pod) == keys::surplus; }

std::string_view usersGroupOf(const Json& pod, const PlannerConfig& config) {
  // A scheduler may take Spark's id for a group, but every Spark pod has one.
  const std::string_view group = markedGroupOf(pod, config);
  return group == textAt(pod, FieldPath::label(sparkIdLabel)) ? "" : group;
}

std::optional<Exemption> exemptionOf(const Json& pod, bool isDryRun, const Tenancy& tenancy,
                                     const PlannerConfig& config) {
  // `submit` sizes its pods by such a dry run.
  const bool isProbe = isDryRun && textAt(pod, FieldPath::annotation(keys::skip)) == "true";
  if (isProbe || isExempt(pod, tenancy)) return Exemption();
  if (isRenderedToJoin(pod)) {
    const SchedulerMarks* marks = marksOn(pod, config);
    if (marks == nullptr || !tenancy.offers(marks->plugin, config)) return Exemption();
  } else if (!labelOf(pod, keys::group).empty()) {
    return Exemption();
  }

  if (const std::string_view group = usersGroupOf(pod, config); !group.empty()) {
    if (marksOn(pod, config) != nullptr) return Exemption();
    return Exemption{fmt::format(
        "not a gang: the pod names the group {}, but not that group's scheduler; give it a schedulerName",
        printable(inQuotes(group)))};
  }

  const Json* controller = controllerOf(pod);
  if (controller != nullptr && knownOwnerOf(pod, config.settings.kinds) == nullptr && !engineRunOf(pod, {})) {
    const std::string_view kind = textAt(*controller, {"kind"});
    if (kind == "DaemonSet" || kind == "Node") return Exemption();
    return Exemption{
        fmt::format("not a gang: gangline does not know the kind {}; the administrator can describe it in "
                    "the config's `kinds`",
                    printable(inQuotes(kind)))};
  }
  if (isBound(pod)) {
    return Exemption{"not a gang: the pod has a nodeName, so no scheduler sees it; use a nodeSelector"};
  }
  return std::nullopt;
}

}  // namespace gangline::webhook
