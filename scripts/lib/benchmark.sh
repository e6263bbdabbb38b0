# shellcheck shell=bash
# Shared by the benchmarks that need a cluster.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Sets `gangline` to the command to measure: the one that $GANGLINE names, or else the release, which it builds.
choose_gangline() {
  if [ -n "${GANGLINE:-}" ]; then
    gangline=$(type -P "$GANGLINE") || { say "GANGLINE must name a program"; exit 2; }
    gangline=$(realpath "$gangline")
    return
  fi
  need_packages "${build_packages[@]}"
  build_release
  gangline=$root/build/release/cli/gangline
}

# enter_scratch_cluster [NODES [CPU]]  Moves to a folder with a control plane. Both, and any jobs, go when the script ends.
# shellcheck disable=SC2120  # Most need no nodes.
enter_scratch_cluster() {
  need_packages openssl
  need_kubernetes || { say "needs a control plane; see docs/development.md"; exit 1; }
  choose_gangline
  work=$(mktemp -d)
  trap 'jobs -p | xargs -r kill 2>/dev/null || true; "$root/scripts/local-cluster" down "$work/cluster"; rm -rf "$work"' EXIT
  cd "$work" || exit
  "$root/scripts/local-cluster" up cluster "$@" >/dev/null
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

# install_kind GROUP VERSION KIND [SCOPE]  A CustomResourceDefinition that takes any fields.
install_kind() {
  kubectl create -f - >/dev/null <<YAML
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${3,,}s.$1, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: $1
  scope: ${4:-Namespaced}
  names: {plural: ${3,,}s, kind: $3}
  versions: [{name: $2, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
YAML
  kubectl wait --for condition=Established crd --all >/dev/null
}

# Coscheduling's, since it has a group that follows its gang, and no queues.
install_pod_groups() { install_kind scheduling.x-k8s.io v1alpha1 PodGroup; }

# start_webhook FLAG...  Returns once it is ready. `webhook` is its process, and `address` is where the next listens too.
start_webhook() {
  [ -f tls.crt ] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=gangline \
    -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt 2>/dev/null
  : >log
  "$gangline" serve --listen "${address:-127.0.0.1:0}" --tls-cert tls.crt --tls-key tls.key --drain 0 "$@" 2>>log &
  webhook=$!
  until [[ $(<log) = *'"ready"'* ]]; do
    kill -0 "$webhook" || { cat log >&2; exit 1; }
    sleep 0.01
  done
  address=${address:-$(jq -r '.address // empty' log)}
}

stop_webhook() {
  kill "$webhook"
  wait "$webhook" || true
}

# register_webhook [RULE]  Has the API server send it new pods, and what the rule names.
# shellcheck disable=SC2120  # Most need only pods.
register_webhook() {
  kubectl create -f - >/dev/null <<YAML
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: gangline}
webhooks:
- name: pods.gangline.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  clientConfig: {url: https://$address/mutate, caBundle: $(base64 -w0 tls.crt)}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}, ${1:-}]
YAML
  sleep 2
}

# serve_gangs JOBS NAMESPACES  Has a webhook serve Jobs of two pods, spread over the namespaces team-0, team-1 and so on.
serve_gangs() {
  local index
  install_pod_groups
  start_webhook --scheduler coscheduling
  register_webhook
  for index in $(seq 0 $(($2 - 1))); do
    echo "---
{apiVersion: v1, kind: Namespace, metadata: {name: team-$index, labels: {gangline.dev/enabled: 'true'}}}"
  done | kubectl create -f - >/dev/null
  for index in $(seq "$1"); do
    cat <<YAML
---
apiVersion: batch/v1
kind: Job
metadata: {name: train-$index, namespace: team-$((index % $2))}
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {pool: gpu}
      containers:
      - name: trainer
        image: example.org/trainer:1.4
        args: [--epochs=10, --data=/data/set-$index]
        env: [{name: RUN, value: "$index"}, {name: LOG_LEVEL, value: info}]
        resources: {requests: {cpu: "1", memory: 2Gi}, limits: {memory: 2Gi}}
YAML
  done | kubectl create --validate=false -f - >/dev/null
  until [ "$(api_requests 'code="201".*dry_run="".*resource="pods".*subresource="".*verb="POST"')" -ge $((2 * $1)) ]; do sleep 2; done
  await_settled
}

# Returns once the webhook has listed no pods for ten seconds, and used under 2% of a core in them.
await_settled() {
  local lists cpu quiet=0 deadline=$((SECONDS + 900))
  while [ "$quiet" -lt 2 ]; do
    [ "$SECONDS" -lt "$deadline" ] || { say "the webhook has not settled in 15 minutes"; exit 1; }
    lists=$(pod_lists) cpu=$(cpu_seconds "$webhook")
    sleep 5
    if [ "$(pod_lists)" = "$lists" ] && holds "$(cpu_seconds "$webhook") - $cpu < 0.1"; then
      quiet=$((quiet + 1))
    else
      quiet=0
    fi
  done
}

# api_requests [PATTERN]  How many the API server has answered, of those whose labels in its metrics match.
api_requests() {
  kubectl get --raw /metrics | awk -v labels="${1:-}" '/^apiserver_request_total/ && $0 ~ labels { sum += $NF } END { print sum + 0 }'
}
pod_lists() { api_requests 'resource="pods".*verb="LIST"'; }
metric() { curl -sS --noproxy '*' --cacert tls.crt "https://$address/metrics" | awk -v name="gangline_$1" '$1 == name { print $2 }'; }

# Whether a comparison of numbers is true.
holds() { awk "BEGIN { exit !($1) }"; }

cpu_seconds() { awk -v tick="$(getconf CLK_TCK)" '{ print ($14 + $15) / tick }' "/proc/$1/stat"; }
megabytes() { awk -v key="$2:" '$1 == key { print $2 / 1024 }' "/proc/$1/status"; }
