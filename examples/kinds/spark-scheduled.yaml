# ScheduledSparkApplication
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata:
  name: daily-etl
  namespace: default
spec:
  schedule: 0 2 * * *
  template:
    type: Python
    mode: cluster
    sparkVersion: 4.0.0
    image: example.org/etl:1
    mainApplicationFile: local:///opt/etl/main.py
    driver:
      cores: 1
      memory: 2g
    executor:
      instances: 3
      cores: 1
      memory: 4g
