#include "kinds/declared.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/layout.hpp"
#include "manifest/limits.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"

namespace gangline {
namespace {

/// A role's paths may have the segments that `Scope` knows. The others all start at the object.
enum class Start { object, scope };

FieldPath readDottedPath(const Field& field, Start start) {
  const std::string given = plainText(field.json());
  if (field &&
      (!field.json().is_string() || given == "true" || given == "false" || parseNumber<int>(given))) {
    field.fail("must be the path of a field in the manifest, such as spec.replicas");
  }
  std::string text = field.requiredText();
  const bool isFromRoot = text.starts_with("$.");
  if (isFromRoot) text.replace(0, 1, start == Start::scope ? R"(["$"])" : "");
  constexpr std::string_view key = ".$key";
  if (const auto at = text.find(key); at != npos && start == Start::scope)
    text.replace(at, key.size(), R"(["$key"])");
  auto path = FieldPath::fromDisplay(text);
  if (!path || path->segments().size() > limits::nesting / 2) {
    field.fail(fmt::format("{} is not the path of a field; {}", inQuotes(given),
                           given.ends_with("[]") || given.ends_with("[*]")
                               ? "for a whole list, drop the brackets"
                               : "write it like spec.tasks[0].template"));
  }
  return std::move(*path);
}

std::optional<FieldPath> readOptionalPath(const Field& field, Start start = Start::object) {
  return field ? std::optional(readDottedPath(field, start)) : std::nullopt;
}

/// The field's elements, or else the field itself.
std::vector<Field> oneOrMore(const Field& field) {
  return field && !field.json().is_array() ? std::vector{field} : field.elements();
}

std::vector<FieldPath> readDottedPaths(const Field& field, Start start) {
  std::vector<FieldPath> paths;
  for (const Field& one : oneOrMore(field)) paths.push_back(readDottedPath(one, start));
  return paths;
}

/// A path, a mapping with `path` and `is`, or a list of those.
Condition readCondition(const Field& field, Start start) {
  Condition condition;
  for (const Field& test : oneOrMore(field)) {
    if (!test.json().is_object()) {
      condition.tests.push_back({readDottedPath(test, start)});
      continue;
    }
    test.allowOnly({"path", "is", "otherwise"});
    const Field values = test["is"];
    condition.tests.push_back({readDottedPath(test["path"], start),
                               values.json().is_string() ? std::vector{values.text()} : values.texts(),
                               test["otherwise"].texts()});
  }
  return condition;
}

void refuseAny(const Field& parent, std::initializer_list<const char*> keys, const std::string& message) {
  for (const char* key : keys) {
    if (parent[key]) parent[key].fail(message);
  }
}

void readRolesPod(RoleLayout& role, const Field& field) {
  if (field["podSpec"]) {
    refuseAny(field, {"template", "defaultTemplate"}, "cannot go with `podSpec`; remove one");
    role.barePod = {readDottedPath(field["podSpec"], Start::scope),
                    readDottedPath(field["podLabels"], Start::scope),
                    readDottedPath(field["podAnnotations"], Start::scope)};
  } else {
    refuseAny(field, {"podLabels", "podAnnotations"}, "is only for `podSpec`; a template has its own");
    role.podTemplate = readDottedPath(field["template"], Start::scope);
  }
  if (const Field usual = field["defaultTemplate"]) {
    static_cast<void>(checkPod(usual));
    role.defaultTemplate = usual.json();
  }
  for (const Field& label : field["operatorLabels"].members())
    role.operatorLabels[label.key()] = label.text();
  for (const Field& container : field["operatorInitContainers"].elements()) {
    container.allowOnly({"name", "resources", "when"});
    checkResources(container["resources"]);
    role.operatorInitContainers.push_back(
        {container["name"].requiredText(), container["resources"].json(),
         container["when"] ? std::optional(readCondition(container["when"], Start::scope)) : std::nullopt});
  }
}

void readRolesCounts(RoleLayout& role, const Field& field) {
  if (field["replicas"].json().is_number()) {
    field["replicas"].fail("must be the path of a field; for a fixed count, use `defaultReplicas`");
  }
  role.replicas = readDottedPaths(field["replicas"], Start::scope);
  role.defaultReplicas = field["defaultReplicas"].count(0, limits::replicas);
  if (const Field least = field["minAvailable"]; least.json().is_number()) {
    role.fixedMinimum = least.count(0, limits::replicas);
  } else {
    role.minAvailable = readOptionalPath(least, Start::scope);
  }
  role.times = readOptionalPath(field["times"], Start::scope);
  role.defaultMinAvailable = readDottedPaths(field["defaultMinAvailable"], Start::scope);
  role.scalesDownTo = readOptionalPath(field["scalesDownTo"], Start::scope);
  // A quoted boolean is a slip, and no path.
  if (const Field later = field["later"];
      later.json().is_boolean() || later.json() == "true" || later.json() == "false") {
    role.isLater = later.boolean() == true;
  } else {
    role.isLaterIf = readCondition(later, Start::scope);
  }
  role.laterBecause = field["laterBecause"].text();
  role.succeeded = readOptionalPath(field["succeeded"], Start::scope);
}

RoleLayout readRoleLayout(const Field& field) {
  field.allowOnly({"name",
                   "each",
                   "nameFrom",
                   "defaultName",
                   "byName",
                   "template",
                   "defaultTemplate",
                   "podSpec",
                   "podLabels",
                   "podAnnotations",
                   "replicas",
                   "defaultReplicas",
                   "times",
                   "defaultMinAvailable",
                   "minAvailable",
                   "scalesDownTo",
                   "later",
                   "laterBecause",
                   "optional",
                   "operatorLabels",
                   "operatorInitContainers",
                   "succeeded",
                   "unevaluated"});
  if (field["each"]) {
    refuseAny(field, {"name"}, "with `each`, the entries name the roles; remove it, or use `nameFrom`");
  } else {
    refuseAny(field, {"nameFrom", "defaultName", "byName"}, "is only for `each`; use `name`");
  }
  RoleLayout role{.each = readOptionalPath(field["each"]),
                  .defaultName = readDnsLabel(field["defaultName"]),
                  .isOptional = field["optional"].boolean().value_or(false),
                  .unevaluated = readDottedPaths(field["unevaluated"], Start::scope)};
  if (std::string name = readDnsLabel(field["name"]); !name.empty()) role.name = std::move(name);
  if (field["nameFrom"]) role.nameFrom = readDottedPath(field["nameFrom"], Start::object);
  readRolesPod(role, field);
  readRolesCounts(role, field);
  for (const Field& special : field["byName"].members()) {
    special.requireMapping();
    refuseAny(special, {"each", "byName"}, "is not for one role; move it out of `byName`");
    Parsed merged{field.json(), special.origin()};
    erase(merged.value, "byName");
    if (special) merged.value.update(special.json());
    role.byName[lowerCase(special.key())] = std::make_shared<const RoleLayout>(readRoleLayout(merged.root()));
  }
  return role;
}

const Kind& readKnownKind(const Field& field, const Kinds& known) {
  const std::string reference = field.requiredText();
  const ObjectId id = ObjectId::fromReference(reference + "/", "");
  if (const Kind* kind = known.named(id.apiGroup, id.kind)) return *kind;
  std::vector<std::string> references;
  for (const Kind& kind : known.all()) {
    if (kind.name == id.kind) references.push_back(kind.reference());
  }
  field.fail(
      fmt::format("{} is not a known KIND.GROUP; {}", inQuotes(reference),
                  references.empty() ? "`gangline kinds` lists them" : "write " + join(references, " or ")));
}

Embedding readEmbedding(const Field& field, const Kinds& known) {
  field.allowOnly({"kind", "at", "spec", "each", "nameFrom", "times", "podSets", "separate", "autoscaled"});
  if (field["spec"]) refuseAny(field, {"at"}, "cannot go with `spec`; remove one");
  if (!field["each"])
    refuseAny(field, {"nameFrom", "podSets", "autoscaled"}, "is only for `each`; remove it");
  const Field place = field["spec"] ? field["spec"] : field["at"];
  const bool needsKind = field["kind"] || field["spec"] || !field["each"];
  return {.each = readOptionalPath(field["each"]),
          .path = field["each"] && !place ? FieldPath() : readDottedPath(place, Start::object),
          .isOnlySpec = static_cast<bool>(field["spec"]),
          .kind = needsKind ? std::make_shared<const Kind>(readKnownKind(field["kind"], known)) : nullptr,
          .nameFrom = readOptionalPath(field["nameFrom"]).value_or(FieldPath{"name"}),
          .times = readOptionalPath(field["times"]),
          .podSets = readOptionalPath(field["podSets"]),
          .areSeparate = field["separate"].boolean().value_or(false),
          .isAutoscaled = readCondition(field["autoscaled"], Start::scope)};
}

std::optional<Lifetime> readLifetime(const Field& field) {
  const std::string name = field.choice({"once", "service", "recurring"});
  if (name.empty()) return std::nullopt;
  if (name == "once") return Lifetime::once;
  return name == "service" ? Lifetime::service : Lifetime::recurring;
}

Layout readLayout(const Field& entry, const Kinds& known) {
  Layout layout{.roles = {},
                .lifetime = readLifetime(entry["lifetime"]),
                .suspend = readOptionalPath(entry["suspend"]),
                .selector = readOptionalPath(entry["selector"]),
                .ownGang = readDottedPaths(entry["conflicts"], Start::object),
                .ownGroup = entry["ownGroup"].text(),
                .settings = {readOptionalPath(entry["queue"]), readOptionalPath(entry["priorityClass"]),
                             readOptionalPath(entry["minimum"]), readOptionalPath(entry["timeoutSeconds"]),
                             readOptionalPath(entry["groupResources"])},
                .schedulerName = readOptionalPath(entry["schedulerName"]),
                .defaultSchedulerName = readOptionalPath(entry["defaultSchedulerName"]),
                .scalesDownTo = readOptionalPath(entry["scalesDownTo"]),
                .isAutoscaled = readCondition(entry["autoscaled"], Start::object),
                .endConditions = entry["endConditions"].texts(),
                .ends = readCondition(entry["ends"], Start::object)};
  if (entry["embeds"]) {
    refuseAny(entry, {"roles", "selector", "schedulerName", "defaultSchedulerName"},
              "cannot go with `embeds`; remove one");
    layout.embeds = readEmbedding(entry["embeds"], known);
    return layout;
  }
  for (const auto& role : entry["roles"].elements()) layout.roles.push_back(readRoleLayout(role));
  if (std::ranges::all_of(layout.roles, &RoleLayout::isLater)) {
    entry["roles"].fail("needs at least one role that is not `later`; add one");
  }
  return layout;
}

Kind readBehaviour(const Field& entry, const Kinds& known, Author author) {
  if (entry["like"]) {
    entry.allowOnly({"like", "resource"});
    Kind kind = readKnownKind(entry["like"], known);
    if (kind.mayBeLoose || kind.apiGroup == "gangline.dev")
      entry["like"].fail("has no controller to be like; give `roles`");
    kind.madeByControllers = true;
    return kind;
  }
  if (entry["ownerOnly"].boolean() == true) {
    entry.allowOnly({"ownerOnly", "resource"});
    Kind kind{"", "", [](const Parsed&, const Kinds&) { return Workload(); }, true};
    kind.whyNoWorkload = [](const Json&) { return "is no gang of its own, so it is left as it is"; };
    return kind;
  }
  entry.allowOnly({"roles",
                   "embeds",
                   "like",
                   "ownerOnly",
                   "resource",
                   "lifetime",
                   "suspend",
                   "selector",
                   "conflicts",
                   "ownGroup",
                   "queue",
                   "priorityClass",
                   "minimum",
                   "timeoutSeconds",
                   "groupResources",
                   "schedulerName",
                   "defaultSchedulerName",
                   "scalesDownTo",
                   "autoscaled",
                   "endConditions",
                   "ends"});
  Layout layout = readLayout(entry, known);
  layout.isUsers = author == Author::user;
  return kindByLayout("", "", std::move(layout));
}

}  // namespace

bool isCustomKind(const ObjectId& id) {
  const std::string_view group = id.apiGroup;
  const bool isKind =
      !id.kind.empty() && id.kind.front() >= 'A' && id.kind.front() <= 'Z' && isLabelValue(id.kind);
  const std::string_view first = group.substr(0, group.find('.'));
  const bool hasVersion =
      first == "v1" || first == "v2" || first.find("1alpha") != npos || first.find("1beta") != npos;
  // A custom resource's group has a dot, which those of Kubernetes' own workloads have not.
  return isKind && id.name.empty() && isDnsSubdomain(group) && first != group && !hasVersion &&
         group != "gangline.dev";
}

Kind readDeclaredKind(const Field& entry, const Kinds& known, Author author) {
  ObjectId id = ObjectId::fromReference(entry.key() + "/", "");
  Kind kind = readBehaviour(entry, known, author);
  kind.apiGroup = std::move(id.apiGroup);
  kind.name = std::move(id.kind);
  kind.resource = readDnsLabel(entry["resource"]);
  const Origin origin = entry.origin();
  kind.source = origin.document.source ? origin.document.source->name : origin.object;
  return kind;
}

void declareKinds(const Field& kinds, Kinds& known) {
  std::vector<Field> pending = kinds.members();
  // Helm sorts a mapping's keys, so a kind may come before one that it refers to.
  const auto isReady = [&](const Field& entry) {
    const std::string needed = entry["like"] ? entry["like"].text() : entry["embeds"]["kind"].text();
    return needed == entry.key() || std::ranges::count(pending, needed, &Field::key) == 0;
  };
  while (!pending.empty()) {
    const auto entry = std::ranges::find_if(pending, isReady);
    if (entry == pending.end())
      pending.front().fail("is declared by kinds that are declared by it; give one of them `roles`");
    if (!isCustomKind(ObjectId::fromReference(entry->key() + "/", ""))) {
      entry->fail(
          "must name a custom resource as KIND.GROUP, with its manifests' `kind` and no version, such as "
          "Rollout.argoproj.io");
    }
    known.declare(readDeclaredKind(*entry, known, Author::user));
    pending.erase(entry);
  }
}

}  // namespace gangline
