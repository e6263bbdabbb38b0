#pragma once

#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gangline/plan.hpp"
#include "manifest/list_text.hpp"
#include "manifest/object_id.hpp"
#include "manifest/origin.hpp"
#include "pipeline/planner.hpp"

namespace gangline {

/// An object kept as text. Nothing may be printed until all input is known to be good, and trees would
/// take ten times the memory.
class Packed {
 public:
  Packed() = default;
  /// As JSON, which is quick to unpack.
  explicit Packed(const Json& object);
  /// As text that is ready to print: a document, or an item of a List.
  static Packed ofYaml(std::string text);

  [[nodiscard]] Json unpack() const;
  [[nodiscard]] bool isEquivalentTo(const Packed& other) const;
  /// Empty unless the object was packed as YAML.
  [[nodiscard]] std::string_view yaml() const { return isYaml_ ? std::string_view(text_) : ""; }

 private:
  std::string text_;
  bool isYaml_ = false;
};

/// One object of the input, and what becomes of it.
struct Item {
  enum class Fate {
    kept,
    changed,
    replaced,  ///< Not printed: an Application is replaced by its pods.
  };

  Item(Origin from, ObjectId given) : origin(std::move(from)), id(std::move(given)) {}

  Origin origin;
  ObjectId id;
  Packed object;
  Fate fate = Fate::kept;
  std::vector<Packed> before;
  std::vector<Packed> after;
  std::vector<ObjectId> added;

  /// If gangline created the object: the group and the scheduler that it was created for.
  std::string madeFor;
  std::string madeUnder;
  /// The group that a workload's record names. Unless the workload is planned again, it still needs that
  /// group's objects.
  std::string formerGroup;
  std::string group;       ///< The group that this render has planned for the workload.
  std::string rivalGroup;  ///< Another scheduler's group, which --overwrite took the workload out of.
  std::string leftOutOf;   ///< The gang of loose pods that it would join, had the selector matched it.
  /// The user's own group object, which must be created first.
  const Item* needs = nullptr;

  bool hasOwnText = false;   ///< It is a document, or an item of a List that is cut.
  bool isWorkload = false;   ///< Of a known kind, and selected.
  bool isInGang = false;     ///< A workload that is not skipped.
  bool wasRendered = false;  ///< It came with a record of an earlier rendering.
  std::vector<std::string> roles;
  std::vector<Diagnostic> warnings;
  std::unique_ptr<Plan> plan;
  std::unique_ptr<PlanRequest> request;  ///< Kept to plan again with sizes and versions from the cluster.
};

/// One document of the input.
struct Sheet {
  Document document;
  std::optional<Json> list = {};                  ///< If it is a List, the List without its items.
  std::shared_ptr<const YamlTree> listTree = {};  ///< Kept for a List, since it is slow to parse again.
  std::unique_ptr<const ListText> cut =
      {};  ///< Instead of that, for a List whose items are edited one by one.
  std::list<Item> items = {};
};

/// The groups whose objects from an earlier rendering are now out of date.
std::set<std::string_view> supersededGroups(const std::vector<Sheet>& sheets);

}  // namespace gangline
