# DaskJob
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: join
  namespace: default
spec:
  job:
    spec:
      restartPolicy: Never
      containers:
      - name: job
        image: example.org/dask:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
  cluster:
    spec:
      scheduler:
        spec:
          containers:
          - name: scheduler
            image: example.org/dask:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
        service:
          selector: {dask.org/cluster-name: join, dask.org/component: scheduler}
          ports: [{name: tcp-comm, port: 8786}]
      worker:
        replicas: 3
        spec:
          containers:
          - name: worker
            image: example.org/dask:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
