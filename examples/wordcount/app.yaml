# A program with no operator: gangline writes its pods and a headless Service.
apiVersion: gangline.dev/v1
kind: Application
metadata:
  name: wordcount
  namespace: default
spec:
  roles:
  - name: coordinator
    template:
      spec:
        containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "60"]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
  - name: worker
    # Six tasks at two a pod need three pods, so the fourth is on standby.
    replicas: 4
    slots: 2
    parallelism: 6
    deriveParallelismFromReplicas: false
    templateFile: pods/worker.yaml
