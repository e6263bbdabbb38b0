description: "Kueue: admitted together against a queue's quota"
keys: [kueue.x-k8s.io/*]
groupKeys: [kueue.x-k8s.io/pod-group-name]
addedKinds: [Workload.kueue.x-k8s.io]
