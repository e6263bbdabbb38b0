{{- $name := include "gangline.name" . }}
{{- $secret := dict }}
{{- if not .Values.tls.certManager.enabled }}
{{- /* The Secret is in this file, since each call of genCA makes another. */}}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- with .Values.webhook.url }}{{ $host = (urlParse .).hostname }}{{ end }}
{{- $old := lookup "v1" "Secret" .Release.Namespace (print $name "-tls") }}
{{- if eq (dig "metadata" "annotations" "gangline.dev/host" "" $old) $host }}
{{- $secret = $old.data }}
{{- else }}
{{- $ca := genCA (print $name "-ca") 3650 }}
{{- $isAddress := regexMatch "^[0-9.]+$|:" $host }}
{{- $own := genSignedCert $name ($isAddress | ternary (list $host) list) ($isAddress | ternary list (list $host)) 3650 $ca }}
{{- $secret = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gangline.labels" . | nindent 4 }}
  annotations:
    gangline.dev/host: {{ quote $host }}
data: {{- toYaml $secret | nindent 2 }}
---
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "gangline.labels" . | nindent 4 }}
  {{- if .Values.tls.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ printf "%s/%s" .Release.Namespace $name | quote }}
  {{- end }}
# The API server itself picks what has opted in, so nothing else depends on the webhook being up.
webhooks:
{{- range $by := list "namespace" "object" }}
- name: by-{{ $by }}.gangline.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  # So that a sidecar from a later webhook is counted.
  reinvocationPolicy: IfNeeded
  failurePolicy: {{ $.Values.webhook.failurePolicy }}
  timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
  clientConfig:
    {{- with $.Values.webhook.url }}
    url: {{ quote . }}
    {{- else }}
    service: {name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}, path: /mutate}
    {{- end }}
    {{- with get $secret "ca.crt" }}
    caBundle: {{ . }}
    {{- end }}
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: {{ append $.Values.webhook.exemptNamespaces $.Release.Namespace | uniq | toJson }}
    - {key: gangline.dev/enabled, operator: {{ eq $by "namespace" | ternary "In" "NotIn" }}, values: ["true"]}
  {{- if eq $by "object" }}
  objectSelector:
    matchLabels: {gangline.dev/enabled: "true"}
  {{- else if has "skip" $.Values.tenants.annotations }}
  objectSelector:
    matchExpressions:
    - {key: gangline.dev/enabled, operator: NotIn, values: ["false"]}
  {{- end }}
  {{- if semverCompare ">= 1.28.0-0" $.Capabilities.KubeVersion.Version }}
  matchConditions:
  # A Deployment's ReplicaSets have its template's labels, and need no review of their own.
  - name: is-no-revision
    expression: >-
      request.resource.resource != 'replicasets' || !has(object.metadata.ownerReferences) ||
      !object.metadata.ownerReferences.exists(owner, owner.kind == 'Deployment')
  {{- if eq $by "object" }}
  # So a workload can opt out, and be deleted, while the webhook is down.
  - name: gains-the-label-or-a-new-spec
    {{- $enabled := "has(OBJECT.metadata.labels) && OBJECT.metadata.labels.exists(key, key == 'gangline.dev/enabled' && OBJECT.metadata.labels[key] == 'true')" }}
    expression: >-
      request.operation != 'UPDATE' || ({{ replace "OBJECT" "object" $enabled }} &&
      (!({{ replace "OBJECT" "oldObject" $enabled }}) || (has(object.spec) && has(oldObject.spec) && object.spec != oldObject.spec)))
  {{- end }}
  {{- end }}
  rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  {{- range $group, $resources := include "gangline.workloads" $ | fromJson }}
  - apiGroups: [{{ $group | quote }}]
    apiVersions: ["*"]
    resources: {{ toJson $resources }}
    operations: [CREATE{{ if eq $by "object" }}, UPDATE{{ end }}]
  {{- end }}
{{- end }}
