# Pods
apiVersion: v1
kind: Pod
metadata:
  name: rank-0
  namespace: default
  labels: {gangline.dev/gang: ranks}
spec:
  restartPolicy: Never
  containers:
  - name: trainer
    image: example.org/train:1
    resources:
      requests: {cpu: "1", memory: 2Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: rank-1
  namespace: default
  labels: {gangline.dev/gang: ranks}
spec:
  restartPolicy: Never
  containers:
  - name: trainer
    image: example.org/train:1
    resources:
      requests: {cpu: "1", memory: 2Gi}
