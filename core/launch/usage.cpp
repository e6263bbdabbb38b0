#include "launch/usage.hpp"

#include <algorithm>

#include "kinds/kinds.hpp"
#include "launch/live.hpp"

namespace gangline {
namespace {

void collectMentions(const Json& value, const std::set<std::string>& groups,
                     std::set<std::string>& mentions) {
  if (value.is_string() && groups.contains(value.get_ref<const std::string&>())) {
    mentions.insert(value.get<std::string>());
  }
  if (!value.is_structured()) return;
  for (const auto& part : value) collectMentions(part, groups, mentions);
}

}  // namespace

bool Usage::isCertainFor(const ObjectId& workload) const {
  const auto isItsKind = [&](const Kind& kind) {
    return kind.apiGroup == workload.apiGroup && kind.name == workload.kind;
  };
  return std::ranges::any_of(knownKinds(), isItsKind) && !hiddenKinds.contains("Pod") &&
         !hiddenKinds.contains(workload.kind);
}

void Usage::note(const Json& object, const std::set<std::string>& groups) {
  std::set<std::string> mentions;
  collectMentions(object, groups, mentions);
  if (const auto record = legibleRecordOf(object); record && groups.contains(record->group)) {
    mentions.insert(record->group);
  }
  named.insert(mentions.begin(), mentions.end());
  if (!hasEnded(object) && !isTerminating(object)) needed.merge(mentions);
}

Usage findUsage(const Client& client, const std::string& namespaceName, const std::set<std::string>& groups,
                MissingRights& rights, const std::function<bool(const Json&)>& isExempt) {
  Usage usage;
  const auto note = [&](const Json& object) {
    // A Deployment's old ReplicaSets are history. If one has pods, they speak for it.
    const bool speaks = isPod(object) || findKind(object) != nullptr;
    if (speaks && !(isExempt && isExempt(object))) usage.note(object, groups);
  };
  for (const Kind& kind : knownKinds()) {
    const auto resource = client.findResource(std::string(kind.apiGroup), kind.name);
    if (resource && !rights.attempt([&] { client.list({*resource, namespaceName}, note); })) {
      usage.hiddenKinds.emplace(kind.name);
    }
  }
  return usage;
}

}  // namespace gangline
