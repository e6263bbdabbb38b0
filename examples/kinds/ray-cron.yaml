# RayCronJob
apiVersion: ray.io/v1
kind: RayCronJob
metadata:
  name: retune
  namespace: default
spec:
  schedule: 0 2 * * *
  jobTemplate:
    entrypoint: python /app/tune.py
    shutdownAfterJobFinishes: true
    rayClusterSpec:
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
