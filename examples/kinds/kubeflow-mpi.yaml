# MPIJob
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: solver
  namespace: default
spec:
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
          - name: mpi
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
    Worker:
      replicas: 3
      template:
        spec:
          containers:
          - name: mpi
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
