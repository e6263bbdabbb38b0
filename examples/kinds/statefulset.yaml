# StatefulSet, OrderedReady
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
  namespace: default
spec:
  replicas: 4
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers:
      - name: server
        image: example.org/serve:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
