#include "reconcile/merge.hpp"

#include <algorithm>
#include <array>

#include "gang/keys.hpp"
#include "manifest/differences.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/tree.hpp"
#include "reconcile/amendment.hpp"
#include "reconcile/stamp.hpp"

// In FieldsV1, `f:NAME` is a member of a mapping, and `k:{"name":"x"}` is an element of a list that has keys.
// A field with nothing below it is one value, even if it is a list or a mapping.

namespace gangline {
namespace {

constexpr std::array<std::string_view, 5> manifestManagers = {"gangline", "helm", "kubectl",
                                                              "kubectl-client-side-apply", "kubectl-create"};

/// Those managers write these annotations too, but not from a manifest.
constexpr std::array<std::string_view, 6> toolAnnotations = {
    keys::attempt,
    keys::fields,
    keys::servedBy,
    "kubectl.kubernetes.io/last-applied-configuration",
    "meta.helm.sh/release-name",
    "meta.helm.sh/release-namespace"};

/// The API server writes these mappings even if they are empty, and admission may then fill them in.
constexpr std::array<std::string_view, 3> alwaysPresent = {"metadata", "resources", "securityContext"};

void mergeValue(Json& stored, const Json& wanted, std::string_view name, const Json* fields);

bool isOneValue(const Json* fields, std::string_view name) {
  return fields != nullptr && fields->empty() && std::ranges::count(alwaysPresent, name) == 0;
}

void mergeMembers(Json& stored, const Json& wanted, const Json* fields) {
  const auto fieldsOf = [&](const std::string& name) {
    return fields != nullptr ? child(*fields, "f:" + name) : nullptr;
  };
  std::vector<std::string> dropped;
  for (auto& [name, value] : stored.get_ref<Json::object_t&>()) {
    const Json* own = fieldsOf(name);
    if (own == nullptr || child(wanted, name) != nullptr) continue;
    const bool isShared = value.is_structured() && !value.empty() && !isOneValue(own, name);
    if (isShared) mergeValue(value, Json(value.type()), name, own);
    if (!isShared || value.empty()) dropped.push_back(name);
  }
  for (const auto& name : dropped) stored.erase(name);
  for (const auto& [name, value] : wanted.get_ref<const Json::object_t&>()) {
    if (!value.is_null()) mergeValue(member(stored, name), value, name, fieldsOf(name));
  }
}

/// The elements of a list that manifests have set, and the members by which the list tells elements apart.
class ListKeys {
 public:
  ListKeys(std::string_view list, const Json* fields) {
    if (fields != nullptr) readElements(*fields);
    if (names_.empty() && !mergeKey(list).empty()) names_.emplace_back(mergeKey(list));
  }

  [[nodiscard]] bool empty() const { return names_.empty(); }

  /// A manifest may leave out a key that has a default, such as a port's protocol.
  [[nodiscard]] bool areSame(const Json& left, const Json& right) const {
    return std::ranges::all_of(names_, [&](const std::string& name) {
      const Json* one = child(left, name);
      const Json* other = child(right, name);
      return one == nullptr || other == nullptr || *one == *other;
    });
  }

  /// nullptr if no manifest has set the element.
  [[nodiscard]] const Json* fieldsOf(const Json& element) const {
    const auto found =
        std::ranges::find_if(elements_, [&](const auto& entry) { return areSame(entry.first, element); });
    return found == elements_.end() ? nullptr : found->second;
  }

 private:
  void readElements(const Json& fields) {
    for (const auto& [text, inner] : membersAt(fields, {})) {
      Json key = text.starts_with("k:") ? Json::parse(text.substr(2), nullptr, false) : Json();
      if (key.is_object()) elements_.emplace_back(std::move(key), &inner);
    }
    if (elements_.empty()) return;
    for (const auto& [name, value] : membersAt(elements_.front().first, {})) names_.push_back(name);
  }

  std::vector<std::string> names_;
  std::vector<std::pair<Json, const Json*>> elements_;
};

/// The manifest's elements come in its order, and those of others keep their positions.
void mergeElements(Json& stored, const Json& wanted, const ListKeys& keys) {
  Json::array_t result;
  std::vector<bool> isStated(stored.size());
  for (const Json& element : wanted) {
    std::size_t at = 0;
    while (at < stored.size() && (isStated[at] || !keys.areSame(stored[at], element))) ++at;
    if (at == stored.size()) {
      result.push_back(element);
      continue;
    }
    isStated[at] = true;
    mergeValue(result.emplace_back(stored[at]), element, "", keys.fieldsOf(stored[at]));
  }
  for (std::size_t at = 0; at < stored.size(); ++at) {
    if (isStated[at] || keys.fieldsOf(stored[at]) != nullptr) continue;
    result.insert(result.begin() + static_cast<std::ptrdiff_t>(std::min(at, result.size())), stored[at]);
  }
  stored = std::move(result);
}

void mergeValue(Json& stored, const Json& wanted, std::string_view name, const Json* fields) {
  const bool hasParts = stored.type() == wanted.type() && !isOneValue(fields, name);
  if (hasParts && wanted.is_object()) {
    mergeMembers(stored, wanted, fields);
  } else if (const ListKeys keys(name, fields); hasParts && wanted.is_array() && !keys.empty()) {
    mergeElements(stored, wanted, keys);
  } else {
    // A controller that adds to a list without keys, as Kueue does to tolerations, takes over all of it.
    const bool isExtended = (name == "tolerations" || stored.size() == wanted.size()) && hasParts &&
                            fields == nullptr && wanted.is_array() &&
                            std::ranges::all_of(wanted, &Json::is_object) &&
                            fulfils({{"spec", stored}}, {{"spec", wanted}});
    if (!isExtended) stored = wanted;
  }
}

bool wasSetByManifest(const Json& fields, const FieldPath& path) {
  FieldPath owned;
  for (const std::string& segment : path.segments()) owned = owned / ("f:" + segment);
  return find(fields, owned) != nullptr;
}

/// Of the metadata it keeps the labels and annotations, and it has no status.
Json editablePartOf(Json object, const std::string& prefix = "") {
  eraseKeysIf(object, {prefix + "metadata"}, [&](const std::string& key) {
    return key != prefix + "labels" && key != prefix + "annotations";
  });
  object.erase(prefix + "status");
  return object;
}

}  // namespace

Json manifestFieldsOf(const Json& stored) {
  Json fields = Json::object();
  for (const Json& entry : listAt(stored, {"metadata", "managedFields"})) {
    const Json* set = child(entry, "fieldsV1");
    if (set != nullptr && child(entry, "subresource") == nullptr &&
        std::ranges::count(manifestManagers, textAt(entry, {"manager"})) > 0) {
      fields.update(*set, true);
    }
  }
  for (const std::string_view key : toolAnnotations) {
    erase(fields, {"f:metadata", "f:annotations", "f:" + std::string(key)});
  }
  // With no key left, the annotations would read as one value.
  if (Json* annotations = find(fields, {"f:metadata", "f:annotations"})) {
    member(*annotations, ".") = Json::object();
  }
  return editablePartOf(std::move(fields), "f:");
}

Json merged(Json stored, const Json& wanted, const Json& manifestFields) {
  // A field that a controller has taken over is replaced once the manifest changes it. A merge would keep
  // what was removed.
  const auto sending = sentFieldsOf(wanted);
  for (const auto& [field, sum] : sentFieldsOf(stored)) {
    const auto path = field.starts_with("spec.") ? FieldPath::fromDisplay(field) : std::nullopt;
    const bool isEdited = !sending.contains(field) || sending.at(field) != sum;
    if (path && isEdited && !wasSetByManifest(manifestFields, *path)) erase(stored, *path);
  }
  mergeMembers(stored, editablePartOf(wanted), &manifestFields);
  return stored;
}

Json mergePatchBetween(const Json& before, const Json& after) {
  Json patch;
  for (const auto& [name, value] : membersAt(after, {})) {
    const Json* old = child(before, name);
    if (old != nullptr && old->is_object() && value.is_object()) {
      if (Json inner = mergePatchBetween(*old, value); !inner.is_null()) patch[name] = std::move(inner);
    } else if (!value.is_null() && (old == nullptr || !equivalent(*old, value))) {
      patch[name] = value;
    }
  }
  for (const auto& [name, value] : membersAt(before, {})) {
    if (!value.is_null() && child(after, name) == nullptr) patch[name] = nullptr;
  }
  return patch;
}

std::vector<FieldChange> changedFields(const Json& before, const Json& after) {
  const auto visiblePartOf = [](const Json& object) {
    Json part = editablePartOf(object);
    for (const auto key : {keys::applied, keys::attempt, keys::fields, keys::submitted}) {
      erase(part, FieldPath::annotation(key));
    }
    return part;
  };
  const Json from = visiblePartOf(before);
  const Json to = visiblePartOf(after);
  std::vector<FieldChange> changes;
  for (const auto& [path, old, fresh] : differences(from, to)) {
    FieldChange change{path.display(), old != nullptr ? *old : Json(), fresh != nullptr ? *fresh : Json()};
    if (!isBlank(change.before) || !isBlank(change.after)) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace gangline
