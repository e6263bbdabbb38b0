#pragma once

// For a kind that holds objects of other kinds, as a CronJob holds a Job.

#include <memory>
#include <optional>

#include "kinds/condition.hpp"
#include "kinds/kinds.hpp"

namespace gangline {

/// docs/kinds.md describes each field as a key of `embeds`.
struct Embedding {
  std::optional<FieldPath> each;
  FieldPath path;
  bool isOnlySpec;                   ///< `path` leads to a spec, and not to a whole object.
  std::shared_ptr<const Kind> kind;  ///< Null if each object states its own.
  FieldPath nameFrom;
  std::optional<FieldPath> times;
  std::optional<FieldPath> podSets;
  bool areSeparate;
  Condition isAutoscaled;
};

/// One workload, with the name of `object`, and the roles of all that it holds.
Workload readEmbedded(Parsed object, const Embedding& embedding, const Kinds& kinds);

/// Gives `outer` what follows from the kinds that it holds.
void inheritFromEmbedded(Kind& outer, const Embedding& embedding);

}  // namespace gangline
