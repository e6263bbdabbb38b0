// How `serve` keeps the gangs that `render`, `submit` and `apply` wrote, once they have opted in.
#pragma once

#include "webhook/review.hpp"
#include "webhook/serve_context.hpp"

namespace gangline::webhook {

/// The pod has its gang's keys from the template of a workload that was planned before.
bool isFromRenderedTemplate(const Json& pod, const Kinds& kinds);

/// Resizes the gang's groups to match its workload.
Result reconcileStoredGang(const GangKey& key, ServeContext& context, const Lookups& lookups);

/// Does the same before the pod can be placed, and gives a new attempt a new group where the scheduler needs
/// one. An error refuses no pod, since the gang is as good as it would be with no webhook.
AdmissionResponse admitRenderedPod(const AdmissionRequest& review, ServeContext& context,
                                   const Lookups& lookups);

}  // namespace gangline::webhook
