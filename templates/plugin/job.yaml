apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  parallelism: 3
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: busybox
        resources:
          requests: {cpu: 500m}
