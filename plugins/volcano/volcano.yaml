description: "Volcano: a PodGroup ahead of the pods"
schedulerNames: [volcano]
keys: [scheduling.k8s.io/group-name, scheduling.volcano.sh/*, volcano.sh/*]
groupKeys: [scheduling.k8s.io/group-name]
addedKinds: [PodGroup.scheduling.volcano.sh]
settings:
  scheduling.volcano.sh/queue-name: queue
  volcano.sh/queue-name: queue
  scheduling.volcano.sh/group-min-member: minimum
  volcano.sh/cooldown-time: other
  volcano.sh/jdb-*: other
  volcano.sh/network-topology-*: other
  volcano.sh/numa-topology-policy: other
  volcano.sh/preemptable: other
  volcano.sh/revocable-zone: other
  volcano.sh/sla-waiting-time: other
  volcano.sh/task-priority: other
topology:
  tier: volcano.sh/network-topology-highest-tier
  mode: volcano.sh/network-topology-mode
