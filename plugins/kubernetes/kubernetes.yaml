description: "Kubernetes' own gang scheduling: a PodGroup ahead of the pods"
addedKinds: [PodGroup.scheduling.k8s.io]
