{{- if not (or .Values.config.scheduler .Values.tenants.schedulers) }}
{{- fail "choose a scheduler, as with --set config.scheduler=volcano" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "gangline.metadata" . | nindent 2 }}
data:
  config.yaml: {{ toYaml .Values.config | quote }}
  {{- with .Values.tls.client.ca }}
  client-ca.crt: {{ quote . }}
  {{- end }}
  {{- range $name, $text := .Values.files }}
  {{ quote $name }}: {{ quote $text }}
  {{- end }}
