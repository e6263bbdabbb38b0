# PyTorchJob
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: vision
  namespace: default
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          containers:
          - name: pytorch
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
    Worker:
      replicas: 3
      template:
        spec:
          containers:
          - name: pytorch
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
