# gangline as a Helm 4 post-renderer. It runs the `gangline` on PATH.
#
#   helm plugin install templates/helm-plugin
#   helm install NAME CHART -n ml --post-renderer gangline --post-renderer-args=--namespace=ml
apiVersion: v1
type: postrenderer/v1
name: gangline
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: ${HELM_PLUGIN_DIR}/render
