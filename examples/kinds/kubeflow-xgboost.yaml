# XGBoostJob
apiVersion: kubeflow.org/v1
kind: XGBoostJob
metadata:
  name: xgboost
  namespace: default
spec:
  xgbReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          containers:
          - name: xgboost
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
    Worker:
      replicas: 3
      template:
        spec:
          containers:
          - name: xgboost
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
