kinds:
  ScheduledSparkApplication.sparkoperator.k8s.io:
    lifetime: recurring
    embeds: {kind: SparkApplication.sparkoperator.k8s.io, spec: spec.template}
    suspend: spec.suspend
