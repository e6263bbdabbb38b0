#include "webhook/marks.hpp"

#include "gang/keys.hpp"
#include "manifest/tree.hpp"
#include "pipeline/record.hpp"

namespace gangline::webhook {
namespace {

FieldPath gatePath() { return {"spec", "schedulingGates", FieldPath::where("name", keys::sizing)}; }

}  // namespace

GroupKey GroupKey::of(const Json& member) {
  return {std::string(textAt(member, {"metadata", "namespace"})),
          std::string(textAt(member, FieldPath::label(keys::group)))};
}

bool hasOptedIn(const Json& object) { return textAt(object, FieldPath::label(keys::enabled)) == "true"; }
bool hasOptedOut(const Json& object) { return textAt(object, FieldPath::label(keys::enabled)) == "false"; }

std::string_view servedRunOf(const Json& object) { return textAt(object, FieldPath::label(keys::served)); }

void markAsServed(Json& object, const std::string& run) {
  assign(object, FieldPath::label(keys::served), run);
}

Json unserved(Json pod) {
  if (servedRunOf(pod).empty()) return pod;
  erase(pod, FieldPath::label(keys::served));
  Parsed parsed{std::move(pod), Origin::named("the pod")};
  takeBack(parsed);
  return std::move(parsed.value);
}

bool isGated(const Json& pod) { return find(pod, gatePath()) != nullptr; }

void setGate(Json& pod, bool isHeld) {
  if (isGated(pod) == isHeld) return;
  if (!isHeld) {
    erase(pod, gatePath());
  } else if (Json* gate = reach(pod, gatePath().parent() / "-")) {
    *gate = {{"name", keys::sizing}};
  }
}

Json headOf(const Json& object) {
  Json head = Json::object();
  for (const char* key : {"apiVersion", "kind", "metadata"}) {
    if (const Json* value = child(object, key)) member(head, key) = *value;
  }
  erase(head, FieldPath{"metadata", "managedFields"});
  return head;
}

}  // namespace gangline::webhook
