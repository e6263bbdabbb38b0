# Four workers that are of no use unless all four run.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: default
spec:
  parallelism: 4
  completions: 4
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: trainer
        image: busybox:1.37
        command: [sh, -c, echo "worker $JOB_COMPLETION_INDEX" && sleep 60]
        resources:
          requests:
            cpu: "1"
            memory: 2Gi
