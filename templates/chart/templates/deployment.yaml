apiVersion: apps/v1
kind: Deployment
metadata: {{- include "gangline.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "gangline.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "gangline.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        # The config is read only at the start.
        checksum/config: {{ list .Values.config .Values.files | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "gangline.name" . }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      {{- include "gangline.podSpec" . | nindent 6 }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- include "gangline.selector" . | nindent 12 }}
      # For the drain, and the longest review.
      terminationGracePeriodSeconds: {{ add 20 .Values.webhook.timeoutSeconds }}
      containers:
      - name: gangline
        {{- include "gangline.container" . | nindent 8 }}
        args:
        - serve
        - --listen=:8443
        - --tls-cert=/etc/gangline-tls/tls.crt
        - --tls-key=/etc/gangline-tls/tls.key
        - --config=/etc/gangline/config.yaml
        - --tenant-schedulers
        - {{ join "," .Values.tenants.schedulers | quote }}
        - --tenant-annotations
        - {{ join "," .Values.tenants.annotations | quote }}
        {{- if .Values.tls.client.ca }}
        - --client-ca=/etc/gangline/client-ca.crt
        {{- end }}
        {{- with .Values.tls.client.name }}
        - {{ print "--client-name=" . | quote }}
        {{- end }}
        {{- if eq .Values.webhook.failurePolicy "Ignore" }}
        - --fail-open
        {{- end }}
        {{- range .Values.plugins }}
        - {{ print "--plugin-dir=/plugins/" .name | quote }}
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - {name: https, containerPort: 8443}
        readinessProbe:
          httpGet: {scheme: HTTPS, port: https, path: /readyz}
          periodSeconds: 5
        livenessProbe:
          httpGet: {scheme: HTTPS, port: https, path: /healthz}
          timeoutSeconds: 5
        volumeMounts:
        - {name: config, mountPath: /etc/gangline, readOnly: true}
        - {name: tls, mountPath: /etc/gangline-tls, readOnly: true}
        {{- range .Values.plugins }}
        - {name: {{ print "plugins-" .name | quote }}, mountPath: {{ print "/plugins/" .name | quote }}, readOnly: true}
        {{- end }}
      volumes:
      - name: config
        configMap: {name: {{ include "gangline.name" . }}}
      - name: tls
        secret: {secretName: {{ include "gangline.name" . }}-tls}
      {{- range .Values.plugins }}
      - {{ merge (dict "name" (print "plugins-" .name)) . | toJson }}
      {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "gangline.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "gangline.selector" . | nindent 6 }}
{{- end }}
