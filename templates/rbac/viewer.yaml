# What `gangline status` and `fit` read. With less, they say what they could not see. Remove the kinds and the
# schedulers that you do not use:
#
#   kubectl apply -f viewer.yaml
#   kubectl create clusterrolebinding gangline-viewer-ann --clusterrole gangline-viewer --user ann
#
# Only `status --watch` uses the verb `watch`.
# To size pods by a dry run, `fit` also needs the right to create them, as in submitter.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gangline-viewer
rules:
# A node's room depends on the pods of every namespace. An Application's record is a ConfigMap.
- apiGroups: [""]
  resources: [nodes, namespaces, pods, events, resourcequotas, configmaps]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [namespaces, persistentvolumeclaims, persistentvolumes]
  verbs: [get]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses, podgroups]
  verbs: [get, list, watch]
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, resourceslices, resourceclaims, resourceclaimtemplates]
  verbs: [get, list, watch]
# Workloads.
- apiGroups: [batch]
  resources: [jobs, cronjobs]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [deployments, replicasets, statefulsets]
  verbs: [list, watch]
- apiGroups: [batch.volcano.sh]
  resources: [jobs]
  verbs: [get, list, watch]
- apiGroups: [disaggregatedset.x-k8s.io]
  resources: [disaggregatedsets]
  verbs: [get, list, watch]
- apiGroups: [flink.apache.org]
  resources: [flinkdeployments]
  verbs: [get, list, watch]
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [get, list, watch]
- apiGroups: [kubeflow.org]
  resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
  verbs: [get, list, watch]
- apiGroups: [kubernetes.dask.org]
  resources: [daskclusters, daskjobs, daskworkergroups]
  verbs: [get, list, watch]
- apiGroups: [leaderworkerset.x-k8s.io]
  resources: [leaderworkersets]
  verbs: [get, list, watch]
- apiGroups: [ray.io]
  resources: [rayclusters, raycronjobs, rayjobs, rayservices]
  verbs: [get, list, watch]
- apiGroups: [spark.apache.org]
  resources: [sparkapplications, sparkclusters]
  verbs: [get, list, watch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications, sparkapplications]
  verbs: [get, list, watch]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs]
  verbs: [get, list, watch]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [get, list, watch]
# A TrainJob's pods come from its runtime.
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes, trainingruntimes]
  verbs: [get]
# Schedulers.
- apiGroups: [scheduling.volcano.sh, scheduling.run.ai, scheduling.x-k8s.io, scheduling.sigs.k8s.io, scheduling.incubator.k8s.io]
  resources: [podgroups, queues, elasticquotas]
  verbs: [get, list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads, localqueues, clusterqueues, resourceflavors, topologies, workloadpriorityclasses]
  verbs: [get, list, watch]
- apiGroups: [kai.scheduler, topology.volcano.sh]
  resources: [topologies, hypernodes]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [volcano-scheduler-configmap]
  verbs: [get]
