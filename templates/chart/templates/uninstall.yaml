{{- /* Only the webhook removes its scheduling gate, so this Job removes those that it has left. */}}
{{- $name := printf "%s-gc" (include "gangline.name" .) }}
{{- define "gangline.afterUninstall" -}}
labels: {{- include "gangline.labels" . | nindent 2 }}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "gangline.afterUninstall" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "gangline.afterUninstall" . | nindent 2 }}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get, list, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  {{- include "gangline.afterUninstall" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
- {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "gangline.afterUninstall" . | nindent 2 }}
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name }}
      {{- include "gangline.podSpec" . | nindent 6 }}
      containers:
      - name: gangline
        {{- include "gangline.container" . | nindent 8 }}
        args: [gc, --all-namespaces, --grace=0s]
