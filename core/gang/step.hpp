#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gangline/gang.hpp"
#include "gangline/plan.hpp"
#include "manifest/field.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

/// One field to write.
struct Edit {
  enum class Mode {
    set,        ///< Whatever is there.
    byDefault,  ///< Only where nothing is.
  };
  struct PodRange {
    std::size_t first;
    std::size_t count;
  };

  /// The index of the role whose pods change; without one, the workload object does.
  std::optional<std::size_t> role;
  FieldPath path;
  Json value;  ///< Null removes the field.
  Mode mode = Mode::set;
  std::optional<PodRange> pods = {};  ///< Without it, all of the role's.
};

/// What a step wants done.
struct Contribution {
  std::vector<Edit> edits;
  std::vector<Json> before = {};
  std::vector<Json> after = {};
  std::vector<std::string> warnings = {};

  // Only the scheduler's count.
  std::optional<Guarantee> guarantee = {};
  std::string queue = {};  ///< Where the gang really goes, if not to its own queue.
};

/// Pure functions of the gang: built in, or a plugin.
struct Step {
  std::string name;
  std::function<Contribution(const Gang&)> run;
  /// A plugin's other operations on a gang. `more` has the request's further fields; see loader/inquiry.hpp.
  std::function<void(const char* operation, const Gang&, const Json& more,
                     const std::function<void(const Field& answer)>& read)>
      consult = {};
  std::string options = {};  ///< A plugin's, as canonical JSON.
};

}  // namespace gangline
