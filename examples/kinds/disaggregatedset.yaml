# DisaggregatedSet
apiVersion: disaggregatedset.x-k8s.io/v1
kind: DisaggregatedSet
metadata:
  name: chat
  namespace: default
spec:
  roles:
  - name: prefill
    spec:
      replicas: 1
      leaderWorkerTemplate:
        size: 2
        workerTemplate:
          spec:
            containers:
            - name: server
              image: example.org/serve:1
              resources:
                requests: {cpu: "1", memory: 2Gi}
  - name: decode
    spec:
      replicas: 1
      leaderWorkerTemplate:
        size: 2
        workerTemplate:
          spec:
            containers:
            - name: server
              image: example.org/serve:1
              resources:
                requests: {cpu: "1", memory: 2Gi}
