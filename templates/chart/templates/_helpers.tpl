{{/* Webhooks are called in the order of their configurations' names, and this one must come before Kueue's. */}}
{{- define "gangline.name" -}}
{{- hasPrefix "gangline" .Release.Name | ternary .Release.Name (print "gangline-" .Release.Name) | trunc 56 | trimSuffix "-" -}}
{{- end }}

{{- define "gangline.selector" -}}
app.kubernetes.io/name: gangline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gangline.labels" -}}
{{ include "gangline.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "gangline.metadata" -}}
name: {{ include "gangline.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "gangline.labels" . | nindent 2 }}
{{- end }}

{{/* The kinds of workload, as resources by API group. */}}
{{- define "gangline.workloads" -}}
{{- $kinds := dict
  "apps" (list "deployments" "replicasets" "statefulsets")
  "batch" (list "cronjobs" "jobs")
  "flink.apache.org" (list "flinkdeployments")
  "jobset.x-k8s.io" (list "jobsets")
  "kubeflow.org" (list "mpijobs" "pytorchjobs" "tfjobs")
  "leaderworkerset.x-k8s.io" (list "leaderworkersets")
  "ray.io" (list "rayclusters" "rayjobs" "rayservices")
  "sparkoperator.k8s.io" (list "sparkapplications") }}
{{- range .Values.webhook.extraKinds }}
{{- $_ := append (get $kinds .apiGroup | default list) .resource | set $kinds .apiGroup }}
{{- end }}
{{- toJson $kinds }}
{{- end }}

{{/* What the webhook's pods and the one that runs after an uninstall have in common. */}}
{{- define "gangline.podSpec" -}}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "gangline.container" -}}
image: {{ printf "%s:%s" (required "set image.repository to an image built from the project's Dockerfile" .Values.image.repository) (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
