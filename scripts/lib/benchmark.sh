# shellcheck shell=bash
# Shared by the benchmarks that need a cluster.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# shellcheck disable=SC2034  # Used by the scripts that source this.
gangline=$root/build/release/cli/gangline

# Builds the release, and moves to a folder with a control plane. Both, and any jobs, go when the script ends.
enter_scratch_cluster() {
  need_packages "${build_packages[@]}" openssl
  need_kubernetes || { say "needs a control plane; see docs/development.md"; exit 1; }
  build_release
  work=$(mktemp -d)
  trap 'jobs -p | xargs -r kill 2>/dev/null || true; "$root/scripts/local-cluster" down "$work/cluster"; rm -rf "$work"' EXIT
  cd "$work" || exit
  "$root/scripts/local-cluster" up cluster >/dev/null
  export KUBECONFIG=$work/cluster/kubeconfig KUBECACHEDIR=$work/cache GANGLINE_CONFIG=/dev/null
}

# Prints an Application of that many pods.
application() {
  cat <<YAML
apiVersion: gangline.dev/v1
kind: Application
metadata: {name: many}
spec:
  roles:
  - name: worker
    replicas: $1
    template: {spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 100m}}}]}}
YAML
}

# Prints the median, the least and the most of a file's numbers, of which there must be an odd count.
spread() { sort -n "$1" | awk '{ t[NR] = $1 } END { print t[(NR + 1) / 2], t[1], t[NR] }'; }

# Coscheduling's, since it has a group that follows its gang, and no queues.
install_pod_groups() {
  kubectl create -f - >/dev/null <<YAML
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: podgroups.scheduling.x-k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: scheduling.x-k8s.io
  scope: Namespaced
  names: {plural: podgroups, kind: PodGroup}
  versions: [{name: v1alpha1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
YAML
  kubectl wait --for condition=Established crd --all >/dev/null
}

cpu_seconds() { awk -v tick="$(getconf CLK_TCK)" '{ print ($14 + $15) / tick }' "/proc/$1/stat"; }
megabytes() { awk -v key="$2:" '$1 == key { print $2 / 1024 }' "/proc/$1/status"; }
