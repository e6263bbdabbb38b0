#include "kinds/embedding.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "kinds/operators.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Where the outer object has a field of the inner one.
struct Placement {
  FieldPath start;
  bool isOnlySpec;

  FieldPath operator()(const FieldPath& field) const {
    if (!isOnlySpec) return start / field;
    return field.startsWith({"spec"}) ? start / field.after({"spec"}) : field;
  }
};

/// What the inner kind's reader is given. An object of a fixed kind goes by the outer object's name.
Json innerObjectOf(const Json& outer, const Json& held, const Embedding& embedding) {
  Json inner = embedding.isOnlySpec ? Json{{"metadata", outer["metadata"]}, {"spec", held}} : held;
  if (const Json* home = find(outer, {"metadata", "namespace"}))
    assign(inner, {"metadata", "namespace"}, *home);
  if (!embedding.kind) return inner;
  for (const FieldPath& path :
       {FieldPath{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "generateName"}}) {
    if (const Json* value = find(outer, path)) assign(inner, path, *value);
  }
  return inner;
}

/// Makes the workload's paths start at the outer object.
void relocate(Workload& inner, const Placement& place) {
  for (auto& places : inner.podPlaces) places.front().path = place(places.front().path);
  for (PodRecipe& recipe : inner.operated) {
    for (PodLayer& layer : recipe.layers) layer.inManifest = place(layer.inManifest);
    for (auto& one : recipe.overrides) one.inManifest = place(one.inManifest);
  }
  for (auto* paths : {&inner.ownGang.fields, &inner.ownGang.hookLists}) {
    for (FieldPath& path : *paths) path = place(path);
  }
}

Workload readInner(const Workload& outer, const Field& held, const Kind& kind, const Embedding& embedding,
                   const Kinds& kinds, bool isAutoscaled = false) {
  if (!held) held.fail(fmt::format("is required; this is where the kind is known to have its {}", kind.name));
  held.requireMapping();
  if (!embedding.isOnlySpec) checkMetadata(held);
  const Placement place{held.path(), embedding.isOnlySpec};
  Parsed object{innerObjectOf(outer.objects.front().value, held.json(), embedding),
                outer.origin().via(place)};
  if (isAutoscaled) assign(object.value, {"spec", "replicas"}, 1);
  Workload inner = kind.read(std::move(object), kinds);
  inner.gang.elastic = inner.gang.elastic || isAutoscaled;
  if (inner.createsPods || inner.controllersGroup || inner.gang.lifetime == Lifetime::recurring) {
    held.fail(fmt::format("a {} cannot be part of another gang; create it on its own", kind.name));
  }
  relocate(inner, place);
  return inner;
}

/// The inner workload, under the outer one's name.
Workload adopt(Workload outer, Workload inner, const Field& held, const Embedding& embedding) {
  Gang& gang = inner.gang;
  gang.name = outer.gang.name;
  gang.namespaceName = outer.gang.namespaceName;
  inner.naming = outer.naming;
  inner.replicas.reset();
  if (!embedding.isOnlySpec) {
    // The operator creates the inner object with this metadata, so that is where a scheduler looks.
    inner.workloadPath = held.path();
    gang.workload = held["metadata"] ? Json{{"metadata", held["metadata"].json()}} : Json::object();
  }
  inner.objects = std::move(outer.objects);
  return inner;
}

/// Shows a step only the roles of the workload that it came with.
Step forRoles(Step step, std::size_t first, std::size_t count) {
  step.run = [run = std::move(step.run), first, count](Gang gang) {
    const auto own = std::span(gang.roles).subspan(first, count);
    gang.roles = std::vector(own.begin(), own.end());
    Contribution result = run(gang);
    for (Edit& edit : result.edits) {
      if (edit.role) *edit.role += first;
    }
    return result;
  };
  return step;
}

void appendTo(auto& list, auto& more) { std::ranges::move(more, std::back_inserter(list)); }

void takeAllButRoles(Workload& whole, Workload& part) {
  Gang& gang = whole.gang;
  if (part.gang.lifetime == Lifetime::service) gang.lifetime = Lifetime::service;
  gang.elastic = gang.elastic || part.gang.elastic;
  gang.mayRestart = gang.mayRestart || part.gang.mayRestart;
  appendTo(gang.selectorKeys, part.gang.selectorKeys);
  appendTo(whole.warnings, part.warnings);
  appendTo(whole.unevaluated, part.unevaluated);
  appendTo(whole.ownGang.fields, part.ownGang.fields);
  appendTo(whole.ownGang.hookLists, part.ownGang.hookLists);
  whole.hasRolesInMapping = whole.hasRolesInMapping || part.hasRolesInMapping;
  if (part.tail) whole.noteTail(*part.tail);
  for (auto text : {&Workload::laterBecause, &Workload::whyNoGang, &Workload::groupCaveat}) {
    if ((whole.*text).empty()) whole.*text = part.*text;
  }
  if (!part.ownGang.elsewhere.empty()) whole.ownGang.elsewhere = part.ownGang.elsewhere;
  if (part.own.resources) whole.own.resources = part.own.resources;
  for (auto setting : {&OwnSettings::queue, &OwnSettings::priorityClass, &OwnSettings::timeout}) {
    const StatedValue& given = part.own.*setting;
    StatedValue& kept = whole.own.*setting;
    if (given && kept && given.value != kept.value) {
      throw given.origin.error(
          "differs from that of an earlier part, and they are one gang; make them agree");
    }
    if (given) kept = given;
  }
}

/// `prefix` tells the part's roles from those of other parts.
void addPart(Workload& whole, Workload part, const std::string& prefix) {
  const std::size_t first = whole.gang.roles.size();
  const std::size_t count = part.gang.roles.size();
  takeAllButRoles(whole, part);
  for (Step& step : part.steps) whole.steps.push_back(forRoles(std::move(step), first, count));
  for (const auto& [role, work] : part.completions) whole.completions[first + role] = work;
  for (std::size_t index = 0; index < count; ++index) {
    Role& role = part.gang.roles[index];
    if (!prefix.empty())
      role.name = roleOf(count == 1 ? prefix : fmt::format("{}-{}", prefix, role.name), 0, "").name;
    role.pods.clear();
    addRole(whole, std::move(role),
            part.operated.empty() ? PodRecipe::ofTemplate(part.podPlaces[index].front().path)
                                  : std::move(part.operated[index]));
  }
}

/// For an object whose kind is unknown, the outer one may list its pod templates, with their counts.
void addPodSets(Workload& whole, const Field& entry, const Field& podSets, const std::string& name) {
  for (const Field& podSet : podSets.elements()) {
    const auto path = FieldPath::fromDisplay(podSet["path"].requiredText());
    if (!path) podSet["path"].fail("is not the path of a field; write it like template.spec.template");
    const int replicas = podSet["replicas"].count(0, limits::replicas).value_or(1);
    addRole(whole, roleOf(name, replicas, fmt::format("its pod set has {}", replicas)),
            recipeOfRequired(entry.at(*path)));
  }
}

const Kind* kindOfPart(const Json& held, const Embedding& embedding, const Kinds& kinds) {
  if (embedding.kind) return embedding.kind.get();
  const Kind* kind = kinds.kindOf(held);
  return kind != nullptr && kind->objectionTo(held).empty() ? kind : nullptr;
}

/// The gang's settings are the outer object's alone.
void notePart(Workload& whole, const Field& held) {
  whole.parts.push_back(held.path());
  for (const Field& annotation : held["metadata"]["annotations"].members()) {
    if (!annotation.key().starts_with(keys::prefix) || annotation.key() == keys::applied) continue;
    annotation.fail(fmt::format("belongs on the {} itself; move it there", whole.gang.kind));
  }
}

void addParts(Workload& whole, const Field& list, const Embedding& embedding, const Kinds& kinds) {
  const std::vector<Field> entries = list.elements();
  const auto isWorkload = [&](const Field& entry) {
    return kindOfPart(entry.at(embedding.path).json(), embedding, kinds) != nullptr;
  };
  const bool hasSeveral = std::ranges::count_if(entries, isWorkload) > 1;
  for (const Field& entry : entries) {
    const Field held = entry.at(embedding.path);
    const std::string name = entry.at(embedding.nameFrom).text();
    if (const Kind* kind = kindOfPart(held.json(), embedding, kinds)) {
      const bool isAutoscaled = embedding.isAutoscaled.evidenceIn({whole.root(), entry}).has_value();
      if (!embedding.isOnlySpec && !embedding.areSeparate) notePart(whole, held);
      addPart(whole, readInner(whole, held, *kind, embedding, kinds, isAutoscaled), hasSeveral ? name : "");
    } else if (embedding.podSets && !entry.at(*embedding.podSets).elements().empty()) {
      addPodSets(whole, entry, entry.at(*embedding.podSets), name.empty() ? "main" : name);
    } else if (const auto reason = kinds.whyLeftAlone(held.json())) {
      whole.whyNoGang = fmt::format("{} {}", held.path().display(), *reason);
    }
  }
  if (whole.gang.roles.empty()) {
    list.fail(whole.whyNoGang.empty() ? "has no workload, so there are no pods; add one" : whole.whyNoGang);
  }
}

}  // namespace

Workload readEmbedded(Parsed object, const Embedding& embedding, const Kinds& kinds) {
  Workload workload = beginOperated(std::move(object), Lifetime::once);
  if (embedding.each) {
    addParts(workload, workload.root().at(*embedding.each), embedding, kinds);
  } else {
    const Field held = workload.root().at(embedding.path);
    Workload inner = readInner(workload, held, *embedding.kind, embedding, kinds);
    workload = adopt(std::move(workload), std::move(inner), held, embedding);
  }
  for (Role& role : workload.gang.roles) {
    if (embedding.times) multiplyRole(role, workload.root().at(*embedding.times));
  }
  if (embedding.areSeparate) {
    workload.groupCaveat = fmt::format(
        "all {} pods are in one group, and start together or not at all; the webhook gives each part of an "
        "unrendered one its own",
        workload.gang.members());
  }
  return workload;
}

void inheritFromEmbedded(Kind& outer, const Embedding& embedding) {
  outer.makesGangs = outer.makesGangs || embedding.areSeparate;
  outer.needsOthers = !embedding.kind || embedding.kind->needsOthers;
  if (embedding.each || !embedding.kind->whyNoWorkload) return;
  outer.whyNoWorkload = [embedding](const Json& object) -> std::string_view {
    const Json* held = find(object, embedding.path);
    if (held == nullptr) return "";
    return embedding.kind->objectionTo(embedding.isOnlySpec ? Json{{"spec", *held}} : *held);
  };
}

}  // namespace gangline
