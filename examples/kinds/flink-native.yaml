# FlinkDeployment, native
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: orders
  namespace: default
spec:
  image: flink:1.20
  flinkVersion: v1_20
  mode: native
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
  jobManager:
    resource: {cpu: 1, memory: 2048m}
  taskManager:
    resource: {cpu: 1, memory: 4096m}
  job:
    jarURI: local:///opt/flink/usrlib/orders.jar
    parallelism: 6
