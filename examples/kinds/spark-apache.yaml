# SparkApplication, Apache's
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: report
  namespace: default
spec:
  pyFiles: local:///opt/report/main.py
  runtimeVersions: {sparkVersion: 4.0.0}
  sparkConf:
    spark.kubernetes.container.image: example.org/report:1
    spark.executor.instances: "3"
    spark.executor.memory: 4g
