#include "manifest/tree.hpp"

#include <algorithm>
#include <climits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "manifest/text.hpp"

namespace gangline {
namespace {

struct ElementKey {
  std::string_view key;
  std::string_view value;
};

std::optional<ElementKey> elementKey(std::string_view segment) {
  const auto equals = segment.find('=');
  if (!segment.starts_with('[') || !segment.ends_with(']') || equals == std::string_view::npos) {
    return std::nullopt;
  }
  return ElementKey{segment.substr(1, equals - 1), segment.substr(equals + 1, segment.size() - equals - 2)};
}

/// The position that `segment` names in a list, or one at or past its end.
std::size_t position(const Json& list, std::string_view segment) {
  if (const auto wanted = elementKey(segment)) {
    const auto found = std::ranges::find_if(list, [&](const Json& element) {
      const Json* value = child(element, wanted->key);
      return value != nullptr && plainText(*value) == wanted->value;
    });
    return static_cast<std::size_t>(found - list.begin());
  }
  return parseNumber<std::size_t>(segment).value_or(list.size());
}

/// Moves the members to a new vector, leaving out `dropped` and opening a place for `added`.
/// The vector's own growth would copy every value deeply, because the keys are const.
void rebuild(Json::object_t& members, std::optional<std::string_view> dropped,
             std::optional<std::string_view> added) {
  Json::object_t rebuilt;
  rebuilt.reserve(added ? 2 * members.size() + 2 : members.size());
  const bool beforeSpec =
      added == "metadata" && std::ranges::count(members, "spec", &Json::object_t::value_type::first) > 0;
  for (auto& [key, value] : members) {
    if (beforeSpec && key == "spec") rebuilt.emplace_back("metadata", nullptr);
    if (key != dropped) rebuilt.emplace_back(key, std::move(value));
  }
  if (added && !beforeSpec) rebuilt.emplace_back(*added, nullptr);
  members.swap(rebuilt);
}

Json* reachChild(Json& parent, std::string_view segment) {
  const auto keyed = elementKey(segment);
  if (parent.is_null()) parent = keyed || segment == "-" ? Json::array() : Json::object();
  if (parent.is_object()) return &member(parent, segment);
  if (!parent.is_array()) return nullptr;
  if (Json* found = child(parent, segment)) return found;
  if (keyed) return &*parent.insert(parent.begin(), Json::object({{keyed->key, keyed->value}}));
  return segment == "-" ? &parent.emplace_back() : nullptr;
}

Json sorted(const Json& value) {
  if (!value.is_structured()) return value;
  Json result(value.type());
  if (value.is_array()) {
    for (const auto& element : value) result.push_back(sorted(element));
    return result;
  }
  std::vector<const Json::object_t::value_type*> members;
  for (const auto& entry : value.get_ref<const Json::object_t&>()) members.push_back(&entry);
  std::ranges::sort(members, {}, &Json::object_t::value_type::first);
  auto& out = result.get_ref<Json::object_t&>();
  out.reserve(members.size());
  for (const auto* entry : members) out.emplace_back(entry->first, sorted(entry->second));
  return result;
}

}  // namespace

const Json* child(const Json& parent, std::string_view segment) {
  const Json* found = nullptr;
  if (parent.is_object()) {
    found = MemberCursor(parent).find(segment);
  } else if (parent.is_array()) {
    if (const auto index = position(parent, segment); index < parent.size()) found = &parent[index];
  }
  return found != nullptr && !found->is_null() ? found : nullptr;
}

Json* child(Json& parent, std::string_view segment) {
  return const_cast<Json*>(child(std::as_const(parent), segment));
}

const Json* find(const Json& root, const FieldPath& path) {
  const Json* node = &root;
  for (const auto& segment : path.segments()) {
    node = child(*node, segment);
    if (node == nullptr) break;
  }
  return node;
}

Json* find(Json& root, const FieldPath& path) { return const_cast<Json*>(find(std::as_const(root), path)); }

FieldPath byPositions(const Json& root, const FieldPath& path) {
  FieldPath result;
  const Json* node = &root;
  for (const auto& segment : path.segments()) {
    const bool isInList = node != nullptr && node->is_array();
    result = result / (isInList ? std::to_string(position(*node, segment)) : segment);
    node = node != nullptr ? child(*node, segment) : nullptr;
  }
  return result;
}

std::optional<int> intAt(const Json& root, const FieldPath& path) {
  const Json* node = find(root, path);
  if (node == nullptr || !node->is_number_integer()) return std::nullopt;
  return static_cast<int>(std::clamp<double>(node->get<double>(), INT_MIN, INT_MAX));
}

std::string_view textAt(const Json& root, const FieldPath& path) {
  const Json* node = find(root, path);
  if (node == nullptr || !node->is_string()) return {};
  return node->get_ref<const std::string&>();
}

const Json& listAt(const Json& root, const FieldPath& path) {
  static const Json none = Json::array();
  const Json* value = find(root, path);
  return value != nullptr && value->is_array() ? *value : none;
}

Json& member(Json& mapping, std::string_view key) {
  if (mapping.is_null()) mapping = Json::object();
  auto& members = mapping.get_ref<Json::object_t&>();
  const auto found = std::ranges::find(members, key, &Json::object_t::value_type::first);
  return found != members.end() ? found->second : appendMember(mapping, key);
}

Json& appendMember(Json& mapping, std::string_view key) {
  if (mapping.is_null()) mapping = Json::object();
  auto& members = mapping.get_ref<Json::object_t&>();
  if (members.size() < members.capacity() && key != "metadata")
    return members.emplace_back(key, nullptr).second;
  rebuild(members, std::nullopt, key);
  return std::ranges::find(members, key, &Json::object_t::value_type::first)->second;
}

Json* reach(Json& root, const FieldPath& path) {
  Json* node = &root;
  for (const auto& segment : path.segments()) {
    node = reachChild(*node, segment);
    if (node == nullptr) break;
  }
  return node;
}

void assign(Json& root, const FieldPath& path, Json value) {
  Json* field = reach(root, path);
  if (field == nullptr) throw std::logic_error("no way to " + path.display());
  *field = std::move(value);
}

void erase(Json& parent, std::string_view segment) {
  if (parent.is_object()) {
    rebuild(parent.get_ref<Json::object_t&>(), segment, std::nullopt);
  } else if (parent.is_array()) {
    if (const auto index = position(parent, segment); index < parent.size()) parent.erase(index);
  }
}

void erase(Json& root, const FieldPath& path) {
  if (Json* parent = find(root, path.parent())) erase(*parent, std::string_view(path.last()));
}

bool isBlank(const Json& value) {
  if (value.is_structured()) return std::ranges::all_of(value, isBlank);
  return value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

bool equivalent(const Json& left, const Json& right) {
  if (!left.is_structured() || left.type() != right.type()) return left == right;
  if (left.size() != right.size()) return false;
  if (left.is_array()) return std::equal(left.begin(), left.end(), right.begin(), equivalent);
  MemberCursor cursor(right);
  return std::ranges::all_of(left.get_ref<const Json::object_t&>(), [&](const auto& entry) {
    const Json* other = cursor.find(entry.first);
    return other != nullptr && equivalent(entry.second, *other);
  });
}

std::string canonicalText(const Json& value) {
  return value.is_structured() ? sorted(value).dump() : value.dump();
}

std::string plainText(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

const Json* MemberCursor::find(std::string_view key) {
  for (std::size_t tried = 0; tried < members_->size(); ++tried) {
    if (next_ >= members_->size()) next_ = 0;
    const auto& [name, value] = members_->begin()[static_cast<std::ptrdiff_t>(next_++)];
    if (name == key) return &value;
  }
  return nullptr;
}

const Json::object_t& membersAt(const Json& root, const FieldPath& path) {
  static const Json::object_t none;
  const Json* mapping = find(root, path);
  return mapping != nullptr && mapping->is_object() ? mapping->get_ref<const Json::object_t&>() : none;
}

void eraseKeysIf(Json& root, const FieldPath& path,
                 const std::function<bool(const std::string&)>& isUnwanted) {
  Json* mapping = find(root, path);
  if (mapping == nullptr || !mapping->is_object()) return;
  Json::object_t kept;
  kept.reserve(mapping->size());
  for (auto& [key, value] : mapping->get_ref<Json::object_t&>()) {
    if (!isUnwanted(key)) kept.emplace_back(key, std::move(value));
  }
  *mapping = std::move(kept);
}

}  // namespace gangline
