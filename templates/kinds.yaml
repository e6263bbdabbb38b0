# A config that teaches gangline three more kinds. Copy what you need into your own; see docs/kinds.md.
kinds:
  # A vendor's copy of a known kind.
  SparkApplication.spark.example.org: {like: SparkApplication.sparkoperator.k8s.io}
  # One template, like a Deployment.
  Rollout.argoproj.io:
    lifetime: service
    selector: spec.selector
    roles:
    - {template: spec.template, replicas: spec.replicas}
  # Roles in fields of their own; the workers exist only once the coordinator runs.
  Simulation.example.org:
    roles:
    - {name: coordinator, template: spec.coordinator.template}
    - {name: worker, template: spec.workers.template, replicas: spec.workers.count, later: true}
