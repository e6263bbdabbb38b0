#include "submit/suspension.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/limits.hpp"
#include "manifest/tree.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {
namespace {

constexpr int noteFormat = 1;

FieldPath notePath() { return FieldPath::annotation(keys::suspended); }

void writeNote(Json& workload, const SuspensionNote& note) {
  Json fields = {{"v", noteFormat}, {"by", note.isByManifest ? "manifest" : "command"}};
  if (note.since) fields["since"] = formatTimestamp(*note.since);
  if (note.replicas) fields["replicas"] = *note.replicas;
  if (!note.queue.empty()) fields["queue"] = note.queue;
  assign(workload, notePath(), fields.dump());
}

bool isSetIn(const Json& workload, const SuspendField& field) {
  const Json* value = find(workload, field.path);
  return value != nullptr && *value == field.suspended;
}

/// Sets the field, and notes the count that it replaces.
void setField(Json& workload, const SuspendField& field, SuspensionNote& note) {
  if (const Json* count = find(workload, field.path); field.isCount() && count != nullptr) {
    note.replicas = count->get<int>();
  }
  assign(workload, field.path, field.suspended);
}

}  // namespace

std::optional<SuspensionNote> readSuspensionNote(const Json& workload) {
  if (find(workload, notePath()) == nullptr) return std::nullopt;
  const Json fields = Json::parse(textAt(workload, notePath()), nullptr, false);
  const Origin origin = Origin::named(ObjectId::of(workload).display());
  if (const Json* format = child(fields, "v"); format == nullptr || *format != noteFormat) {
    throw origin.error("has a format that this gangline cannot read; upgrade gangline", notePath());
  }
  const Field note(fields, origin);
  return SuspensionNote{.isByManifest = note["by"].text() == "manifest",
                        .since = parseTimestamp(note["since"].text()),
                        .replicas = note["replicas"].count(0, limits::replicas),
                        .queue = note["queue"].text()};
}

Suspension::Suspension(const Json& workload, const std::string& scheduler, const PlannerConfig& config)
    : kind_(textAt(workload, {"kind"})) {
  const Kind* kind = config.settings.kinds.kindOf(workload);
  if (kind == nullptr || !kind->suspend || find(workload, kind->suspend->onlyWith) == nullptr) return;
  field_ = kind->suspend;
  if (scheduler.empty() || scheduler == noScheduler) return;
  if (const auto& ask = config.scheduler(scheduler).suspend) {
    rules_ = ask(config.settings.kinds.readStored(workload).gang);
  }
}

std::string Suspension::whyNot() const {
  return field_ ? rules_.whyNot : fmt::format("this {} has no field that stops its pods", kind_);
}

bool Suspension::isSuspended(const Json& stored) const {
  if (!field_) return false;
  const bool isNoted = find(stored, notePath()) != nullptr;
  if (rules_.admission) return isNoted;
  return isSetIn(stored, *field_) && (isNoted || !field_->isCount());
}

Json Suspension::suspended(Json stored, SuspensionNote note) const {
  // The manifest's own field may have stopped it already, and the note must still say so.
  const bool lacksNote = note.isByManifest && find(stored, notePath()) == nullptr;
  if (!field_ || (isSuspended(stored) && !lacksNote)) return stored;
  if (!rules_.admission) setField(stored, *field_, note);
  writeNote(stored, note);
  return stored;
}

Json Suspension::plannedAsSuspended(Json planned, SuspensionNote note) const {
  if (!field_) return planned;
  setField(planned, *field_, note);
  note.queue.clear();
  if (rules_.admission) {
    const FieldPath queue = FieldPath::label(rules_.admission->queueLabel);
    note.queue = textAt(planned, queue);
    assign(planned, queue, rules_.admission->idleQueue);
  }
  writeNote(planned, note);
  return planned;
}

Json Suspension::resumed(Json stored) const {
  const SuspensionNote note = readSuspensionNote(stored).value_or(SuspensionNote());
  if (rules_.admission) {
    const FieldPath queue = FieldPath::label(rules_.admission->queueLabel);
    if (textAt(stored, queue) == rules_.admission->idleQueue && !note.queue.empty()) {
      assign(stored, queue, note.queue);
    }
  } else if (field_ && isSuspended(stored)) {
    assign(stored, field_->path, field_->isCount() ? Json(note.replicas.value_or(1)) : field_->running);
  }
  erase(stored, notePath());
  return stored;
}

bool Suspension::leavesCountOpen(const Json& manifest) const {
  return field_ && field_->isCount() && find(manifest, field_->path) == nullptr;
}

void Suspension::keepCount(Json& updated, const Json& stored) const {
  if (!field_ || !leavesCountOpen(updated)) return;
  if (const Json* count = find(stored, field_->path)) assign(updated, field_->path, *count);
}

void Suspension::keepAdmission(Json& updated, const Json& stored) const {
  if (!field_ || !rules_.admission) return;
  // The scheduler may have started it with fewer pods than the manifest asks for.
  const FieldPath parallelism = {"spec", "parallelism"};
  const auto admitted = intAt(stored, parallelism);
  const std::string sent = sentFieldsOf(stored)[parallelism.display()];
  if (admitted && !isSetIn(stored, *field_) && !sent.empty() &&
      sent == sentFieldsOf(updated)[parallelism.display()]) {
    assign(updated, parallelism, *admitted);
  }
  const Json* value = find(stored, field_->path);
  assign(updated, field_->path, value != nullptr ? *value : Json());

  // A workload that is in a real queue was suspended through the scheduler's object, and needs no idle queue.
  const FieldPath queue = FieldPath::label(rules_.admission->queueLabel);
  auto note = readSuspensionNote(updated);
  if (!note || note->queue.empty() || textAt(stored, queue).empty() ||
      textAt(stored, queue) == rules_.admission->idleQueue)
    return;
  assign(updated, queue, std::exchange(note->queue, ""));
  writeNote(updated, *note);
}

std::optional<bool> asksForSuspension(const Json& manifest, const Kinds& kinds) {
  const Kind* kind = kinds.kindOf(manifest);
  if (kind == nullptr || !kind->suspend || kind->suspend->isCount()) return std::nullopt;
  if (find(manifest, kind->suspend->path) == nullptr) return std::nullopt;
  return isSetIn(manifest, *kind->suspend);
}

}  // namespace gangline
