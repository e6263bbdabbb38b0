kinds:
  Job.batch.volcano.sh:
    # Its controller makes the PodGroup, and no pods until Volcano has enqueued that.
    ownGroup: volcano
    roles:
    - each: spec.tasks
      defaultName: default
      template: template
      replicas: replicas
      defaultReplicas: 0
      minAvailable: minAvailable
      defaultMinAvailable: [partitionPolicy.minPartitions, partitionPolicy.partitionSize]
      later: dependsOn.name
      laterBecause: the others have `dependsOn`
      unevaluated: [$.spec.networkTopology, partitionPolicy, topologyPolicy]
    defaultSchedulerName: spec.schedulerName
    queue: spec.queue
    priorityClass: spec.priorityClassName
    minimum: spec.minAvailable
    ends: {path: status.state.phase, is: [Completed, Failed, Terminated]}
