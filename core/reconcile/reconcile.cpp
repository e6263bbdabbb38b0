#include "reconcile/reconcile.hpp"

#include "manifest/tree.hpp"

namespace gangline {
namespace {

DesiredGang decide(GangSpec spec, const ObservedGang& observed, const ClusterContext& cluster) {
  dropNeedlessNamespaces(spec.objects, cluster.client);
  return desired(std::move(spec), observed, cluster.config);
}

Result send(DesiredGang wanted, ObservedGang& observed, Applier& applier) {
  const Result result = wanted.result;
  applier.apply(std::move(wanted), observed);
  return result;
}

}  // namespace

Result reconcile(const GangKey& key, const GangSource& source, Applier& applier) {
  const ClusterContext& cluster = applier.cluster();

  // 1. Read what the cluster has of the gang.
  ObservedGang observed = observe(source.reader, key, source.options);

  // 2. Plan it. This lowers a running gang's minimum, and has the scheduler's plugin write it into the group.
  GangSpec spec = source.plan(observed);

  // 3. Decide what the gang holds, what it gives back, and which gates are lifted.
  const bool hasPlaces = spec.joining.has_value();
  DesiredGang wanted = decide(std::move(spec), observed, cluster);

  // 4. A cache may be stale. Before anything is deleted or a pod joins a group, start over from the API
  // server.
  const bool isIrreversible = !wanted.obsolete.empty() || (hasPlaces && !wanted.ungated.empty());
  if (source.confirmation && isIrreversible) {
    ObserveOptions options = *source.confirmation;
    for (const auto& [id, object] : observed.objects) options.kinds.insert({id.apiGroup, id.kind, "", ""});
    return reconcile(key, {ApiReader(cluster.client), options, source.plan}, applier);
  }

  // 5. Send what `diff` finds missing, in a safe order.
  return send(std::move(wanted), observed, applier);
}

Result reconcile(GangSpec spec, ObservedGang& observed, Applier& applier) {
  return send(decide(std::move(spec), observed, applier.cluster()), observed, applier);
}

bool isReconciled(GangSpec spec, const ObservedGang& observed, const ClusterContext& cluster) {
  return diff(decide(std::move(spec), observed, cluster), observed).empty();
}

void updateStored(const Json& stored, std::function<Json(Json)> edit, ObservedGang& observed,
                  Applier& applier) {
  GangSpec spec;
  spec.objects.push_back(
      {.id = ObjectId::of(stored), .stage = stageOf(stored), .object = stored, .edit = std::move(edit)});
  reconcile(std::move(spec), observed, applier);
}

void dropNeedlessNamespaces(std::vector<DesiredObject>& objects, const Client& client) {
  for (auto& planned : objects) {
    if (client.resourceOf(planned.object).namespaced) continue;
    erase(planned.object, FieldPath{"metadata", "namespace"});
    planned.id.namespaceName.clear();
  }
}

}  // namespace gangline
