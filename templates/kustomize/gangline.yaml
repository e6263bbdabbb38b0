# gangline as a kustomize function. List this file under `transformers`, and run
#
#   kustomize build --enable-alpha-plugins --enable-exec . | kubectl apply -f -
#
# Without --enable-exec, kustomize skips it and says nothing.
apiVersion: gangline.dev/v1
kind: Settings
metadata:
  name: gangline
  annotations:
    config.kubernetes.io/function: |
      exec: {path: gangline, args: [render, --krm]}
# The keys of a config file.
spec:
  scheduler: volcano
  queue: default
