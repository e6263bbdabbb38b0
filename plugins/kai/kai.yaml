description: "KAI Scheduler: a PodGroup ahead of the pods"
schedulerNames: [kai-scheduler]
keys: [kai.scheduler/*, pod-group-name]
groupKeys: [pod-group-name]
addedKinds: [PodGroup.scheduling.run.ai]
settings:
  kai.scheduler/queue: queue
  priorityClassName: priorityClass
  kai.scheduler/batch-min-member: minimum
  kai.scheduler/node-pool: other
  kai.scheduler/preemptibility: other
  kai.scheduler/segment-*: other
  kai.scheduler/topology*: other
topology:
  required: kai.scheduler/topology-required-placement
  preferred: kai.scheduler/topology-preferred-placement
  name: kai.scheduler/topology
