{{- if .Values.tls.certManager.enabled }}
{{- $name := include "gangline.name" . }}
{{- if not .Values.tls.certManager.issuerRef }}
# The CA outlasts the certificates that it signs, so a renewal does not change what the API server trusts.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gangline.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gangline.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  duration: 87600h
  secretName: {{ $name }}-ca
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "gangline.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "gangline.metadata" . | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: [{{ printf "%s.%s.svc" $name .Release.Namespace | quote }}]
  issuerRef: {{ .Values.tls.certManager.issuerRef | default (dict "name" $name) | toJson }}
{{- end }}
