# Job, Volcano's
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: solve
  namespace: default
spec:
  tasks:
  - name: lead
    replicas: 1
    template:
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: example.org/train:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
  - name: worker
    replicas: 3
    template:
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: example.org/train:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
