description: "Volcano: a PodGroup ahead of the pods"
schedulerNames: [volcano]
keys: [scheduling.k8s.io/group-name, scheduling.volcano.sh/*, volcano.sh/*]
groupKeys: [scheduling.k8s.io/group-name]
addedKinds: [PodGroup.scheduling.volcano.sh]
