#pragma once

#include "gangline/json.hpp"

namespace gangline {

/// The answer to a question about a cluster.
struct Fact {
  enum class State {
    unknown,  ///< The cluster could not be asked, does not serve the kind, or forbids the question.
    missing,
    found,
  };
  State state = State::unknown;
  Json object = {};  ///< A list, for a search or for events.
};

}  // namespace gangline
