# RayCluster
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: research
  namespace: default
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
        - name: ray
          image: rayproject/ray:2.52.0
          resources:
            requests: {cpu: "1", memory: 2Gi}
  workerGroupSpecs:
  - groupName: cpu
    replicas: 3
    minReplicas: 3
    maxReplicas: 3
    rayStartParams: {}
    template:
      spec:
        containers:
        - name: ray
          image: rayproject/ray:2.52.0
          resources:
            requests: {cpu: "1", memory: 2Gi}
