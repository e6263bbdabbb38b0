description: "Kueue: admitted together against a queue's quota"
keys: [kueue.x-k8s.io/*]
groupKeys: [kueue.x-k8s.io/pod-group-name]
addedKinds: [Workload.kueue.x-k8s.io]
settings:
  kueue.x-k8s.io/queue-name: queue
  kueue.x-k8s.io/priority-class: priorityClass
  kueue.x-k8s.io/job-min-parallelism: minimum
  kueue.x-k8s.io/max-exec-time-seconds: other
topology:
  byRole: true
  required: kueue.x-k8s.io/podset-required-topology
  preferred: kueue.x-k8s.io/podset-preferred-topology
  slice: kueue.x-k8s.io/podset-slice-required-topology
  sliceSize: kueue.x-k8s.io/podset-slice-size
  slices: kueue.x-k8s.io/podset-slice-required-topology-constraints
  none: kueue.x-k8s.io/podset-unconstrained-topology
  group: kueue.x-k8s.io/podset-group-name
