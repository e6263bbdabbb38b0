#pragma once

// A plugin does no I/O. It names what it wants to know of a cluster, and is asked again with the facts.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gang/step.hpp"
#include "manifest/fact.hpp"

namespace gangline {

/// The objects of one kind.
struct Search {
  std::string apiGroup;
  std::string kind;
  std::string namespaceName;  ///< Empty for all.
  std::string label = {};     ///< Only those that have this one, with `value`.
  std::string value = {};
};

/// Where facts come from. What has no source stays unknown.
struct Informant {
  std::function<Fact(const ObjectId&)> find;
  std::function<Fact()> dryRun = {};
  std::function<Fact(const Search&)> search = {};
  std::function<Fact(const ObjectId&)> events = {};
};

/// Gives `read` the first answer that asks for nothing new; from a plugin that does not know the operation,
/// an absent one. `request` has the fields beside `options`, `gang` and `cluster`.
void inquire(const Step& step, const char* operation, const Gang& gang, Json request,
             const Informant& informant, const std::function<void(const Field&)>& read);

/// What there is to say against a gang that can be created all the same.
struct Remarks {
  std::vector<std::string> warnings;
  std::string whyNoGang;

  /// Once all is said: the guarantee that is left of `planned`. Its loss becomes a warning.
  Guarantee settle(Guarantee planned);
};

/// Throws Error, with the cause `cluster`, if the step finds that the cluster is not ready for the gang.
void inspect(const Step& step, const Gang& gang, const Informant& informant, Remarks& remarks);

}  // namespace gangline
