#pragma once

#include "reconcile/cluster_context.hpp"
#include "reconcile/diff.hpp"

namespace gangline {

/// Sends the requests that `diff` asks for, and reports each. It is for one gang and one thread.
class Applier {
 public:
  struct Options {
    std::string note = {};  ///< Reported with each deletion and update, in place of the reason for a release.
    /// How long to wait for a deleted object whose name is wanted. This is twice a pod's usual grace period.
    Duration patience = std::chrono::minutes(1);
  };

  /// What has been done so far, also after a failure.
  struct Outcome {
    bool hasChanged = false;
    std::vector<Stage> inDoubt = {};  ///< The stages of failed creates whose object may exist all the same.
    bool hasUnanswered = false;       ///< The server may still be working on one of those.
    std::vector<GatedPod> ungated = {};
  };

  Applier(ClusterContext cluster, Options options)
      : cluster_(std::move(cluster)), options_(std::move(options)) {}

  /// Acts until `diff` is empty, and keeps `observed` up to date. At the first failure it lets the requests
  /// in flight end, and throws.
  void apply(DesiredGang wanted, ObservedGang& observed);

  /// Takes back the updates that were sent, newest first, even after a stop. Throws Error.
  void revertUpdates();

  void setNote(std::string note) { options_.note = std::move(note); }

  [[nodiscard]] const ClusterContext& cluster() const { return cluster_; }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  /// What became of one request.
  struct Reply {
    enum class State { noEffect, done, inDoubt, unanswered };

    State state = State::noEffect;
    std::optional<Json> object = {};  ///< As it is afterwards; empty if it is gone.
  };

  /// An update that may have taken effect.
  struct Undo {
    Json identity;
    Json patch;
    std::string gang;
  };

  static Reply::State stateAfter(const ApiError& error);

  void readSchedulersObjects(ObservedGang& observed);
  void sendAll(const std::vector<Action>& actions, ObservedGang& observed);
  /// These two return the object afterwards, or nothing if it is gone.
  [[nodiscard]] std::optional<Json> send(const Action& action, const Json& object);
  [[nodiscard]] std::optional<Json> pretend(const Action& action, Json object) const;
  void record(const Action& action, std::optional<Json> result, ObservedGang& observed);
  void recordFailure(const Action& action, Reply::State state, const ObservedGang& observed);
  void noteUndo(const Action& action, const ObservedGang& observed);

  ClusterContext cluster_;
  Options options_;
  Outcome outcome_;
  DesiredGang wanted_;
  std::set<ObjectId> written_;
  std::set<ObjectId> vacated_;
  std::vector<Undo> undos_;
  MissingRights missingRights_;
};

/// Returns false if the object is still there at the deadline.
bool awaitGone(const Client& client, const Json& object, Deadline deadline);

}  // namespace gangline
