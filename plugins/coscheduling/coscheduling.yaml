description: "Coscheduling, of scheduler-plugins: a PodGroup ahead of the pods"
schedulerNames: [scheduler-plugins-scheduler]
keys: [scheduling.x-k8s.io/pod-group]
groupKeys: [scheduling.x-k8s.io/pod-group]
addedKinds: [PodGroup.scheduling.x-k8s.io]
