# The least that `gangline submit`, `apply`, `suspend`, `resume`, `delete` and `gc` need. Remove the kinds and
# the scheduler that you do not use, and bind the Role in each namespace:
#
#   kubectl apply -n ml -f submitter.yaml
#   kubectl create rolebinding gangline -n ml --role gangline --user ann
#   kubectl create clusterrolebinding gangline-ann --clusterrole gangline-queues --user ann
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gangline
rules:
# `create` is for the dry run that sizes every gang too, `watch` for --wait, and `patch` for `apply` and for
# Kueue's finalizer.
- apiGroups: [""]
  resources: [pods]
  verbs: [create, get, list, watch, patch, delete]
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list]
# Workloads. `patch` is for `apply`, `suspend` and `resume`.
- apiGroups: [batch]
  resources: [jobs, cronjobs]
  verbs: [create, get, list, patch, delete]
- apiGroups: [apps]
  resources: [deployments, replicasets, statefulsets]
  verbs: [create, get, list, patch, delete]
- apiGroups: [batch.volcano.sh]
  resources: [jobs]
  verbs: [create, get, list, patch, delete]
- apiGroups: [disaggregatedset.x-k8s.io]
  resources: [disaggregatedsets]
  verbs: [create, get, list, patch, delete]
- apiGroups: [flink.apache.org]
  resources: [flinkdeployments]
  verbs: [create, get, list, patch, delete]
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [create, get, list, patch, delete]
- apiGroups: [kubeflow.org]
  resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
  verbs: [create, get, list, patch, delete]
- apiGroups: [kubernetes.dask.org]
  resources: [daskclusters, daskjobs]
  verbs: [create, get, list, patch, delete]
- apiGroups: [kubernetes.dask.org]
  resources: [daskworkergroups]
  verbs: [get, list]
- apiGroups: [leaderworkerset.x-k8s.io]
  resources: [leaderworkersets]
  verbs: [create, get, list, patch, delete]
- apiGroups: [ray.io]
  resources: [rayclusters, raycronjobs, rayjobs, rayservices]
  verbs: [create, get, list, patch, delete]
- apiGroups: [spark.apache.org]
  resources: [sparkapplications, sparkclusters]
  verbs: [create, get, list, patch, delete]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications, sparkapplications]
  verbs: [create, get, list, patch, delete]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs]
  verbs: [create, get, list, patch, delete]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [create, get, list, patch, delete]
# A TrainJob's pods come from its runtime.
- apiGroups: [trainer.kubeflow.org]
  resources: [trainingruntimes]
  verbs: [get]
# An Application's record and Service.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create, get, list, patch, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [create, get, list, patch, delete]
# Volcano may take the queue from the namespace.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
# The devices that pods claim.
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims, resourceclaimtemplates]
  verbs: [get]
# Volcano, KAI, Coscheduling, Koordinator, kube-batch and Kubernetes.
- apiGroups: [scheduling.volcano.sh, scheduling.run.ai, scheduling.x-k8s.io, scheduling.sigs.k8s.io,
              scheduling.incubator.k8s.io, scheduling.k8s.io]
  resources: [podgroups]
  verbs: [create, get, list, patch, delete]
# Kueue.
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues]
  verbs: [get]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, patch, delete]
---
# Without this, `submit` warns that it could not check the queue or the topology, and accepts a gang that is too large for
# all nodes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gangline-queues
rules:
- apiGroups: [scheduling.volcano.sh, scheduling.run.ai, scheduling.incubator.k8s.io]
  resources: [queues]
  verbs: [get]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloadpriorityclasses, clusterqueues, resourceflavors, topologies]
  verbs: [get]
- apiGroups: [scheduling.sigs.k8s.io]
  resources: [elasticquotas]
  verbs: [list]
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes]
  verbs: [get]
- apiGroups: [kai.scheduler]
  resources: [topologies]
  verbs: [get]
- apiGroups: [topology.volcano.sh]
  resources: [hypernodes]
  verbs: [list]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [volcano-scheduler-configmap]
  verbs: [get]
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses]
  verbs: [list]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list]
