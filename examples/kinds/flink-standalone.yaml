# FlinkDeployment, standalone
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: payments
  namespace: default
spec:
  image: flink:1.20
  flinkVersion: v1_20
  mode: standalone
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
  jobManager:
    resource: {cpu: 1, memory: 2048m}
  taskManager:
    resource: {cpu: 1, memory: 4096m}
  job:
    jarURI: local:///opt/flink/usrlib/orders.jar
    parallelism: 6
