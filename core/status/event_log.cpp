#include "status/event_log.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Times are in UTC, so their texts sort, once the `Z` is gone that would come after a decimal point.
std::string latestTimeOf(const Json& event) {
  std::string_view latest;
  for (const FieldPath& path : {FieldPath{"metadata", "creationTimestamp"},
                                {"eventTime"},
                                {"lastTimestamp"},
                                {"series", "lastObservedTime"}}) {
    const std::string_view time = textAt(event, path);
    latest = std::max(latest, time.substr(0, time.find('Z')));
  }
  return std::string(latest);
}

}  // namespace

Subject Subject::of(const Json& object) {
  ObjectId id = ObjectId::of(object);
  return {std::move(id.kind), std::move(id.name), std::string(uidOf(object))};
}

EventLog::EventLog(const Reader& reader, const std::string& scope)
    : isSeen_(reader.canList({"", "Event", scope}, [this](const Json& event) {
        Json gist;
        for (const char* field : {"type", "reason", "action", "message"}) {
          gist[field] = textAt(event, {field});
        }
        const auto involved = [&](const char* field) {
          return std::string(textAt(event, {"involvedObject", field}));
        };
        entries_[{ObjectId::of(event).namespaceName, involved("kind"), involved("name")}].push_back(
            {latestTimeOf(event), involved("uid"), gist.dump()});
      })) {}

Json EventLog::about(const std::string& namespaceName, const std::vector<Subject>& subjects) const {
  std::vector<const Entry*> found;
  for (const auto& [kind, name, uid] : subjects) {
    const auto entries = entries_.find({namespaceName, kind, name});
    if (entries == entries_.end()) continue;
    for (const Entry& entry : entries->second) {
      if (uid.empty() || entry.uid.empty() || entry.uid == uid) found.push_back(&entry);
    }
  }
  std::ranges::stable_sort(found, {}, &Entry::time);

  // Each pod has events of its own that name it. They must not crowd out a rare one.
  constexpr int mostOfASort = 10;
  std::map<std::string, int> sorts;
  std::set<std::string_view> texts;
  Json events = Json::array();
  for (const Entry* entry : found | std::views::reverse) {
    if (!texts.insert(entry->text).second) continue;
    Json event = Json::parse(entry->text);
    if (++sorts[event["reason"].dump() + event["action"].dump()] <= mostOfASort) {
      events.push_back(std::move(event));
    }
  }
  std::ranges::reverse(events.get_ref<Json::array_t&>());
  return events;
}

}  // namespace gangline
