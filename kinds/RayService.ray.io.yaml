kinds:
  RayService.ray.io:
    lifetime: service
    embeds: {kind: RayCluster.ray.io, spec: spec.rayClusterConfig}
    suspend: spec.suspend
