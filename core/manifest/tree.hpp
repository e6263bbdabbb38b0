#pragma once

// Reading and changing Json trees. As in Kubernetes, a null field is an absent one.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gangline/json.hpp"
#include "manifest/field_path.hpp"

namespace gangline {

/// The member or element that one segment of a FieldPath names, or nullptr.
const Json* child(const Json& parent, std::string_view segment);
Json* child(Json& parent, std::string_view segment);

const Json* find(const Json& root, const FieldPath& path);
Json* find(Json& root, const FieldPath& path);

/// Returns `path` with each `[key=value]` segment replaced by that element's index, if `root` has the
/// element.
FieldPath byPositions(const Json& root, const FieldPath& path);

/// The string at `path`; empty if there is anything else.
std::string_view textAt(const Json& root, const FieldPath& path);

/// The integer at `path`, held within the range of `int`; empty if there is anything else.
std::optional<int> intAt(const Json& root, const FieldPath& path);

/// The list at `path`; an empty one if there is anything else.
const Json& listAt(const Json& root, const FieldPath& path);
const Json& listAt(Json&& root, const FieldPath& path) = delete;

/// The members of the mapping at `path`; none if there is anything else.
const Json::object_t& membersAt(const Json& root, const FieldPath& path);
const Json::object_t& membersAt(Json&& root, const FieldPath& path) = delete;

/// The member `key` of a mapping, added as null if absent. Unlike `operator[]`, it copies no siblings.
Json& member(Json& mapping, std::string_view key);
/// The same for a key that the mapping is known not to have, in constant time.
Json& appendMember(Json& mapping, std::string_view key);

/// The field at `path`, created with its parents if absent; nullptr if something else is in the way.
/// A new `[key=value]` element goes first in its list, as it does in a strategic merge.
Json* reach(Json& root, const FieldPath& path);

/// Sets a field whose parents are known to be mappings or absent.
void assign(Json& root, const FieldPath& path, Json value);

void erase(Json& parent, std::string_view segment);
void erase(Json& root, const FieldPath& path);
/// Erases the unwanted keys from the mapping at `path`. Does nothing if there is no mapping.
void eraseKeysIf(Json& root, const FieldPath& path,
                 const std::function<bool(const std::string&)>& isUnwanted);

/// Null, empty, or made only of such values. Helm charts write what is not set in these ways.
bool isBlank(const Json& value);

/// Equal but for the order of keys.
bool equivalent(const Json& left, const Json& right);

/// Compact JSON with sorted keys: the same for equivalent values.
std::string canonicalText(const Json& value);

/// A string as it is; any other value as JSON.
std::string plainText(const Json& value);

/// Looks up a mapping's keys. Each lookup takes constant time if the keys are asked for in roughly the
/// mapping's order.
class MemberCursor {
 public:
  explicit MemberCursor(const Json& mapping) : members_(&mapping.get_ref<const Json::object_t&>()) {}
  const Json* find(std::string_view key);

 private:
  const Json::object_t* members_;
  std::size_t next_ = 0;
};

}  // namespace gangline
