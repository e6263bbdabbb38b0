# The least that `gangline run`, `scale` and a WorkerPool need. Remove the scheduler that you do not use, and bind the
# Role in each namespace:
#
#   kubectl apply -n ml -f pool.yaml
#   kubectl create rolebinding gangline-pool -n ml --role gangline-pool --serviceaccount ml:crunch
#
# The ClusterRole in submitter.yaml lets it check the queue too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gangline-pool
rules:
# `patch` is for Kueue's finalizer.
- apiGroups: [""]
  resources: [pods]
  verbs: [create, get, list, watch, patch, delete]
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list]
# The record. `scale` needs only its `get` and `patch`, and the Lease's `get`.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create, get, list, watch, patch, delete]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create, get, patch, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [create, get, list, patch, delete]
# Volcano, KAI, Coscheduling, Koordinator and kube-batch.
- apiGroups: [scheduling.volcano.sh, scheduling.run.ai, scheduling.x-k8s.io, scheduling.sigs.k8s.io, scheduling.incubator.k8s.io]
  resources: [podgroups]
  verbs: [create, get, list, watch, patch, delete]
# Kueue.
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues]
  verbs: [get]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, patch, delete]
