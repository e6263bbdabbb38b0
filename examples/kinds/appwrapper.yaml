# AppWrapper
apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata:
  name: wrapped
  namespace: default
spec:
  components:
  - template:
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: wrapped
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
