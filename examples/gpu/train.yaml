apiVersion: batch/v1
kind: Job
metadata:
  name: train
  annotations:
    gangline.dev/require-topology: rack
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: trainer
        image: example.org/trainer:1
        resources:
          limits: {nvidia.com/gpu: 8}
