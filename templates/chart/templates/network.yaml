apiVersion: v1
kind: Service
metadata: {{- include "gangline.metadata" . | nindent 2 }}
spec:
  selector: {{- include "gangline.selector" . | nindent 4 }}
  ports:
  - {name: https, port: 443, targetPort: https}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "gangline.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "gangline.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports:
    - {protocol: TCP, port: 8443}
    {{- with .Values.networkPolicy.from }}
    from: {{ toJson . }}
    {{- end }}
{{- end }}
