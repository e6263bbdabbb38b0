#include "status/view.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"
#include "submit/preflight.hpp"

namespace gangline {
namespace {

void keepOnly(Json& mapping, std::initializer_list<std::string_view> keys) {
  eraseKeysIf(mapping, {}, [&](const std::string& key) { return std::ranges::count(keys, key) == 0; });
}

void keepInEach(Json& pod, const FieldPath& list, std::initializer_list<std::string_view> keys) {
  if (Json* elements = find(pod, list); elements != nullptr && elements->is_array()) {
    for (Json& element : *elements) keepOnly(element, keys);
  }
}

}  // namespace

bool LiveView::list(const Selection& selection, const std::function<void(Json)>& visit) const {
  const auto resource = client_.findResource(selection.apiGroup, selection.kind);
  if (!resource) return false;
  const Query query{*resource, selection.namespaceName, selection.labels, "", selection.fields};
  MissingRights unheard;
  return (selection.isOptional ? unheard : *rights_).attempt([&] { client_.list(query, visit); });
}

Fact LiveView::find(const ObjectId& id) const { return factOf(id, client_, *rights_); }

std::optional<Diagnostic> faultIn(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const ApiError&) {
    throw;
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::stopped) throw;
    return error.diagnostic();
  }
}

Json trimmed(Json object) {
  erase(object, FieldPath{"metadata", "managedFields"});
  erase(object, FieldPath::annotation("kubectl.kubernetes.io/last-applied-configuration"));
  if (textAt(object, {"kind"}) == "Node") erase(object, FieldPath{"status", "images"});
  if (!isPod(object)) return object;
  for (const char* list : {"containers", "initContainers"}) {
    keepInEach(object, {"spec", list}, {"name", "ports", "resources", "restartPolicy"});
  }
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    keepInEach(object, {"status", list}, {"allocatedResources", "name", "resources"});
  }
  if (isBound(object)) erase(object, FieldPath{"spec", "volumes"});
  keepInEach(object, {"status", "conditions"}, {"message", "reason", "status", "type"});
  return object;
}

}  // namespace gangline
