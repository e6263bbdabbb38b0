kinds:
  PaddleJob.kubeflow.org:
    roles:
    - each: spec.paddleReplicaSpecs
      template: template
      replicas: replicas
      defaultReplicas: 1
      operatorLabels: {training.kubeflow.org/replica-type: $name}
      succeeded: $.status.replicaStatuses.$key.succeeded
    suspend: spec.runPolicy.suspend
    endConditions: [Succeeded, Failed]
    queue: spec.runPolicy.schedulingPolicy.queue
    priorityClass: spec.runPolicy.schedulingPolicy.priorityClass
    minimum: spec.runPolicy.schedulingPolicy.minAvailable
    timeoutSeconds: spec.runPolicy.schedulingPolicy.scheduleTimeoutSeconds
    groupResources: spec.runPolicy.schedulingPolicy.minResources
