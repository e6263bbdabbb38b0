kinds:
  MPIJob.kubeflow.org:
    roles:
    - each: spec.mpiReplicaSpecs
      template: template
      replicas: replicas
      defaultReplicas: 1
      operatorLabels: {training.kubeflow.org/replica-type: $name}
      succeeded: $.status.replicaStatuses.$key.succeeded
      byName:
        worker: {defaultReplicas: 0}
        launcher:
          later: {path: $.spec.launcherCreationPolicy, is: [WaitForWorkersReady], otherwise: [AtStartup]}
          laterBecause: "the launcher waits for the workers; set `launcherCreationPolicy: AtStartup`"
          operatorInitContainers:
          - name: kubectl-delivery
            resources:
              requests: {cpu: 100m, memory: 512Mi, ephemeral-storage: 5Gi}
              limits: {cpu: 100m, memory: 512Mi, ephemeral-storage: 5Gi}
            # This version is training-operator's, not mpi-operator's.
            when: {path: $.apiVersion, is: [kubeflow.org/v1]}
    suspend: spec.runPolicy.suspend
    endConditions: [Succeeded, Failed]
    queue: spec.runPolicy.schedulingPolicy.queue
    priorityClass: spec.runPolicy.schedulingPolicy.priorityClass
    minimum: spec.runPolicy.schedulingPolicy.minAvailable
    timeoutSeconds: spec.runPolicy.schedulingPolicy.scheduleTimeoutSeconds
    groupResources: spec.runPolicy.schedulingPolicy.minResources
