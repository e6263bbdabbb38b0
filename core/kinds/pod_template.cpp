#include "kinds/pod_template.hpp"

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/workload.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

/// Tries the template on an empty pod, so that a fault in it is blamed on it and not on some workload.
void check(const Parsed& patch) {
  Parsed trial{Json::object(), patch.origin};
  strategicMerge(trial.value, patch.root());
  checkMetadata(trial.root());
  sizeOf(trial.root());
  for (const auto& label : trial.root()["metadata"]["labels"].members()) {
    if (isMetadataKey(label.key()) && isLabelValue(label.text())) continue;
    label.fail(notALabel(label.key() + "=" + label.text()) + ", or an annotation");
  }
}

}  // namespace

Parsed readPodTemplate(const Field& root) {
  if (!root) root.fail("the pod template is empty; give it `metadata` or `spec`");
  const bool wrapped = root["kind"].choice({"Pod", "PodTemplate"}) == "PodTemplate";
  if (wrapped) root.allowOnly({"apiVersion", "kind", "metadata", "template"});
  const Field pod = wrapped ? root["template"] : root;
  pod.allowOnly({"apiVersion", "kind", "metadata", "spec", "status"});

  if (const Field nested = pod["spec"]["template"]) {
    nested.fail("a pod template is a pod, not a workload; keep only what is inside this field");
  }

  Parsed patch{Json::object(), pod.origin()};
  for (const auto& field : pod["metadata"].members()) {
    const std::string& key = field.key();
    const bool isIdentity = key == "name" || key == "generateName" || key == "namespace" || key == "uid" ||
                            key == "resourceVersion" || key == "generation" || key == "creationTimestamp" ||
                            key == "managedFields";
    if (!isIdentity) assign(patch.value, {"metadata", key}, field.json());
  }
  if (const Field spec = pod["spec"]) member(patch.value, "spec") = spec.json();
  check(patch);
  return patch;
}

}  // namespace gangline
