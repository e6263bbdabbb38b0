description: "Koordinator: a PodGroup ahead of the pods"
schedulerNames: [koord-scheduler]
keys:
- gang.scheduling.koordinator.sh/*
- pod-group.scheduling.sigs.k8s.io
- pod-group.scheduling.sigs.k8s.io/*
- quota.scheduling.koordinator.sh/*
groupKeys: [pod-group.scheduling.sigs.k8s.io, pod-group.scheduling.sigs.k8s.io/name, gang.scheduling.koordinator.sh/name]
addedKinds: [PodGroup.scheduling.sigs.k8s.io]
settings:
  quota.scheduling.koordinator.sh/name: queue
  quota.scheduling.koordinator.sh/preemptible: other
  gang.scheduling.koordinator.sh/groups: other
  gang.scheduling.koordinator.sh/network-topology-spec: other
