kinds:
  RayCronJob.ray.io:
    lifetime: recurring
    embeds: {kind: RayJob.ray.io, spec: spec.jobTemplate}
    suspend: spec.suspend
