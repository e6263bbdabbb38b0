# Application
apiVersion: gangline.dev/v1
kind: Application
metadata:
  name: count
  namespace: default
spec:
  roles:
  - name: worker
    replicas: 4
    template:
      spec:
        containers:
        - name: main
          image: example.org/count:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
