# A config that teaches gangline three more kinds. Copy what you need into your own.
kinds:
  # One role for each entry of a mapping.
  XGBoostJob.kubeflow.org:
    roles:
    - {each: spec.xgbReplicaSpecs, template: template, replicas: replicas}
    suspend: spec.runPolicy.suspend
    conflicts: [spec.runPolicy.schedulingPolicy]
    endConditions: [Succeeded, Failed]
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
