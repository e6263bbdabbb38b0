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

{{/* The kinds of workload, as resources by API group. kinds.json is what `gangline kinds -o json` prints. */}}
{{- define "gangline.workloads" -}}
{{- $all := concat (.Files.Get "kinds.json" | fromJsonArray) .Values.webhook.extraKinds }}
{{- range $reference, $kind := .Values.config.kinds }}
{{- $parts := splitn "." 2 $reference }}
{{- $all = append $all (dict "apiGroup" $parts._1 "resource" ($kind.resource | default (print (lower $parts._0) "s"))) }}
{{- end }}
{{- $kinds := dict }}
{{- range $all }}
{{- if and .apiGroup .resource }}
{{- $_ := append (get $kinds .apiGroup | default list) .resource | uniq | set $kinds .apiGroup }}
{{- end }}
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
