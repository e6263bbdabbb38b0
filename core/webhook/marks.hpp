#pragma once

// What opts an object in, and what the webhook leaves on those that it has served.

#include <compare>
#include <string>
#include <string_view>

#include "gangline/json.hpp"

namespace gangline::webhook {

struct GroupKey {
  std::string namespaceName;
  std::string group;  ///< As its label has it.

  static GroupKey of(const Json& member);

  friend auto operator<=>(const GroupKey&, const GroupKey&) = default;
};

bool hasOptedIn(const Json& object);
bool hasOptedOut(const Json& object);

/// The run for which the webhook has changed or made the object; empty if it has not.
std::string_view servedRunOf(const Json& object);
void markAsServed(Json& object, const std::string& run);

/// The pod as it was before the webhook changed it, but for its gate.
Json unserved(Json pod);

bool isGated(const Json& pod);
void setGate(Json& pod, bool isHeld);

/// Its `apiVersion`, `kind` and `metadata`.
Json headOf(const Json& object);

}  // namespace gangline::webhook
