#pragma once

// The pods and workloads that the webhook leaves alone, as far as the request itself shows that.

#include <optional>
#include <string>

#include "webhook/tenancy.hpp"

namespace gangline::webhook {

/// A namespace, a workload or a pod has the label that opts it in.
bool hasOptedIn(const Json& object);

/// The object asks to be skipped, and is allowed to.
bool optsOut(const Json& object, const Tenancy& tenancy);

/// The object has been planned already, by `render` or `submit`, or opts out.
bool isExempt(const Json& object, const Tenancy& tenancy);

/// The pod is from a rendered template whose pods are a gang only if the webhook lets them join a group. It
/// is planned like a pod that was never rendered.
bool isRenderedToJoin(const Json& pod);

/// The group of the user's that a pod or a template names, for any installed scheduler; empty if none.
std::string_view usersGroupOf(const Json& pod, const PlannerConfig& config);

struct Exemption {
  std::string warning = {};  ///< Set if the user may have expected a gang.
};

/// Empty if the pod is to be planned.
std::optional<Exemption> exemptionOf(const Json& pod, bool isDryRun, const Tenancy& tenancy,
                                     const PlannerConfig& config);

}  // namespace gangline::webhook
