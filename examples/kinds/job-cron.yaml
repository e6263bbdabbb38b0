# CronJob
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
  namespace: default
spec:
  schedule: 0 2 * * *
  jobTemplate:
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
