#pragma once

#include "kube/client.hpp"

namespace gangline {

/// What the API server says to an update, in a dry run.
struct UpdateCheck {
  Json stored;                          ///< As it was read, in the API version of the manifest.
  Json result = {};                     ///< As it would be stored.
  std::function<Json(Json)> edit = {};  ///< Empty if the update would store nothing new.
  bool isVisible = false;               ///< It changes more than gangline's records.
  std::string refusal = {};             ///< Why the update is not allowed, if it is not.
};

/// Adjusts the result of merging a manifest into a stored object.
using MergeAdjustment = std::function<void(Json& result, const Json& stored)>;

/// Tries to bring `observed` in line with `wanted`. It changes nothing. Throws Error, also if `wanted` could
/// not even be created.
UpdateCheck checkUpdate(const Json& observed, const Json& wanted, MergeAdjustment adjust,
                        const Client& client);

/// Throws Error unless the cluster would create `object` once its name is free.
void checkCreation(const Json& object, const Client& client);

}  // namespace gangline
