# For plugins.volcano.podGroupTemplate: keeps a gang within one network tier. It needs Volcano 1.12 or
# later, with HyperNode objects. gangline fills in the name and the minimums.
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
spec:
  networkTopology:
    mode: hard
    highestTierAllowed: 1
