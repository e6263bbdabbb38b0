#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gangline/plan.hpp"
#include "manifest/origin.hpp"

namespace gangline {

struct ObjectId {
  std::string apiGroup;
  std::string kind;
  std::string namespaceName;
  std::string name;

  static ObjectId of(const Json& object);
  friend auto operator<=>(const ObjectId&, const ObjectId&) = default;
};

/// An object kept as compact JSON text. Nothing may be printed until all input is known to be good, and
/// trees would take ten times the memory.
class Packed {
 public:
  Packed() = default;
  explicit Packed(const Json& object);

  [[nodiscard]] Json unpack() const;
  [[nodiscard]] bool isEquivalentTo(const Packed& other) const;

 private:
  std::string text_;
};

/// One object of the input, and what becomes of it.
struct Item {
  enum class Fate {
    kept,
    changed,
    replaced,  ///< It is not printed: an Application gives way to its pods.
  };

  Item(Origin from, const Json& given) : origin(std::move(from)), id(ObjectId::of(given)), object(given) {}

  /// Makes `result` the object. If that is what was given, the item is kept after all.
  void become(const Json& result);

  Origin origin;
  ObjectId id;
  Packed object;
  Fate fate = Fate::kept;
  std::vector<Packed> before;
  std::vector<Packed> after;

  /// If gangline made it, for which group and under which scheduler.
  std::string madeFor;
  std::string madeUnder;
  /// The groups, former and present, whose made objects this workload supersedes.
  std::vector<std::string> supersedes;
  /// The user's own group object, which must be created first.
  const Item* needs = nullptr;

  bool isWorkload = false;
  std::vector<std::string> roles;
  std::vector<Diagnostic> warnings;
  std::unique_ptr<Plan> plan;
};

/// One document of the input.
struct Sheet {
  Document document;
  std::optional<Json> list = {};  ///< If it is a List, the List without its items.
  std::vector<Item> items = {};
};

}  // namespace gangline
