kinds:
  DaskCluster.kubernetes.dask.org:
    lifetime: service
    roles:
    - name: scheduler
      podSpec: spec.scheduler.spec
      podLabels: spec.scheduler.metadata.labels
      podAnnotations: spec.scheduler.metadata.annotations
      operatorLabels: {dask.org/component: scheduler}
    - name: worker
      podSpec: spec.worker.spec
      podLabels: spec.worker.metadata.labels
      podAnnotations: spec.worker.metadata.annotations
      replicas: spec.worker.replicas
      defaultReplicas: 1
      operatorLabels: {dask.org/component: worker}
