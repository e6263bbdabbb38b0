kinds:
  PyTorchJob.kubeflow.org:
    roles:
    - each: spec.pytorchReplicaSpecs
      template: template
      replicas: replicas
      defaultReplicas: 1
      operatorLabels: {training.kubeflow.org/replica-type: $name}
      succeeded: $.status.replicaStatuses.$key.succeeded
      byName:
        worker:
          operatorInitContainers:
          - name: init-pytorch
            resources: {requests: {cpu: 50m, memory: 10Mi}, limits: {cpu: 50m, memory: 10Mi}}
            when: [$.spec.pytorchReplicaSpecs.Master, $.spec.pytorchReplicaSpecs.master, $.spec.pytorchReplicaSpecs.MASTER]
    # The master is one of the nodes that torchrun waits for.
    scalesDownTo: spec.elasticPolicy.minReplicas
    autoscaled: spec.elasticPolicy.metrics
    suspend: spec.runPolicy.suspend
    endConditions: [Succeeded, Failed]
    queue: spec.runPolicy.schedulingPolicy.queue
    priorityClass: spec.runPolicy.schedulingPolicy.priorityClass
    minimum: spec.runPolicy.schedulingPolicy.minAvailable
    timeoutSeconds: spec.runPolicy.schedulingPolicy.scheduleTimeoutSeconds
    groupResources: spec.runPolicy.schedulingPolicy.minResources
