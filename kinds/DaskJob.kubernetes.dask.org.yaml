kinds:
  DaskJob.kubernetes.dask.org:
    roles:
    - name: scheduler
      podSpec: spec.cluster.spec.scheduler.spec
      podLabels: spec.cluster.spec.scheduler.metadata.labels
      podAnnotations: spec.cluster.spec.scheduler.metadata.annotations
      operatorLabels: {dask.org/component: scheduler}
    - name: worker
      podSpec: spec.cluster.spec.worker.spec
      podLabels: spec.cluster.spec.worker.metadata.labels
      podAnnotations: spec.cluster.spec.worker.metadata.annotations
      replicas: spec.cluster.spec.worker.replicas
      defaultReplicas: 1
      operatorLabels: {dask.org/component: worker}
    - name: runner
      podSpec: spec.job.spec
      podLabels: spec.job.metadata.labels
      podAnnotations: spec.job.metadata.annotations
      operatorLabels: {dask.org/component: job-runner}
    ends: {path: status.jobStatus, is: [Successful, Failed]}
