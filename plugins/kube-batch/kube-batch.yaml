description: "kube-batch (retired): a PodGroup ahead of the pods"
schedulerNames: [kube-batch]
keys: [scheduling.k8s.io/group-name]
groupKeys: [scheduling.k8s.io/group-name]
addedKinds: [PodGroup.scheduling.incubator.k8s.io]
