#include "pipeline/draft.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/differences.hpp"
#include "manifest/strategic_merge.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

std::span<Json> targetsOf(const Edit& edit, Gang& gang) {
  if (!edit.role) return {&gang.workload, 1};
  const std::span<Json> pods = gang.roles[*edit.role].pods;
  return edit.pods ? pods.subspan(edit.pods->first, edit.pods->count) : pods;
}

bool appends(const Edit& edit) { return edit.path.last() == "-"; }

bool isNeedless(const Edit& edit, const Json& target) {
  if (!appends(edit)) {
    // Kubernetes reads an empty string, which Helm writes for an unset value, as no value.
    const Json* old = edit.mode == Edit::Mode::byDefault ? find(target, edit.path) : nullptr;
    return old != nullptr && (!old->is_string() || !plainText(*old).empty());
  }
  const Json* list = find(target, edit.path.parent());
  return list != nullptr &&
         std::ranges::any_of(*list, [&](const Json& old) { return equivalent(old, edit.value); });
}

/// True if `actual` is `wanted`, or has only grown from it.
bool stillHolds(const Json* actual, const Json& wanted) {
  if (actual == nullptr || wanted.is_null()) return actual == nullptr && wanted.is_null();
  if (!wanted.is_structured() || actual->type() != wanted.type()) return *actual == wanted;
  for (auto part = wanted.begin(); part != wanted.end(); ++part) {
    const auto holdsPart = [&](const Json& element) { return stillHolds(&element, *part); };
    if (wanted.is_object() ? !stillHolds(child(*actual, part.key()), *part)
                           : std::ranges::none_of(*actual, holdsPart)) {
      return false;
    }
  }
  return true;
}

bool mayResize(const Edit& edit) {
  const auto& segments = edit.path.segments();
  return segments.front() == "spec" &&
         (segments.size() == 1 || segments[1] == "containers" || segments[1] == "initContainers" ||
          segments[1] == "resources" || segments[1] == "overhead");
}

/// How many segments of `inner` lead the way to `field`, starting from `place`.
std::size_t sharedSegments(const FieldPath& place, const FieldPath& inner, const FieldPath& field) {
  if (!field.startsWith(place)) return 0;
  const auto parted =
      std::ranges::mismatch(inner.segments(), std::span(field.segments()).subspan(place.segments().size()));
  return static_cast<std::size_t>(parted.in1 - inner.segments().begin());
}

/// How many segments of the edit's path lead the way to a field of the manifest.
std::size_t sharedSegments(const Workload& workload, const Edit& edit, const FieldPath& field) {
  if (!edit.role) return sharedSegments(workload.workloadPath.value_or(FieldPath()), edit.path, field);
  if (workload.operated.empty()) {
    return sharedSegments(workload.podPlaces[*edit.role].front().path, edit.path, field);
  }
  return sharedSegments(
      {}, edit.path,
      workload.operated[*edit.role].podFieldOf(workload.objects.front().value, field).value_or(FieldPath()));
}

/// A template meant for a container of another name would add one that the API server refuses.
void checkAddedContainers(const Json& before, const Json& after, const Field& patch, const std::string& pod) {
  for (const char* list : {"containers", "initContainers"}) {
    for (const auto& container : patch["spec"][list].elements()) {
      const std::string name = plainText(container["name"].json());
      const FieldPath path = {"spec", list, FieldPath::where("name", name)};
      if (find(before, path) != nullptr || find(after, path) == nullptr ||
          find(after, path / "image") != nullptr) {
        continue;
      }
      std::vector<std::string> names;
      if (const Json* existing = find(before, path.parent())) {
        for (const auto& old : *existing) names.emplace_back(textAt(old, {"name"}));
      }
      container.fail(fmt::format("{} has no container {}; to add it, give it an image; to change one, {}",
                                 pod, inQuotes(name), suggest(name, names)));
    }
  }
}

}  // namespace

void Draft::merge(const PodTemplate& podTemplate) {
  const std::string& wanted = podTemplate.file.role;
  bool used = false;
  for (std::size_t index = 0; index < workload_.gang.roles.size(); ++index) {
    Role& role = workload_.gang.roles[index];
    if (!wanted.empty() && wanted != role.name &&
        wanted != textAt(role.pods.front(), FieldPath::label(keys::role))) {
      continue;
    }
    if (!std::exchange(used, true)) {
      steps_.push_back({{"pod template " + podTemplate.file.path.string()}, true});
    }
    const std::string podName =
        (workload_.gang.roles.size() > 1 ? "role " + role.name + " of " : "") + workload_.origin().object;
    Json before;
    for (auto& pod : role.pods | std::views::reverse) {  // The ledger compares the first.
      before = pod;
      strategicMerge(pod, podTemplate.patch.root());
      checkAddedContainers(before, pod, podTemplate.patch.root(), podName);
    }
    for (auto& change : differences(before, role.pods.front())) {
      note({index, std::move(change.path), change.after != nullptr ? *change.after : Json()});
    }
  }
  if (!used) return;
  resize(podTemplate.patch.origin);
  reportOverwrites();
}

Contribution Draft::run(const Step& step) {
  Contribution contribution = step.run(workload_.gang);
  StepReport& report = steps_.emplace_back(StepReport{step.name}, false).report;
  const bool resizes = std::ranges::any_of(contribution.edits, mayResize);
  try {
    for (auto& edit : contribution.edits) apply(std::move(edit));
    if (resizes) resize(Origin::named("the pod"));
  } catch (const Error& error) {
    throw Error({fmt::format("step {} left {}", step.name, error.what())}, Error::Cause::plugin);
  }
  reportOverwrites();

  const auto keep = [&](std::vector<Json>& objects, std::vector<Added>& stage) {
    for (auto& object : objects) {
      report.objects.push_back(
          fmt::format("{}/{}", textAt(object, {"kind"}), textAt(object, {"metadata", "name"})));
      stage.push_back({step.name, std::move(object)});
    }
  };
  keep(contribution.before, before_);
  keep(contribution.after, after_);
  for (const auto& warning : contribution.warnings) workload_.warn(step.name + ": " + warning);
  return contribution;
}

void Draft::apply(Edit edit) {
  if (!edit.role && !workload_.workloadPath) {
    // Loose pods have no workload object, so the edit goes to the pods of every role.
    for (edit.role = 0; *edit.role < workload_.gang.roles.size(); ++*edit.role) apply(edit);
    return;
  }
  bool written = false;
  for (Json& target : targetsOf(edit, workload_.gang)) {
    if (isNeedless(edit, target)) continue;
    written = true;
    if (edit.value.is_null()) {
      erase(target, edit.path);
    } else if (Json* field = reach(target, edit.path)) {
      *field = edit.value;
    } else {
      throw Error({.message = "cannot be written; a parent has another type, or a list is too short",
                   .field = edit.path.display()});
    }
  }
  if (written) note(std::move(edit));
}

void Draft::note(Edit edit) {
  const std::size_t step = steps_.size() - 1;
  for (Entry& entry : ledger_ | std::views::reverse) {
    if (entry.step != step) break;
    if (entry.edit.role != edit.role || entry.edit.path != edit.path || appends(edit)) continue;
    if (edit.pods) {
      entry.perPod = true;
    } else {
      entry.edit = std::move(edit);
    }
    return;
  }
  const bool someOfRole =
      edit.pods && edit.role && edit.pods->count < workload_.gang.roles[*edit.role].pods.size();
  ledger_.push_back({step, std::move(edit), someOfRole});
}

void Draft::resize(const Origin& blamed) {
  for (std::size_t index = 0; index < workload_.gang.roles.size(); ++index) {
    Role& role = workload_.gang.roles[index];
    role.size = workload_.sizeOf(index, Field(role.pods.front(), blamed));
    if (workload_.createsPods) continue;  // Its pods are copies of one.
    for (const auto& pod : role.pods | std::views::drop(1)) {
      if (checkPod(Field(pod, blamed)).requests == role.size.requests) continue;
      throw blamed.error(
          fmt::format("leaves the pods of role {} with different sizes; give them different {} labels",
                      role.name, keys::role));
    }
  }
}

void Draft::reportOverwrites() {
  const Ran& newest = steps_.back();
  for (Entry& entry : ledger_) {
    const Edit& edit = entry.edit;
    if (&steps_[entry.step] == &newest) break;
    if (entry.replaced || appends(edit)) continue;
    const Json* now = find(targetsOf(edit, workload_.gang).front(), edit.path);
    entry.replaced = !stillHolds(now, edit.value);
    // Templates are layered on purpose, and a scheduler may move pods into further groups.
    if (!entry.replaced || newest.isTemplate || edit.mode == Edit::Mode::byDefault ||
        edit.path == FieldPath::label(keys::group)) {
      continue;
    }
    const auto said = [](const Json* value) {
      return value == nullptr || value->is_null() ? "nothing" : inQuotes(plainText(*value));
    };
    workload_.warn(fmt::format("{} wrote {} to {}, and {} replaced it with {}",
                               steps_[entry.step].report.name, said(&edit.value), edit.path.display(),
                               newest.report.name, said(now)));
  }
}

std::optional<std::string> Draft::lastWritten(const std::vector<FieldPath>& fields) const {
  for (const Entry& entry : ledger_ | std::views::reverse) {
    if (entry.edit.value.is_string() && std::ranges::count(fields, entry.edit.path) > 0) {
      return entry.edit.value.get<std::string>();
    }
  }
  return std::nullopt;
}

std::string Draft::authorOf(const FieldPath& field) const {
  const Ran* author = nullptr;
  std::size_t nearest = 2;  // Sharing only `metadata` or `spec` says nothing.
  for (const Entry& entry : ledger_) {
    const Edit& edit = entry.edit;
    const std::size_t shared = sharedSegments(workload_, edit, field);
    if (shared < nearest) continue;
    nearest = shared;
    author = &steps_[entry.step];
  }
  if (author == nullptr) return "gangline";
  return author->isTemplate ? "template" : author->report.name;
}

bool Draft::isTied(const FieldPath& field) const {
  if (std::ranges::none_of(workload_.operated, &PodRecipe::isLayered) ||
      field.segments().front() == "metadata") {
    return false;
  }
  // A label, annotation or direct field of `spec` that a step has set to a string is not tied, so that a
  // render for another scheduler always undoes it. A template's value is the user's own, and may stay.
  return std::ranges::none_of(ledger_, [&](const Entry& entry) {
    const Edit& edit = entry.edit;
    return edit.role && edit.value.is_string() && !steps_[entry.step].isTemplate &&
           (edit.path.isLabel() || edit.path.isAnnotation() || edit.path.segments().size() == 2) &&
           workload_.operated[*edit.role].podFieldOf(workload_.objects.front().value, field) == edit.path;
  });
}

void Draft::checkSelector() const {
  const Gang& gang = workload_.gang;
  for (std::size_t role = 0; role < gang.roles.size() && !gang.selectorKeys.empty(); ++role) {
    const Json given = workload_.givenPod(role);
    for (const auto& key : gang.selectorKeys) {
      const FieldPath label = FieldPath::label(key);
      if (textAt(gang.roles[role].pods.front(), label) == textAt(given, label)) continue;
      const Origin pod = workload_.podOrigin(role, 0);
      throw pod.error(
          fmt::format("{} changes this label, but the selector matches it; use another label for one of them",
                      authorOf(pod.locate(label).after(workload_.origin().path))),
          label);
    }
  }
}

void Draft::warnOfIdleChanges() {
  for (std::size_t role = 0; role < workload_.operated.size(); ++role) {
    const Role& now = workload_.gang.roles[role];
    const Json given = workload_.givenPod(role);
    const Json created = workload_.completed(role, now.pods.front());
    for (const auto& change : differences(given, now.pods.front())) {
      if (change.after == nullptr || stillHolds(find(created, change.path), *change.after)) continue;
      workload_.warn(
          fmt::format("the operator sets {} of role {} itself, so changing it in the pod has no effect; "
                      "change it in the {}",
                      change.path.display(), now.name, workload_.gang.kind));
    }
  }
}

std::vector<StepReport> Draft::reports() const {
  std::vector<StepReport> reports;
  reports.reserve(steps_.size());
  for (const auto& step : steps_) reports.push_back(step.report);
  for (const Entry& entry : ledger_) {
    const Edit& edit = entry.edit;
    reports[entry.step].changes.push_back({edit.role ? workload_.gang.roles[*edit.role].name : "",
                                           edit.path.display(), edit.value, entry.perPod});
  }
  return reports;
}

}  // namespace gangline
