#include "webhook/review.hpp"

#include <ranges>

#include <fmt/core.h>

#include "kinds/workload.hpp"
#include "manifest/base64.hpp"
#include "manifest/differences.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {
namespace {

constexpr const char* reviewVersion = "admission.k8s.io/v1";

/// The way to the first mapping or list that is too large, backwards. It costs nothing if there is none.
bool findOversized(const Json& value, std::vector<std::string>& backwards) {
  if (!value.is_structured()) return false;
  if (value.size() > limits::reviewedEntries) return true;
  for (auto part = value.begin(); part != value.end(); ++part) {
    if (!findOversized(*part, backwards)) continue;
    backwards.push_back(value.is_object() ? part.key() : std::to_string(part - value.begin()));
    return true;
  }
  return false;
}

Json takeObject(Json& request, const char* key, const std::string& namespaceName) {
  Json* object = child(request, key);
  if (object == nullptr) return nullptr;
  erase(*object, FieldPath{"metadata", "managedFields"});
  if (!namespaceName.empty()) assign(*object, {"metadata", "namespace"}, namespaceName);
  return std::move(*object);
}

}  // namespace

AdmissionRequest readReview(std::string_view body) {
  Parsed parsed{nullptr, Origin::named("AdmissionReview")};
  try {
    parsed.value = readJson(body);
  } catch (const SyntaxError& error) {
    throw parsed.origin.error(error.what());
  }
  const Field root = parsed.root();
  if (root["apiVersion"].text() != reviewVersion) {
    root["apiVersion"].fail("must be " + std::string(reviewVersion));
  }
  const Field request = root["request"];
  AdmissionRequest review{.uid = request["uid"].requiredText(),
                          .operation = request["operation"].requiredText(),
                          .isDryRun = request["dryRun"].boolean().value_or(false),
                          .isForSubresource = !request["subResource"].text().empty(),
                          .object = nullptr,
                          .oldObject = nullptr};
  const std::string namespaceName = readDnsLabel(request["namespace"]);
  for (const char* key : {"object", "oldObject"}) request[key]["metadata"].requireMapping();
  review.object = takeObject(parsed.value["request"], "object", namespaceName);
  review.oldObject = takeObject(parsed.value["request"], "oldObject", namespaceName);
  return review;
}

void checkLimits(const Json& object) {
  const auto fail = [&](const FieldPath& field, const std::string& message) {
    throw Origin::named(ObjectId::of(object).kind + "/" + nameOrStemOf(object)).error(message, field);
  };
  if (const FieldPath record = FieldPath::annotation(keys::applied);
      textAt(object, record).size() > limits::annotationBytes) {
    fail(record, "is larger than Kubernetes allows; remove it");
  }
  std::vector<std::string> backwards;
  if (!findOversized(object, backwards)) return;
  FieldPath field;
  for (const std::string& segment : backwards | std::views::reverse) field = field / segment;
  fail(field, fmt::format("has more than {} entries, which is the most that gangline takes",
                          limits::reviewedEntries));
}

AdmissionResponse AdmissionResponse::changing(const Json& object, const Json& changed) {
  Json patch = jsonPatchBetween(object, changed);
  return {patch.empty() ? Json() : std::move(patch)};
}

AdmissionResponse AdmissionResponse::changingPod(const Json& received, Json pod) {
  // The API server has worked these out from the class, and refuses a pod in which they no longer agree.
  const FieldPath priorityClass = {"spec", "priorityClassName"};
  if (textAt(pod, priorityClass) != textAt(received, priorityClass)) {
    for (const char* field : {"priority", "preemptionPolicy"}) erase(pod, FieldPath{"spec", field});
  }
  return changing(received, pod);
}

std::string writeReview(const std::string& uid, const AdmissionResponse& answer) {
  Json review = {{"apiVersion", reviewVersion}, {"kind", "AdmissionReview"}};
  Json& response = member(review, "response");
  member(response, "uid") = uid;
  member(response, "allowed") = answer.refusal.empty();
  if (!answer.refusal.empty()) {
    member(response, "status") = {{"code", answer.isTransient ? 503 : 400},
                                  {"reason", answer.isTransient ? "ServiceUnavailable" : "BadRequest"},
                                  {"message", answer.refusal}};
  } else if (!answer.patch.is_null()) {
    member(response, "patchType") = "JSONPatch";
    member(response, "patch") = toBase64(answer.patch.dump());
  }
  for (const auto& warning : answer.warnings) member(response, "warnings").push_back("gangline: " + warning);
  return review.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gangline::webhook
