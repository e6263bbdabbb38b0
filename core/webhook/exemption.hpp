#pragma once

// What is left alone, by what it says itself.

#include <optional>
#include <string>

#include "webhook/tenancy.hpp"

namespace gangline::webhook {

/// It has been rendered or submitted, or asks to be skipped and may.
bool isExempt(const Json& object, const Tenancy& tenancy);

/// The group of the user's that a pod or a template names, for any installed scheduler; empty if none.
std::string_view usersGroupOf(const Json& pod, const PlannerConfig& config);

struct Exemption {
  std::string warning = {};  ///< If that may come as a surprise.
};

/// Empty if the pod is to be looked into.
std::optional<Exemption> exemptionOf(const Json& pod, bool isDryRun, const Tenancy& tenancy,
                                     const PlannerConfig& config);

}  // namespace gangline::webhook
