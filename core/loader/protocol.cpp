#include "loader/protocol.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "gang/keys.hpp"
#include "gang/topology.hpp"
#include "gangline/names.hpp"
#include "kinds/workload.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

FieldPath readPath(const Field& field) {
  auto path = FieldPath::fromPointer(field.text());
  if (!path || path->segments().size() > limits::nesting / 2) {
    field.fail("must be a JSON Pointer, such as /spec/schedulerName");
  }
  return std::move(*path);
}

std::vector<FieldPath> readPaths(const Field& list) {
  std::vector<FieldPath> paths;
  for (const auto& element : list.elements()) paths.push_back(readPath(element));
  return paths;
}

std::string nameOf(Lifetime lifetime) {
  if (lifetime == Lifetime::once) return "once";
  return lifetime == Lifetime::service ? "service" : "recurring";
}

/// Writes a JSON object as text, which spares building a tree around a copy of each pod.
class ObjectText {
 public:
  ObjectText& raw(std::string_view key, std::string_view json) {
    text_.append(text_.empty() ? "{\"" : ",\"").append(key).append("\":").append(json);
    return *this;
  }
  ObjectText& with(std::string_view key, const Json& value) { return raw(key, value.dump()); }
  ObjectText& with(std::string_view key, int number) { return raw(key, std::to_string(number)); }
  ObjectText& with(std::string_view key, bool flag) { return raw(key, flag ? "true" : "false"); }
  ObjectText& with(std::string_view key, const std::string& text) {
    const bool needsNoEscapes = isDnsSubdomain(text) || isLabelValue(text);
    return raw(key, needsNoEscapes ? '"' + text + '"' : Json(text).dump());
  }
  std::string end() { return std::move(text_ += '}'); }

 private:
  std::string text_;
};

Json marksOf(const Json& pod) {
  Json marks = Json::object();
  for (const char* map : {"labels", "annotations"}) {
    if (const Json* entries = find(pod, {"metadata", map})) assign(marks, {"metadata", map}, *entries);
  }
  return marks;
}

/// Pods that a user wrote one by one may differ in their labels and annotations.
std::string variantsOf(const Role& role) {
  std::set<std::string> variants;
  for (const auto& pod : role.pods | std::views::drop(1)) variants.insert(canonicalText(marksOf(pod)));
  if (!variants.empty()) variants.erase(canonicalText(marksOf(role.pods.front())));
  return "[" + join({variants.begin(), variants.end()}, ",") + "]";
}

std::string textOf(const Role& role) {
  ObjectText text;
  if (role.initial) {
    text.with("initial",
              Json{{"replicas", role.initial->replicas}, {"minAvailable", role.initial->minAvailable}});
  }
  if (!role.claims.empty()) {
    Json claims = Json::array();
    for (const auto& [name, isShared, spec] : role.claims) {
      claims.push_back({{"name", name}, {"shared", isShared}, {"spec", spec}});
    }
    text.with("claims", claims);
  }
  return text.with("name", role.name)
      .with("replicas", role.replicas)
      .with("minAvailable", role.minAvailable)
      .with("firstWave", role.firstWave())
      .with("standby", role.standby)
      .with("requests", toJson(role.size.requests))
      .with("pod", role.pods.front())
      .raw("variants", variantsOf(role))
      .end();
}

std::string textOf(const UserGroup& group) {
  return ObjectText()
      .with("otherMembers", group.otherMembers)
      .with("object", group.object.value_or(nullptr))
      .end();
}

std::string textOf(const Gang& gang) {
  std::vector<std::string> roles;
  roles.reserve(gang.roles.size());
  for (const auto& role : gang.roles) roles.push_back(textOf(role));
  ObjectText text;
  if (gang.served) text.with("served", true);
  if (gang.keepsPodsAfterEnd) text.with("keepsPodsAfterEnd", true);
  if (gang.timeoutSeconds) text.with("timeoutSeconds", *gang.timeoutSeconds);
  if (gang.priority) text.with("priority", *gang.priority);
  if (gang.hasOwnGroup) text.with("hasOwnGroup", true);
  if (gang.queued) text.with("queued", true);
  if (!gang.topology.constraints.empty()) text.with("topology", toJson(gang.topology));
  if (gang.replication) {
    text.with("replication", Json{{"count", gang.replication->count}, {"labels", gang.replication->labels}});
  }
  return text.with("apiVersion", gang.apiVersion)
      .with("kind", gang.kind)
      .with("name", gang.name)
      .with("namespace", gang.namespaceName)
      .with("group", gang.group)
      .raw("userGroup", gang.userGroup ? textOf(*gang.userGroup) : "null")
      .with("groupApiVersion", gang.groupApiVersion)
      .with("schedulerName", gang.schedulerName)
      .with("queue", gang.queue)
      .with("priorityClass", gang.priorityClass)
      .with("lifetime", nameOf(gang.lifetime))
      .with("suspended", gang.suspended)
      .with("elastic", gang.elastic)
      .with("mayRestart", gang.mayRestart)
      .with("separatePods", gang.separatePods)
      .with("workload", gang.workload)
      .with("selectorKeys", gang.selectorKeys)
      .with("minResources", toJson(gang.minResources()))
      .raw("roles", "[" + join(roles, ",") + "]")
      .end();
}

void checkMetadataEdit(const Edit& edit, const Field& field) {
  const std::string& key = edit.path.last();
  if (!isMetadataKey(key)) field["path"].fail(inQuotes(key) + " is not a valid key");
  if (key.starts_with(keys::prefix) && key != keys::group) {
    field["path"].fail(inQuotes(key) + " is gangline's own key");
  }
  const std::string value = field["value"].text();
  if (edit.path.isLabel() && !isLabelValue(value)) {
    field["value"].fail(inQuotes(value) + " is not a valid label value");
  }
}

Edit::PodRange readRange(const Field& field, const Gang& gang, const Role& role) {
  if (!gang.separatePods) field.fail("these pods share a template, so they cannot differ");
  const int first = field["first"].count(0, role.replicas).value_or(0);
  const int count = field["count"].count(0, role.replicas - first).value_or(role.replicas - first);
  return {static_cast<std::size_t>(first), static_cast<std::size_t>(count)};
}

Edit readEdit(const Field& field, const Gang& gang) {
  Edit edit{std::nullopt, readPath(field["path"]), field["value"].json()};
  if (field["mode"].choice({"set", "default"}) == "default") edit.mode = Edit::Mode::byDefault;
  const Field role = field["role"];
  const Field range = field["pods"];

  const auto& segments = edit.path.segments();
  if (edit.path.isLabel() || edit.path.isAnnotation()) {
    checkMetadataEdit(edit, field);
  } else if (!role || range) {
    field["path"].fail(
        "only a label or an annotation can be written to the workload object, or to some of a role's pods");
  } else if ((segments.size() < 2 || segments.front() != "spec") &&
             edit.path != FieldPath{"metadata", "finalizers", "-"}) {
    field["path"].fail("must be a label, an annotation, a new finalizer, or a field within /spec");
  }

  if (role) {
    const auto found = std::ranges::find(gang.roles, role.text(), &Role::name);
    if (found == gang.roles.end()) role.fail("there is no role " + inQuotes(role.text()));
    edit.role = static_cast<std::size_t>(found - gang.roles.begin());
    if (range) edit.pods = readRange(range, gang, *found);
  }
  return edit;
}

Joining readJoining(const Field& answer) {
  Joining joining{answer["metadata"].json(), {}};
  answer["metadata"].allowOnly({"labels", "annotations"});
  checkMetadata(answer);
  for (const auto& field : answer["countFields"].members())
    joining.countFields[field.key()] = readPath(field);
  return joining;
}

std::vector<Json> readObjects(const Field& list) {
  std::vector<Json> objects;
  for (const auto& object : list.elements()) {
    for (const Field& field : {object["apiVersion"], object["kind"], object["metadata"]["name"]}) {
      static_cast<void>(field.requiredText());
    }
    checkMetadata(object);
    objects.push_back(object.json());
  }
  return objects;
}

}  // namespace

PluginDescription readDescription(const Field& answer) {
  PluginDescription description;
  for (const auto& option : answer["options"].elements()) {
    description.options.push_back(
        {option["name"].requiredText(), option["type"].text(), option["choices"].texts()});
  }
  if (const Field scheduler = answer["scheduler"]) {
    description.scheduler = SchedulerTraits{
        .schedulerName = scheduler["schedulerName"].text(),
        .queueFields = readPaths(scheduler["queueFields"]),
        .priorityClassFields = readPaths(scheduler["priorityClassFields"]),
        .groupFields = readPaths(scheduler["groupFields"]),
        .groupApiGroup = scheduler["groupApiGroup"].text(),
        .groupKind = scheduler["groupKind"].text(),
        .groupVersions = scheduler["groupVersions"].texts(),
        .usesPlaceholders = scheduler["usesPlaceholders"].boolean().value_or(false),
        .hasQueues = scheduler["hasQueues"].boolean().value_or(true),
        .takesTimeout = scheduler["takesTimeout"].boolean().value_or(false),
        .hasFeatureGates = scheduler["hasFeatureGates"].boolean().value_or(false),
    };
    for (std::string& feature : answer["features"].texts())
      description.scheduler->features.insert(std::move(feature));
    if (const std::string kind = scheduler["priorityClassKind"].text(); !kind.empty()) {
      description.scheduler->priorityClassKind = ObjectId::fromReference(kind + "/", "");
    }
    for (const auto& label : scheduler["surplusLabels"].members()) {
      if (!isMetadataKey(label.key()) || !isLabelValue(label.text())) label.fail("is not a valid label");
      description.scheduler->surplusLabels[label.key()] = label.text();
    }
  }
  return description;
}

std::string planRequest(const Gang& gang, std::string_view options, const Json& more) {
  ObjectText text;
  text.raw("options", options).raw("gang", textOf(gang));
  for (const auto& field : more.items()) text.with(field.key(), field.value());
  return text.end();
}

Guarantee readGuarantee(const Field& field) {
  const std::string level = field["level"].choice({"whole", "quota", "none"});
  Guarantee guarantee{Guarantee::Level::none, field["reason"].text()};
  if (level == "whole") guarantee.level = Guarantee::Level::whole;
  if (level == "quota") guarantee.level = Guarantee::Level::quota;
  return guarantee;
}

Contribution readContribution(const Field& answer, const Gang& gang) {
  Contribution result;
  for (const auto& edit : answer["edits"].elements()) result.edits.push_back(readEdit(edit, gang));
  result.before = readObjects(answer["before"]);
  result.after = readObjects(answer["after"]);
  result.warnings = answer["warnings"].texts();
  if (const Field guarantee = answer["guarantee"]) result.guarantee = readGuarantee(guarantee);
  result.queue = answer["queue"].text();
  if (const Field joining = answer["joining"]) result.joining = readJoining(joining);
  return result;
}

ObjectId readReference(const Field& entry, const std::string& namespaceName) {
  return {entry["apiGroup"].text(), entry["kind"].requiredText(), namespaceName,
          entry["name"].requiredText()};
}

std::string releaseRequest(const std::string& namespaceName, const std::string& group,
                           std::string_view options) {
  return ObjectText().raw("options", options).with("namespace", namespaceName).with("group", group).end();
}

Resizing readResizing(const Field& answer) {
  Resizing resizing{.raisesOnceBound = answer["raisesOnceBound"].boolean().value_or(false),
                    .whyNoShrink = answer["whyNoShrink"].text(),
                    .whyFixed = answer["whyFixed"].text()};
  const std::string growth = answer["growth"].choice({"follow", "join", "apart"});
  if (growth == "join") resizing.growth = Resizing::Growth::join;
  if (growth == "apart") resizing.growth = Resizing::Growth::apart;
  if (const Field guarantee = answer["guarantee"]) resizing.guarantee = readGuarantee(guarantee);
  return resizing;
}

SuspensionRules readSuspensionRules(const Field& answer) {
  const auto readField = [](const Field& field) {
    static_cast<void>(field.requiredText());
    return readPath(field);
  };
  constexpr int longestMemory = 600;
  SuspensionRules rules{.memorySeconds = answer["memorySeconds"].count(0, longestMemory).value_or(0),
                        .whyNot = answer["whyNot"].text()};
  if (const Field admission = answer["admission"]) {
    rules.admission = {.apiGroup = admission["apiGroup"].text(),
                       .kind = admission["kind"].requiredText(),
                       .uidLabel = admission["uidLabel"].requiredText(),
                       .activeField = readField(admission["activeField"]),
                       .queueField = readField(admission["queueField"]),
                       .queueLabel = admission["queueLabel"].requiredText(),
                       .idleQueue = admission["idleQueue"].requiredText()};
  }
  return rules;
}

Release readRelease(const Field& answer, const std::string& namespaceName) {
  Release release{{}, answer["finalizers"].texts()};
  for (const auto& entry : answer["objects"].elements()) {
    release.objects.push_back(readReference(entry, namespaceName));
  }
  return release;
}

}  // namespace gangline
