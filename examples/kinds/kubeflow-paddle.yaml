# PaddleJob
apiVersion: kubeflow.org/v1
kind: PaddleJob
metadata:
  name: paddle
  namespace: default
spec:
  paddleReplicaSpecs:
    Worker:
      replicas: 4
      template:
        spec:
          containers:
          - name: paddle
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
