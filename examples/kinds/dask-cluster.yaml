# DaskCluster
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: frames
  namespace: default
spec:
  scheduler:
    spec:
      containers:
      - name: scheduler
        image: example.org/dask:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
    service:
      selector: {dask.org/cluster-name: frames, dask.org/component: scheduler}
      ports: [{name: tcp-comm, port: 8786}]
  worker:
    replicas: 3
    spec:
      containers:
      - name: worker
        image: example.org/dask:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
