# Job
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: default
spec:
  parallelism: 4
  completions: 4
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: trainer
        image: example.org/train:1
        resources:
          requests: {cpu: "1", memory: 2Gi}
