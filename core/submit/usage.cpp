#include "submit/usage.hpp"

#include "kinds/kinds.hpp"
#include "pipeline/conflicts.hpp"
#include "reconcile/marks.hpp"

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
  return kinds->named(workload.apiGroup, workload.kind) != nullptr && !hiddenKinds.contains("Pod") &&
         !hiddenKinds.contains(workload.kind);
}

bool Usage::isNeededUnder(const std::string& group, const std::string& plugin) const {
  const auto plugins = needed.find(group);
  return plugins != needed.end() && (plugins->second.contains(plugin) || plugins->second.contains(""));
}

void Usage::note(const Json& object, const std::set<std::string>& groups, const PlannerConfig& config) {
  std::set<std::string> mentions;
  collectMentions(object, groups, mentions);
  const auto record = legibleRecordOf(object);
  if (record && groups.contains(record->group)) mentions.insert(record->group);
  named.insert(mentions.begin(), mentions.end());
  if (kinds->hasEnded(object) || isTerminating(object)) return;
  const SchedulerMarks* marks = isPod(object) && !mentions.empty() ? marksOn(object, config) : nullptr;
  for (const auto& group : mentions) {
    const std::string marked = marks != nullptr ? marks->plugin : "";
    needed[group].insert(record && record->group == group ? record->scheduler : marked);
  }
}

Usage findUsage(const ClusterContext& cluster, const std::string& namespaceName,
                const std::set<std::string>& groups, MissingRights& rights,
                const std::function<bool(const Json&)>& isExempt) {
  Usage usage{&cluster.kinds()};
  const auto note = [&](const Json& object) {
    // A Deployment's old ReplicaSets are history. If one has pods, they speak for it.
    const bool speaks = isPod(object) || cluster.kinds().readerOf(object) != nullptr;
    if (speaks && !(isExempt && isExempt(object))) usage.note(object, groups, cluster.config);
  };
  for (const Resource& resource : servedWorkloads(cluster)) {
    if (!rights.attempt([&] { cluster.client.list({resource, namespaceName}, note); })) {
      usage.hiddenKinds.insert(resource.kind);
    }
  }
  return usage;
}

}  // namespace gangline
