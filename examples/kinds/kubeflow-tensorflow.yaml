# TFJob
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: ranker
  namespace: default
spec:
  tfReplicaSpecs:
    PS:
      replicas: 1
      template:
        spec:
          containers:
          - name: tensorflow
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
    Worker:
      replicas: 3
      template:
        spec:
          containers:
          - name: tensorflow
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
