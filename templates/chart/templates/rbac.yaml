{{- $schedulers := concat .Values.tenants.schedulers (list .Values.config.scheduler (.Values.config.queueing | default "")) }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "gangline.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "gangline.name" . }}
  labels: {{- include "gangline.labels" . | nindent 4 }}
rules:
# `patch` lifts gangline's scheduling gate. Kueue evicts Spark and Flink unless their ended pods are deleted.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch{{ if has "kueue" $schedulers }}, delete{{ end }}]
# Spark and Flink keep their configuration in ConfigMaps.
- apiGroups: [""]
  resources: [namespaces, configmaps]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get]
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims, resourceclaimtemplates]
  verbs: [get]
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes, trainingruntimes]
  verbs: [get]
# A pod's owners.
{{- range $group, $resources := include "gangline.workloads" . | fromJson }}
- apiGroups: [{{ $group | quote }}]
  resources: {{ toJson $resources }}
  verbs: [get]
{{- end }}
# The groups of the schedulers that are offered, and what their plugins look at.
{{- range $plugin, $api := dict
  "coscheduling" (list "scheduling.x-k8s.io" "podgroups" list)
  "kai" (list "scheduling.run.ai" "podgroups" (list "queues"))
  "koordinator" (list "scheduling.sigs.k8s.io" "podgroups" list)
  "kube-batch" (list "scheduling.incubator.k8s.io" "podgroups" (list "queues"))
  "kubernetes" (list "scheduling.k8s.io" "podgroups" list)
  "kueue" (list "kueue.x-k8s.io" "workloads" (list "localqueues" "clusterqueues" "resourceflavors" "topologies" "workloadpriorityclasses"))
  "volcano" (list "scheduling.volcano.sh" "podgroups" (list "queues")) }}
{{- if has $plugin $schedulers }}
- apiGroups: [{{ index $api 0 }}]
  resources: [{{ index $api 1 }}]
  verbs: [create, get, list, watch, patch, delete]
{{- with index $api 2 }}
- apiGroups: [{{ index $api 0 }}]
  resources: {{ toJson . }}
  verbs: [get]
{{- end }}
{{- end }}
{{- end }}
{{- if has "kai" $schedulers }}
- apiGroups: [kai.scheduler]
  resources: [topologies]
  verbs: [get]
{{- end }}
{{- if has "koordinator" $schedulers }}
- apiGroups: [scheduling.sigs.k8s.io]
  resources: [elasticquotas]
  verbs: [list]
{{- end }}
{{- if has "volcano" $schedulers }}
- apiGroups: [topology.volcano.sh]
  resources: [hypernodes]
  verbs: [list]
{{- end }}
{{- if has "kubernetes" $schedulers }}
# For a dry run, which shows whether the API server keeps a pod's group.
- apiGroups: [""]
  resources: [podtemplates]
  verbs: [create]
{{- end }}
{{- with .Values.extraRules }}
{{ toYaml . }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "gangline.name" . }}
  labels: {{- include "gangline.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "gangline.name" . }}
subjects:
- kind: ServiceAccount
  name: {{ include "gangline.name" . }}
  namespace: {{ .Release.Namespace | quote }}
