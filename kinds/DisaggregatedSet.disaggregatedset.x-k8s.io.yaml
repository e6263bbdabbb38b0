kinds:
  DisaggregatedSet.disaggregatedset.x-k8s.io:
    lifetime: service
    embeds:
      each: spec.roles
      kind: LeaderWorkerSet.leaderworkerset.x-k8s.io
      autoscaled: {path: scaling.mode, is: [External]}
      times: spec.slices
      separate: true
