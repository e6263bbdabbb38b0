# For `gangline run` and examples/embedding/work_queue.cpp: two workers must start together, and up to eight may run.
apiVersion: gangline.dev/v1
kind: Application
metadata:
  name: crunch
spec:
  roles:
  - name: worker
    replicas: 4
    minAvailable: 2
    scale: {min: 2, max: 8}
    template:
      spec:
        containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
