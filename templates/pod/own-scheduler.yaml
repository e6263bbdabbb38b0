# For `scheduler: none`: hands the pods to a scheduler that has no plugin. Nothing is sized for you.
metadata:
  labels:
    example.org/queue: batch
spec:
  schedulerName: my-scheduler
