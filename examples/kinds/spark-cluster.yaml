# SparkCluster
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata:
  name: shared
  namespace: default
spec:
  runtimeVersions: {sparkVersion: 4.0.0}
  clusterTolerations:
    instanceConfig: {initWorkers: 3, minWorkers: 3, maxWorkers: 3}
  workerSpec:
    statefulSetSpec:
      template:
        spec:
          containers:
          - name: worker
            resources:
              requests: {cpu: "1", memory: 2Gi}
