#include "manifest/differences.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "manifest/objects.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// A `[key=value]` segment for each element; empty unless they all have one of their own.
std::optional<std::vector<std::string>> elementSegments(const Json& list, std::string_view key) {
  std::vector<std::string> segments;
  for (const auto& element : list) {
    const Json* value = child(element, key);
    if (value == nullptr) return std::nullopt;
    segments.push_back(FieldPath::where(key, plainText(*value)));
  }
  if (std::set(segments.begin(), segments.end()).size() != segments.size()) return std::nullopt;
  return segments;
}

const Json* present(const Json* value) { return value != nullptr && !value->is_null() ? value : nullptr; }

class Comparison {
 public:
  void mappings(const Json& before, const Json& after, const FieldPath& path) {
    MemberCursor earlier(before);
    for (const auto& [key, value] : after.get_ref<const Json::object_t&>()) {
      fields(present(earlier.find(key)), present(&value), path, key);
    }
    MemberCursor later(after);
    for (const auto& [key, value] : before.get_ref<const Json::object_t&>()) {
      if (later.find(key) == nullptr) fields(present(&value), nullptr, path, key);
    }
  }

  std::vector<Difference> take() { return std::move(found_); }

 private:
  void fields(const Json* before, const Json* after, const FieldPath& parent, std::string_view segment) {
    if (before == after || (before != nullptr && after != nullptr && equivalent(*before, *after))) return;
    FieldPath path = parent / segment;
    const bool sameContainer = after != nullptr && after->is_structured() &&
                               (before != nullptr ? before->type() == after->type() : !after->empty());
    if (sameContainer) {
      const Json none(after->type());
      const Json& base = before != nullptr ? *before : none;
      if (after->is_object()) mappings(base, *after, path);
      if (after->is_object() || keyedLists(base, *after, path) || listsOfRoles(base, *after, path)) return;
    }
    found_.push_back({std::move(path), before, after});
  }

  /// False unless `after` is `before` with elements changed or inserted: only that can be undone by key.
  bool keyedLists(const Json& before, const Json& after, const FieldPath& path) {
    const std::string_view key = mergeKey(path.last());
    if (key.empty()) return false;
    const auto old = elementSegments(before, key);
    const auto current = elementSegments(after, key);
    if (!old || !current) return false;
    auto cursor = current->begin();
    for (const auto& segment : *old) {
      cursor = std::find(cursor, current->end(), segment);
      if (cursor == current->end()) return false;
    }
    for (std::size_t i = 0, kept = 0; i < after.size(); ++i) {
      if (kept < old->size() && (*old)[kept] == (*current)[i]) {
        fields(&before[kept++], &after[i], path, (*current)[i]);
      } else {
        found_.push_back({path / (*current)[i], nullptr, &after[i]});
      }
    }
    return true;
  }

  /// Compares an operator's list of roles element by element. Users edit the counts in such a list, and if it
  /// were recorded as one value, any edit would keep all of gangline's changes in it from being undone.
  bool listsOfRoles(const Json& before, const Json& after, const FieldPath& path) {
    if (before.size() != after.size() || !holdsPods(before)) return false;
    auto names = elementSegments(before, "name");
    if (!names) names = elementSegments(before, "groupName");
    for (std::size_t i = 0; i < after.size(); ++i) {
      fields(present(&before[i]), present(&after[i]), path, names ? (*names)[i] : std::to_string(i));
    }
    return true;
  }

  std::vector<Difference> found_;
};

void addOperations(const Json& before, const Json& after, const Json::json_pointer& path, Json& patch) {
  const auto add = [&](const char* operation, const Json::json_pointer& target, const Json* value) {
    Json& entry = patch.emplace_back(Json{{"op", operation}, {"path", target.to_string()}});
    if (value != nullptr) member(entry, "value") = *value;
  };
  if (before.is_object() && after.is_object()) {
    MemberCursor later(after);
    for (const auto& [key, value] : before.get_ref<const Json::object_t&>()) {
      if (later.find(key) == nullptr) add("remove", path / key, nullptr);
    }
    MemberCursor earlier(before);
    for (const auto& [key, value] : after.get_ref<const Json::object_t&>()) {
      if (const Json* old = earlier.find(key); old == nullptr) {
        add("add", path / key, &value);
      } else if (!equivalent(*old, value)) {
        addOperations(*old, value, path / key, patch);
      }
    }
  } else if (before.is_array() && after.is_array() && before.size() == after.size()) {
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (!equivalent(before[i], after[i])) addOperations(before[i], after[i], path / i, patch);
    }
  } else {
    add("replace", path, &after);
  }
}

}  // namespace

Json jsonPatchBetween(const Json& before, const Json& after) {
  Json patch = Json::array();
  addOperations(before, after, Json::json_pointer(), patch);
  return patch;
}

std::vector<Difference> differences(const Json& before, const Json& after) {
  Comparison comparison;
  comparison.mappings(before, after, {});
  return comparison.take();
}

}  // namespace gangline
