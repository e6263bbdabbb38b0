# A queue whose flavor knows the racks.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Topology
metadata:
  name: dc
spec:
  levels:
  - nodeLabel: example.org/rack
  - nodeLabel: kubernetes.io/hostname
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: gpu
spec:
  topologyName: dc
  nodeLabels: {example.org/pool: gpu}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: gpu
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [nvidia.com/gpu]
    flavors:
    - name: gpu
      resources:
      - {name: nvidia.com/gpu, nominalQuota: 32}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: gpu
spec:
  clusterQueue: gpu
