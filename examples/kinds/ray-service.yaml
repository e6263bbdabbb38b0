# RayService
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: models
  namespace: default
spec:
  serveConfigV2: |
    applications: [{name: models, import_path: 'models:app'}]
  rayClusterConfig:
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
