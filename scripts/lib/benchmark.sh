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
