# JAXJob
apiVersion: kubeflow.org/v1
kind: JAXJob
metadata:
  name: jax
  namespace: default
spec:
  jaxReplicaSpecs:
    Worker:
      replicas: 4
      template:
        spec:
          containers:
          - name: jax
            image: example.org/train:1
            resources:
              requests: {cpu: "1", memory: 2Gi}
