# SparkApplication
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: etl
  namespace: default
spec:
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
