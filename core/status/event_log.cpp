#include "status/event_log.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Times are in UTC, so they sort as text. The `Z` is cut off, since it would sort after a decimal point.
std::string_view sortable(std::string_view time) { return time.substr(0, time.find('Z')); }

std::string latestTimeOf(const Json& event) {
  std::string_view latest;
  for (const FieldPath& path : {FieldPath{"metadata", "creationTimestamp"},
                                {"eventTime"},
                                {"lastTimestamp"},
                                {"series", "lastObservedTime"}}) {
    latest = std::max(latest, sortable(textAt(event, path)));
  }
  return std::string(latest);
}

}  // namespace

ObjectReference ObjectReference::of(const Json& object) {
  ObjectId id = ObjectId::of(object);
  return {std::move(id.kind), std::move(id.name), std::string(uidOf(object))};
}

ObjectReference ObjectReference::from(const Json& reference) {
  const auto field = [&](const char* name) { return std::string(textAt(reference, {name})); };
  return {field("kind"), field("name"), field("uid")};
}

EventLog::EventLog(const Reader& reader, const std::string& scope)
    : isSeen_(reader.canList({"", "Event", scope}, [this](Json event) { add(std::move(event)); })) {}

void EventLog::add(Json event) {
  Json summary;
  for (const char* field : {"type", "reason", "action", "message"}) summary[field] = textAt(event, {field});
  const auto [kind, name, uid] = ObjectReference::from(event["involvedObject"]);
  const std::string namespaceName = ObjectId::of(event).namespaceName;
  const Key key(namespaceName, kind, name);
  const std::string time = latestTimeOf(event);
  entries_[key].push_back({time, uid, summary.dump()});

  constexpr std::string_view created = "Created pod: ";
  const std::string_view message = textAt(event, {"message"});
  if (const auto start = message.find(created); start != std::string_view::npos) {
    createdPods_.emplace(key, message.substr(start + created.size()));
  }
  if (kind != "Pod") return;
  if (!uid.empty()) podsByUid_.emplace(uid, namespaceName + "/" + name);
  if (message.starts_with("Preempted by ") && preemptions_[key].time <= time) {
    preemptions_[key] = {time, "", std::string(message)};
  }
}

std::string EventLog::preemptionOf(const std::string& namespaceName,
                                   const std::vector<ObjectReference>& objects, Timestamp since) const {
  const Entry* latest = nullptr;
  const auto look = [&](const std::string& pod) {
    const auto found = preemptions_.find({namespaceName, "Pod", pod});
    if (found == preemptions_.end()) return;
    if (latest == nullptr || latest->time < found->second.time) latest = &found->second;
  };
  // A preempted pod is deleted, and only its controller's events still have its name.
  for (const ObjectReference& object : objects) {
    if (object.kind == "Pod") look(object.name);
    for (auto [pod, end] = createdPods_.equal_range({namespaceName, object.kind, object.name}); pod != end;
         ++pod) {
      look(pod->second);
    }
  }
  if (latest == nullptr || latest->time < sortable(formatTimestamp(since))) return "";
  // Schedulers give the preemptor's uid.
  std::vector<std::string> words = split(latest->text, ' ');
  for (std::string& word : words) {
    if (const auto pod = podsByUid_.find(word); pod != podsByUid_.end()) word = pod->second;
  }
  words.front() = "a pod of it was preempted";
  return join(words, " ");
}

Json EventLog::about(const std::string& namespaceName, const std::vector<ObjectReference>& objects) const {
  std::vector<const Entry*> found;
  for (const auto& [kind, name, uid] : objects) {
    const auto entries = entries_.find({namespaceName, kind, name});
    if (entries == entries_.end()) continue;
    for (const Entry& entry : entries->second) {
      if (uid.empty() || entry.uid.empty() || entry.uid == uid) found.push_back(&entry);
    }
  }
  std::ranges::stable_sort(found, {}, &Entry::time);

  // Messages that name a pod differ for each pod. The limit keeps them from crowding out a rare reason.
  constexpr int mostPerReason = 10;
  std::map<std::string, int> perReason;
  std::set<std::string_view> texts;
  Json events = Json::array();
  for (const Entry* entry : found | std::views::reverse) {
    if (!texts.insert(entry->text).second) continue;
    Json event = Json::parse(entry->text);
    if (++perReason[event["reason"].dump() + event["action"].dump()] <= mostPerReason) {
      events.push_back(std::move(event));
    }
  }
  std::ranges::reverse(events.get_ref<Json::array_t&>());
  return events;
}

}  // namespace gangline
