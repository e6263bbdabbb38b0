# gangline's config file; see docs/configuration.md. `scheduler` is required.
config:
  scheduler: ""

# Further files beside the config, by name: pod templates and PodGroup templates.
files: {}

tenants:
  # The plugins that a namespace or a workload may choose, besides config.scheduler.
  schedulers: []
  # The annotations that workloads may use, without `gangline.dev/`.
  annotations: [scheduler, queue, priority-class, min-available, require-topology, prefer-topology, skip, workers, worker-size]

image:
  # Required. No image is published: build one from the project's Dockerfile.
  repository: ""
  tag: ""  # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

webhook:
  # While the webhook is down or fails, `Fail` refuses the pods that have opted in, and `Ignore` runs them
  # without their gang. Other pods never come to it.
  failurePolicy: Fail
  timeoutSeconds: 10
  # As is the release's own.
  exemptNamespaces: [kube-system, kube-public, kube-node-lease]
  # Kinds from a plugin volume's folder `kinds`, as {apiGroup, resource}. Those of config.kinds need no mention.
  extraKinds: []
  # Instead of the Service, for a webhook that runs outside the cluster: https://HOST:PORT/mutate.
  url: ""

tls:
  # Otherwise the chart generates a certificate for ten years, and keeps it on upgrades. That needs a real
  # `helm install`: under `helm template`, as Argo CD runs it, each rendering makes a new one.
  certManager:
    enabled: false
    issuerRef: {}  # Without one, the chart makes a CA of its own.
  # To take reviews only from the API server, which must be set up to show a client certificate.
  client:
    ca: ""  # PEM
    name: ""

# Volumes with further plugins, which are mounted and searched in this order. For example:
#   - {name: mine, image: {reference: example.org/my-plugins:1}}
plugins: []

# For what those plugins read or add.
extraRules: []
# Flags of `gangline serve`, such as --grace=2m.
extraArgs: []

networkPolicy:
  enabled: true
  # Who may connect, such as [{ipBlock: {cidr: 10.0.0.0/28}}]; add Prometheus if it scrapes. Only you know
  # where the API server is, so by default anyone may, but only to the webhook's port.
  from: []

replicas: 2
resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
