#pragma once

// What is left alone, by what it says itself.

#include <optional>
#include <string>

#include "admission/tenancy.hpp"

namespace gangline::admission {

/// It has been rendered or submitted, or asks to be skipped and may.
bool isExempt(const Json& object, const Tenancy& tenancy);

/// The group of the user's that a pod or a template names, for any installed scheduler; empty if none.
std::string_view usersGroupOf(const Json& pod, const Toolbox& toolbox);

struct Exemption {
  std::string warning = {};  ///< If that may come as a surprise.
};

/// Empty if the pod is to be looked into.
std::optional<Exemption> exemptionOf(const Json& pod, bool isDryRun, const Tenancy& tenancy,
                                     const Toolbox& toolbox);

}  // namespace gangline::admission
