#pragma once

// The one comparison of what is wanted with what is observed. Submitting, rolling back, resizing,
// deleting and collecting differ only in what they give it.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gangline/json.hpp"
#include "manifest/object_id.hpp"
#include "reconcile/stage.hpp"

namespace gangline {

struct DesiredObject {
  ObjectId id;  ///< With no namespace for an object that has none.
  Stage stage;
  Json object;
  /// Set if one that is there is to be changed to match: what it was first planned as, or null.
  std::optional<Json> first = {};
};

using Wanted = std::vector<DesiredObject>;

struct Sighting {
  enum class Standing {
    current,    ///< Of the run that is wanted. It is never removed, even if it is not among the parts.
    condemned,  ///< gangline's to delete, even if one of its name is wanted.
    departing,  ///< Someone else is deleting it.
  };

  Stage stage;
  Json object;
  Standing standing = Standing::current;
  bool isWritten = false;  ///< Just now. If it differs from what was sent, a webhook will have it so.
};

struct Observed {
  std::map<ObjectId, Sighting> objects;
  /// The scheduler's. They do not get to hold up what gangline deletes.
  std::set<std::string> finalizers = {};
};

struct Action {
  enum class Verb {
    remove,
    unblock,  ///< Take the scheduler's finalizers off it.
    await,    ///< Its name is wanted once it is gone.
    create,
    amend,
    adopt,
    seal,  ///< Mark the record as launched.
  };

  Verb verb;
  ObjectId id;
  const DesiredObject* part = nullptr;  ///< For `create` and `amend`.
  Json owners = {};                     ///< For `create` and `adopt`, ownerReferences to add.
};

/// What to do next, in any order or all at once. Nothing when the two agree.
std::vector<Action> compare(const Wanted& wanted, const Observed& observed);

/// The merge patch that an `unblock`, `amend`, `adopt` or `seal` makes to the object as it now is; null if
/// none is left to make.
Json patchFor(const Action& action, const Json& object, const Observed& observed);

/// What a `create` sends.
Json objectFor(const Action& action);

}  // namespace gangline
