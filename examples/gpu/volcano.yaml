# One HyperNode for each rack. Its tierName is the node label, as Volcano's label discovery writes it.
apiVersion: topology.volcano.sh/v1alpha1
kind: HyperNode
metadata:
  name: r1
spec:
  tier: 1
  tierName: example.org/rack
  members:
  - type: Node
    selector:
      labelMatch:
        matchLabels: {example.org/rack: r1}
---
apiVersion: topology.volcano.sh/v1alpha1
kind: HyperNode
metadata:
  name: r2
spec:
  tier: 1
  tierName: example.org/rack
  members:
  - type: Node
    selector:
      labelMatch:
        matchLabels: {example.org/rack: r2}
