#include "pipeline/record.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gang/topology.hpp"
#include "gangline/names.hpp"
#include "manifest/differences.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"

// `wrote` mirrors the object down to each changed field:
//
//   "author:sum"          the field was added; `sum` is a fingerprint of what was written
//   ["author:sum", old]   it replaced `old`; with an empty sum, it removed it
//   {...}                 changes further down
//   [{...}]               the same, in a mapping or list that was there but empty
//
// A `+` before the author ties the change to the others that have one.

namespace gangline {
namespace {

constexpr int formatVersion = 1;

const FieldPath& recordPath() {
  static const FieldPath path = FieldPath::annotation(keys::applied);
  return path;
}

std::string sumOf(const Json* value) { return value == nullptr ? "" : fingerprint(canonicalText(*value), 6); }

[[noreturn]] void failDamaged(const Field& object) {
  object.at(recordPath())
      .fail("is damaged; render the original manifest, or remove this annotation and what it lists");
}

/// Null if the object has none.
Json parseRecord(const Field& object) {
  if (!hasRecord(object.json())) return nullptr;
  const Field annotation = object.at(recordPath());
  Json record;
  try {
    record = readJson(annotation.text());
  } catch (const SyntaxError&) {
    failDamaged(object);
  }
  const Json* version = child(record, "v");
  if (version == nullptr || !version->is_number_integer() || *version < 1) failDamaged(object);
  if (*version > formatVersion) {
    annotation.fail(fmt::format("has format {}, and this gangline reads up to {}; upgrade gangline",
                                version->dump(), formatVersion));
  }
  return record;
}

Json headOf(const Record& record) {
  Json head = {{"v", formatVersion}, {"scheduler", record.scheduler}, {"group", record.group}};
  if (record.isUserGroup) member(head, "userGroup") = true;
  if (record.isPerReplica) member(head, "perReplica") = true;
  if (!record.topology.constraints.empty()) member(head, "topology") = toJson(record.topology);
  return head;
}

void addChange(Json& wrote, const Json& given, const Difference& change, const Authorship& authorship) {
  Json* node = &wrote;
  const Json* old = &given;
  const FieldPath parent = change.path.parent();
  for (const auto& segment : parent.segments()) {
    node = &member(*node, segment);
    old = old != nullptr ? child(*old, segment) : nullptr;
    if (old != nullptr && old->empty()) node = &(*node)[0];
  }
  Json stamp = (authorship.isTied ? "+" : "") + authorship.author + ":" + sumOf(change.after);
  appendMember(*node, change.path.last()) =
      change.before != nullptr ? Json::array({stamp, *change.before}) : std::move(stamp);
}

bool isAsWritten(const Json* field, const std::string& stamp) {
  return stamp.substr(stamp.rfind(':') + 1) == sumOf(field);
}

const Json& headOfEntry(const Json& entry) {
  return entry.is_array() && !entry.empty() ? entry.front() : entry;
}
const Json& headOfEntry(Json&& entry) = delete;

/// Finds the children of a value, in constant time if it is a mapping. It must not gain or lose any
/// meanwhile.
template <typename Value>
class Children {
 public:
  explicit Children(Value& parent) : parent_(&parent) {
    if (!parent.is_object()) return;
    for (auto entry = parent.begin(); entry != parent.end(); ++entry) members_[entry.key()] = &*entry;
  }

  [[nodiscard]] Value* find(std::string_view segment) const {
    if (!parent_->is_object()) return child(*parent_, segment);
    const auto found = members_.find(segment);
    return found == members_.end() || found->second->is_null() ? nullptr : found->second;
  }

 private:
  Value* parent_;
  std::unordered_map<std::string_view, Value*> members_;
};

bool tiesAreIntact(const Json* parent, const Json& wrote) {
  if (!wrote.is_object()) return true;
  static const Json absent;
  const Children children(parent != nullptr ? *parent : absent);
  return std::ranges::all_of(wrote.get_ref<const Json::object_t&>(), [&](const auto& entry) {
    const Json& head = headOfEntry(entry.second);
    const Json* field = children.find(entry.first);
    if (!head.is_string()) return tiesAreIntact(field, head);
    const auto& stamp = head.get_ref<const std::string&>();
    return !stamp.starts_with('+') || isAsWritten(field, stamp);
  });
}

void eraseChildren(Json& parent, const std::set<std::string_view>& segments) {
  if (parent.is_array()) {
    for (const std::string_view segment : segments) erase(parent, segment);
  } else if (!segments.empty()) {
    eraseKeysIf(parent, {}, [&](const std::string& key) { return segments.contains(key); });
  }
}

/// False if `wrote` makes no sense.
bool undo(Json& parent, const Json& wrote, bool undoesTied) {
  if (!wrote.is_object()) return false;
  std::set<std::string_view> added;
  std::vector<std::pair<std::string, const Json*>> removed;
  const Children children(parent);
  for (const auto& [segment, entry] : wrote.get_ref<const Json::object_t&>()) {
    const Json& head = headOfEntry(entry);
    const bool wrapped = &head != &entry;
    Json* field = children.find(segment);
    if (!head.is_string()) {
      if (field != nullptr && !undo(*field, head, undoesTied)) return false;
      if (field != nullptr && field->empty() && !wrapped) added.insert(segment);
      continue;
    }
    const auto& stamp = head.get_ref<const std::string&>();
    if ((stamp.starts_with('+') && !undoesTied) || !isAsWritten(field, stamp)) continue;
    if (const Json* old = wrapped ? child(entry, "1") : nullptr; old == nullptr) {
      added.insert(segment);
    } else if (field != nullptr) {
      *field = *old;
    } else {
      removed.emplace_back(segment, old);
    }
  }

  eraseChildren(parent, added);
  for (const auto& [segment, old] : removed) {
    if (Json* field = reach(parent, {segment})) *field = *old;
  }
  return true;
}

}  // namespace

bool hasRecord(const Json& object) { return find(object, recordPath()) != nullptr; }

bool hasOwnRecord(const Json& pod) {
  // Whoever changes a pod that has a controller names the workload.
  return hasRecord(pod) &&
         (!hasController(pod) || textAt(pod, recordPath()).find(R"("for":)") != std::string_view::npos);
}

std::optional<Record> readRecord(const Field& object) {
  const Json record = parseRecord(object);
  if (record.is_null()) return std::nullopt;
  const auto text = [&](const char* key) { return std::string(textAt(record, {key})); };
  Record read{text("scheduler"), text("group"), text("createdBy"), text("for"),
              child(record, "userGroup") != nullptr};
  read.isPerReplica = child(record, "perReplica") != nullptr;
  if (const Json* topology = child(record, "topology")) {
    try {
      read.topology = readTopology(Parsed{*topology, {}}.root());
    } catch (const Error&) {
      failDamaged(object);
    }
  }
  return read;
}

void recordCreation(Json& object, const Record& record) {
  Json head = headOf(record);
  member(head, "createdBy") = record.createdBy;
  member(head, "for") = record.workload;
  assign(object, recordPath(), head.dump());
}

void recordChanges(Json& changed, const Json& given, const Record& record,
                   const std::function<Authorship(const FieldPath&)>& authorOf) {
  Json wrote;
  for (const auto& change : differences(given, changed)) {
    addChange(wrote, given, change, authorOf(change.path));
  }
  if (wrote.is_null()) return;
  // Sorted, so that the record does not depend on the order of the manifest's keys.
  Json head = headOf(record);
  if (!record.workload.empty()) member(head, "for") = record.workload;
  std::string text = head.dump();
  text.insert(text.size() - 1, R"(,"wrote":)" + canonicalText(wrote));
  assign(changed, recordPath(), std::move(text));
}

void takeBack(Parsed& object) {
  const Json record = parseRecord(object.root());
  const Json* wrote = child(record, "wrote");
  if (record.is_null()) return;
  erase(object.value, recordPath());
  const FieldPath annotations = recordPath().parent();
  const bool onlyForRecord = wrote == nullptr || find(*wrote, annotations) == nullptr;
  if (onlyForRecord && find(object.value, annotations)->empty()) erase(object.value, annotations);
  if (wrote != nullptr && !undo(object.value, *wrote, tiesAreIntact(&object.value, *wrote))) {
    failDamaged(object.root());
  }
}

}  // namespace gangline
