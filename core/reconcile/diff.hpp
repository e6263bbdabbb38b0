#pragma once

#include "reconcile/desired.hpp"

namespace gangline {

/// One request that brings a gang nearer to what is desired.
struct Action {
  enum class Verb {
    remove,
    removeFinalizers,  ///< Take the scheduler's finalizers off a deleted object.
    await,             ///< Wait until a deleted object is gone, since its name is wanted.
    create,
    patchToPlan,   ///< Give an added object the content of its plan.
    resize,        ///< Send one of the `patches`.
    update,        ///< Make the edit that `apply`, `suspend` or `resume` asks for.
    adopt,         ///< Add ownerReferences.
    markLaunched,  ///< Mark an Application's record as launched.
    claim,         ///< Reserve places in the group for pods that are to join it.
    ungate,        ///< Lift gangline's scheduling gate.
  };

  Verb verb;
  ObjectId id;
  const DesiredObject* planned = nullptr;  ///< For `create`, `patchToPlan` and `update`.
  Json owners = {};                        ///< For `create` and `adopt`, the ownerReferences to add.
  const GatedPod* gated = nullptr;         ///< For `ungate`.
};

/// The next actions, which may be sent in any order or all at once. None when the two agree. It is pure.
std::vector<Action> diff(const DesiredGang& wanted, const ObservedGang& observed);

/// The merge patch that an action makes to the object as it now is; null if none is left to make.
Json patchFor(const Action& action, const Json& object, const DesiredGang& wanted);

/// The object that a `create` sends.
Json objectFor(const Action& action);

}  // namespace gangline
