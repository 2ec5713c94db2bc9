#!/usr/bin/env bash
# What the checks of whole releases share: a namespace of their own, and a real Prometheus that scrapes it.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The node's own address, which pods can reach.
prometheus_address=10.88.0.1:9090

# monitor_new_namespace NAME POD_SECURITY_LEVEL: Prometheus runs the shipped scrape configs until the check ends.
monitor_new_namespace() {
  kubectl create namespace "$1" >/dev/null
  kubectl label namespace "$1" "pod-security.kubernetes.io/enforce=$2" >/dev/null
  work=$(mktemp -d)
  sed -E -e "s|^( +)namespaces: .*|\1namespaces: {names: [$1]}\n\1kubeconfig_file: $KUBECONFIG|" \
    -e 's/(scrape_interval|scrape_timeout): .*/\1: 2s/' "$repository/deploy/scrape-configs.yaml" >"$work/prometheus.yaml"
  prometheus "--config.file=$work/prometheus.yaml" "--storage.tsdb.path=$work/data" \
    "--web.listen-address=$prometheus_address" &>"$work/log" &
  prometheus_pid=$!
  trap 'kill "$prometheus_pid"; wait "$prometheus_pid" || :; rm -rf "$work"' EXIT
}

# query PROMQL: a line for each series, with its labels in order and its value.
query() {
  curl --silent --show-error --fail --max-time 10 --data-urlencode "query=$1" "http://$prometheus_address/api/v1/query" |
    jq --raw-output '.data.result[] | [(.metric | to_entries | sort[] | "\(.key)=\(.value)"), .value[1]] | join(" ")'
}

ksm_url() {
  kubectl -n gpu-operator get pod exporter -o 'jsonpath=http://{.status.podIP}:9400/ksm'
}

# objects RELEASE...: the objects in the cluster that Helm made for these releases, each with its uid.
objects() {
  local kinds=daemonsets,deployments,services,configmaps,secrets,serviceaccounts,clusterroles,clusterrolebindings
  kinds+=,poddisruptionbudgets,networkpolicies,podmonitors,prometheusrules
  kubectl get "$kinds" --all-namespaces --no-headers --output=custom-columns=:.kind,:.metadata.name,:.metadata.uid \
    --selector="app.kubernetes.io/managed-by=Helm,app.kubernetes.io/instance in ($(IFS=, && echo "$*"))" |
    tr --squeeze-repeats ' '
}

# lost LINES COMMAND...: those of the lines that the command no longer prints.
lost() {
  local now
  now=$("${@:2}") && comm -23 <(sort <<<"$1") <(sort <<<"$now")
}

# refused TITLE CAUSE COMMAND...: the command must fail, and name the cause.
refused() {
  local output
  if output=$("${@:3}" 2>&1) || [[ $output != *"$2"* ]]; then
    printf 'FAILED: %s\n%s should fail with "%s". It printed:\n%s\n' "$1" "${*:3}" "$2" "$output"
    exit 1
  fi
  echo "ok: $1"
}
