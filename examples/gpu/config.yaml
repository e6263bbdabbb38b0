topology:
  name: dc  # The scheduler's Topology object, which KAI needs.
  levels:   # Widest first.
  - {name: rack, nodeLabel: example.org/rack}
  - {name: host, nodeLabel: kubernetes.io/hostname}
