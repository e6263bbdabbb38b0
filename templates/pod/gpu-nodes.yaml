# Puts pods on nodes that NVIDIA's GPU operator has labelled. `tolerations` replaces the pod's own list.
spec:
  nodeSelector:
    nvidia.com/gpu.present: "true"
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
