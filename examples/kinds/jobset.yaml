# JobSet
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pretrain
  namespace: default
spec:
  replicatedJobs:
  - name: driver
    template:
      spec:
        parallelism: 1
        completions: 1
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: trainer
              image: example.org/train:1
              resources:
                requests: {cpu: "1", memory: 2Gi}
  - name: worker
    template:
      spec:
        parallelism: 3
        completions: 3
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: trainer
              image: example.org/train:1
              resources:
                requests: {cpu: "1", memory: 2Gi}
