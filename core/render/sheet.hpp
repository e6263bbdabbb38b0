#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gangline/plan.hpp"
#include "manifest/object_id.hpp"
#include "manifest/origin.hpp"
#include "pipeline/planner.hpp"

namespace gangline {

/// An object kept as text. Nothing may be printed until all input is known to be good, and trees would
/// take ten times the memory.
class Packed {
 public:
  enum class Form {
    json,  ///< Quick to unpack.
    yaml,  ///< Ready to print.
  };

  Packed() = default;
  explicit Packed(const Json& object, Form form = Form::json);

  [[nodiscard]] Json unpack() const;
  [[nodiscard]] bool isEquivalentTo(const Packed& other) const;
  /// Empty unless it is in that form.
  [[nodiscard]] std::string_view yaml() const { return form_ == Form::yaml ? std::string_view(text_) : ""; }

 private:
  std::string text_;
  Form form_ = Form::json;
};

/// One object of the input, and what becomes of it.
struct Item {
  enum class Fate {
    kept,
    changed,
    replaced,  ///< It is not printed: an Application gives way to its pods.
  };

  Item(Origin from, ObjectId given) : origin(std::move(from)), id(std::move(given)) {}

  Origin origin;
  ObjectId id;
  Packed object;
  Fate fate = Fate::kept;
  std::vector<Packed> before;
  std::vector<Packed> after;
  std::vector<ObjectId> added;

  /// If gangline made it, for which group and under which scheduler.
  std::string madeFor;
  std::string madeUnder;
  /// The group that a workload's record names. Unless it is planned anew, it still needs that group's
  /// objects.
  std::string formerGroup;
  std::string group;       ///< The one that gangline has now planned for it.
  std::string rivalGroup;  ///< Another scheduler's, which --overwrite took it out of.
  std::string leftOutOf;   ///< The gang of loose pods that it would join, had the selector matched it.
  /// The user's own group object, which must be created first.
  const Item* needs = nullptr;

  bool isWorkload = false;   ///< Of a known kind, and selected.
  bool isInGang = false;     ///< That, and not skipped.
  bool wasRendered = false;  ///< It came with a record of an earlier rendering.
  std::vector<std::string> roles;
  std::vector<Diagnostic> warnings;
  std::unique_ptr<Plan> plan;
  std::unique_ptr<PlanRequest> request;  ///< To plan it again once the cluster has had its say.
};

/// One document of the input.
struct Sheet {
  Document document;
  std::optional<Json> list = {};  ///< If it is a List, the List without its items.
  std::vector<Item> items = {};
};

/// The groups whose objects from an earlier rendering are now out of date.
std::set<std::string_view> supersededGroups(const std::vector<Sheet>& sheets);

}  // namespace gangline
