# Pods with no owner are one gang when they share the label gangline.dev/gang.
apiVersion: v1
kind: Pod
metadata:
  name: match-server
  namespace: default
  labels: {gangline.dev/gang: match, gangline.dev/role: server}
spec:
  restartPolicy: Never
  containers:
  - name: main
    image: busybox:1.37
    command: [sleep, "60"]
    resources:
      requests: {cpu: "2"}
---
apiVersion: v1
kind: Pod
metadata:
  name: match-player
  namespace: default
  labels: {gangline.dev/gang: match, gangline.dev/role: player}
spec:
  restartPolicy: Never
  containers:
  - name: main
    image: busybox:1.37
    command: [sleep, "60"]
    resources:
      requests: {cpu: "1"}
