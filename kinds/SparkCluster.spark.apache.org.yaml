kinds:
  SparkCluster.spark.apache.org:
    lifetime: service
    roles:
    - name: master
      template: spec.masterSpec.statefulSetSpec.template
      defaultTemplate: {spec: {containers: [{name: master}]}}
      operatorLabels: {spark-role: master}
    - name: worker
      template: spec.workerSpec.statefulSetSpec.template
      defaultTemplate: {spec: {containers: [{name: worker}]}}
      replicas: spec.clusterTolerations.instanceConfig.initWorkers
      defaultReplicas: 0
      scalesDownTo: spec.clusterTolerations.instanceConfig.minWorkers
      operatorLabels: {spark-role: worker}
    schedulerName: 'spec.sparkConf["spark.kubernetes.scheduler.name"]'
    ends:
      path: status.currentState.currentStateSummary
      is: [ResourceReleased, TerminatedWithoutReleaseResources]
