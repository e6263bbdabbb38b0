#pragma once

// The annotation gangline.dev/applied. Its format is described in docs/workloads.md.

#include <functional>
#include <optional>
#include <string>

#include "gangline/gang.hpp"
#include "manifest/field.hpp"

namespace gangline {

struct Record {
  std::string scheduler;
  std::string group;
  /// The step that made the whole object. gangline may delete an object as its own only if this is set.
  std::string createdBy = {};
  /// The workload that the object was made for, or that a served pod belongs to, as kubectl would name it:
  /// `Job.batch/train`.
  std::string workload = {};
  bool isUserGroup = false;
  Topology topology = {};     ///< Only workloads and pods have it.
  bool isPerReplica = false;  ///< Each of the workload's replicas is a gang.
};

/// Which step made a change.
struct Authorship {
  std::string author;
  /// The change may be undone only together with the other tied changes, as when a list has moved from one
  /// field to another.
  bool isTied = false;
};

bool hasRecord(const Json& object);
/// False for a pod that has only a copy of its workload's record, as Dask's operator gives its pods.
bool hasOwnRecord(const Json& pod);

/// Throws if the record is damaged, or of a later format.
std::optional<Record> readRecord(const Field& object);

/// Marks an object that gangline made.
void recordCreation(Json& object, const Record& record);

/// Notes on `changed` how to get `given` back, if they differ at all.
void recordChanges(Json& changed, const Json& given, const Record& record,
                   const std::function<Authorship(const FieldPath&)>& authorOf);

/// Undoes the recorded changes and removes the record. A field that someone has edited since keeps its value.
/// If that field is tied, no tied change is undone.
void takeBack(Parsed& object);

}  // namespace gangline
