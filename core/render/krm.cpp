// gangline as a KRM function, which is how kustomize runs it.

#include "render/krm.hpp"

#include <algorithm>
#include <array>

#include "manifest/files.hpp"
#include "manifest/tree.hpp"

namespace gangline {

FunctionConfig readFunctionConfig(Source input) {
  const Parsed list = parseSingleManifest(std::move(input));
  if (!isResourceList(list.value)) {
    list.root().fail("--krm takes a ResourceList, as kustomize sends it; for plain manifests, drop --krm");
  }
  const Field config = list.root()["functionConfig"];
  const bool isFlat = config["kind"].text() == "ConfigMap";
  config.allowOnly({"apiVersion", "kind", "metadata", isFlat ? "data" : "spec"});
  const Field settings = config[isFlat ? "data" : "spec"];
  return {{settings.json(), settings.origin()}, isFlat};
}

bool isResourceList(const Json& object) {
  return textAt(object, {"kind"}) == "ResourceList" &&
         textAt(object, {"apiVersion"}).starts_with("config.kubernetes.io/");
}

void dropBookkeeping(Json& object) {
  constexpr std::array<std::string_view, 4> prefixes = {"config.k8s.io/", "config.kubernetes.io/",
                                                        "internal.config.kubernetes.io/",
                                                        "kustomize.config.k8s.io/"};
  eraseKeysIf(object, {"metadata", "annotations"}, [&](const std::string& key) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return key.starts_with(prefix); });
  });
}

}  // namespace gangline
