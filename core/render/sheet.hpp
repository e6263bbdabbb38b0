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

  /// If gangline made it, for which group and under which scheduler.
  std::string madeFor;
  std::string madeUnder;
  /// The groups, former and present, whose made objects this workload supersedes.
  std::vector<std::string> supersedes;
  /// The user's own group object, which must be created first.
  const Item* needs = nullptr;

  bool isWorkload = false;
  bool wasRendered = false;  ///< It came with a record of an earlier rendering.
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
