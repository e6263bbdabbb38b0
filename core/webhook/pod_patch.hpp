#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gangline/json.hpp"
#include "manifest/field_path.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline::webhook {

/// The pod as it was before the webhook changed it, apart from its gate. Throws if its record is damaged.
Json unserved(Json pod);

/// The same without the group that a scheduler's own webhook gives to pods that name none.
Json asAuthored(Json pod, const PlannerConfig& config);

/// The pod with or without gangline's scheduling gate.
Json withGate(Json pod, bool hasGate);

/// The changes that were made to one pod, to be repeated on its siblings.
class PodPatch {
 public:
  /// The patch suits only pods that agree with `given` in the labels `decisive`, and in every field that it
  /// changes.
  PodPatch(const Json& given, const Json& changed, const std::vector<std::string>& decisive = {});

  [[nodiscard]] bool suits(const Json& pod) const;
  void applyTo(Json& pod) const;

  /// For a cache, since text takes far less memory.
  [[nodiscard]] std::string text() const;
  explicit PodPatch(std::string_view text);

 private:
  /// Null stands for an absent field.
  struct Change {
    FieldPath path;
    Json before;
    Json after;
    std::optional<std::size_t> position = {};  ///< Of a new element in its list.
  };

  std::vector<Change> changes_;
};

}  // namespace gangline::webhook
