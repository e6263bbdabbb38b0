#pragma once

#include <cstddef>
#include <functional>
#include <map>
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
    set,        ///< Overwrites any existing value.
    byDefault,  ///< Writes only if the field has no value.
  };
  struct PodRange {
    std::size_t first;
    std::size_t count;
  };

  /// The index of the role whose pods change; if empty, the edit changes the workload object.
  std::optional<std::size_t> role;
  FieldPath path;
  Json value;  ///< Null removes the field.
  Mode mode = Mode::set;
  std::optional<PodRange> pods = {};  ///< If empty, the edit changes all of the role's pods.
};

/// How pods join a group that has a fixed number of places. sdk/steps.hpp describes it.
struct Joining {
  Json metadata;
  std::map<std::string, FieldPath> countFields;
};

/// What a step wants done.
struct Contribution {
  std::vector<Edit> edits;
  std::vector<Json> before = {};
  std::vector<Json> after = {};
  std::vector<std::string> warnings = {};

  // These three are ignored unless the step is the scheduler.
  std::optional<Guarantee> guarantee = {};
  std::string queue = {};  ///< Where the gang really goes, if not to its own queue.
  std::optional<Joining> joining = {};
};

/// One step of the pipeline, either built in or from a plugin. Its functions must be pure.
struct Step {
  std::string name;
  std::function<Contribution(const Gang&)> run;
  /// A plugin's other operations on a gang. `more` has the request's further fields; see loader/inquiry.hpp.
  std::function<void(const char* operation, const Gang&, const Json& more,
                     const std::function<void(const Field& answer)>& read)>
      consult = {};
  std::string options = {};  ///< A plugin's options, as canonical JSON.
};

}  // namespace gangline
