# Made by: generate team default cpu=16 memory=64Gi nvidia.com/gpu=0
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: any-node
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: "default-team"
spec:
  namespaceSelector:
    matchLabels: {kubernetes.io/metadata.name: "default"}
  # Quota is not room: keep it within what the nodes have free. A pod that asks for a resource
  # that is not covered here is never admitted.
  resourceGroups:
  - coveredResources: ["cpu", "memory", "nvidia.com/gpu"]
    flavors:
    - name: any-node
      resources:
      - {name: "cpu", nominalQuota: "16"}
      - {name: "memory", nominalQuota: "64Gi"}
      - {name: "nvidia.com/gpu", nominalQuota: "0"}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: "team"
  namespace: "default"
spec:
  clusterQueue: "default-team"
