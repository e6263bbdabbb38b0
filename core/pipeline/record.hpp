#pragma once

// The annotation gangline.dev/applied. Its format is described in docs/workloads.md.

#include <functional>
#include <optional>
#include <string>

#include "manifest/field.hpp"

namespace gangline {

struct Record {
  std::string scheduler;
  std::string group;
  /// The step that made the whole object. Only an object that has one is gangline's own to delete.
  std::string createdBy = {};
  /// What it was made for, or what a served pod is part of, as kubectl would name it: `Job.batch/train`.
  std::string workload = {};
  bool isUserGroup = false;
};

/// Whose doing a change is.
struct Authorship {
  std::string author;
  /// It makes sense only with the other tied changes, as when a list has moved from one field to another.
  bool isTied = false;
};

bool hasRecord(const Json& object);

/// Throws if the record is damaged, or of a later format.
std::optional<Record> readRecord(const Field& object);

/// Marks an object that gangline made.
void recordCreation(Json& object, const Record& record);

/// Notes on `changed` how to get `given` back, if they differ at all.
void recordChanges(Json& changed, const Json& given, const Record& record,
                   const std::function<Authorship(const FieldPath&)>& authorOf);

/// Undoes the recorded changes and removes the record. A field that someone has edited since is theirs, and
/// stays, with all that is tied to it.
void takeBack(Parsed& object);

}  // namespace gangline
