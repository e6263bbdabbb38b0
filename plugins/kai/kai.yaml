description: "KAI Scheduler: a PodGroup ahead of the pods"
schedulerNames: [kai-scheduler]
keys: [kai.scheduler/*, pod-group-name]
groupKeys: [pod-group-name]
addedKinds: [PodGroup.scheduling.run.ai]
