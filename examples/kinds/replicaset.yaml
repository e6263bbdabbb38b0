# ReplicaSet
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: pool
  namespace: default
spec:
  replicas: 4
  selector:
    matchLabels: {app: pool}
  template:
    metadata:
      labels: {app: pool}
    spec:
      containers:
      - name: server
        image: example.org/serve:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
