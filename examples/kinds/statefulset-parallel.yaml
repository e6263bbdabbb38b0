# StatefulSet, Parallel
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shards
  namespace: default
spec:
  replicas: 4
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: shards}
  template:
    metadata:
      labels: {app: shards}
    spec:
      containers:
      - name: server
        image: example.org/serve:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
