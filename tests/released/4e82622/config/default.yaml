# yaml-language-server: $schema=schema.json
#
# A config to start from. Only `upstreams` is required. docs/reference.md lists every key with its default.
# `${NAME}` in a value is an environment variable, and a relative path starts at this file's folder.

listen: ":9401"
# web_config_file: web.yml        # TLS and basic auth (docs/security.md)

kubernetes:
  # node: ${NODE_NAME}            # keep one node and its pods; left out, the whole cluster
  # kubeconfig: ./kubeconfig      # left out: $KUBECONFIG, ~/.kube/config, then the service account
  # objects: [pods.yaml]          # saved `kubectl get -o yaml` output, in place of an API server
  watch: []                       # [claims] reads the ResourceClaims and ResourceSlices of DRA
  deleted_grace: 2m               # how long a deleted object still lends its labels

gpu_resources: []                 # more resources that count GPUs, such as nvidia.com/a100

# Only listed keys are copied. `team` on a pod arrives as `pod_label_team`.
allow:
  everywhere: []                  # counts for the six lists below
  pod_labels: []                  # for example [team, app.kubernetes.io/*, "!app.kubernetes.io/version"]
  pod_annotations: []
  node_labels: []
  node_annotations: []
  namespace_labels: []
  namespace_annotations: []

constant_labels: {}               # on every series, for example {cluster: prod-eu}

# Rules give short names. These four are built in; `queue: null` switches one off.
labels:
  node: node.name
  workload: workload.name
  workload_kind: workload.kind
  queue: workload.queue
  # team:                         # the first step that gives a value wins
  #   - namespace.labels.team
  #   - {from: pod.annotations.example.com/owner, regex: "^([^@]+)@"}
  #   - {value: unassigned, when: {pod.name: "*"}}
  # project: [pod.labels.project, owner.labels.project]
  # cost_centre: {from: labels.project, map: {atlas: cc-7}}

upstreams:
  dcgm:                           # served at /metrics/dcgm, and with all others at /metrics
    kind: dcgm                    # or kube-state-metrics, cadvisor, kepler, generic
    url: http://127.0.0.1:9400/metrics            # several are merged
    # discover: {namespace: gpu-operator, selector: app=nvidia-dcgm-exporter, port: 9400}  # in place of url
    # node: gpu-7                 # the exporter's node, where kubernetes.node is not set
    timeout: 60s
    prefix: ""                    # before each of the exporter's metric names
    keep: "*"                     # the families to serve
    enrich: "*"                   # the families that get labels
    drop_labels: []
    # allow: {pod_labels: [tier]}                 # added to the lists above
    # labels: {queue: null}                       # overrides the rules above
    # join: {namespace: podnamespace, pod: podname}
    ledger: true                  # or {models: {NVIDIA A30: {mig_slices: 4, idle_watts: 28}}}
    # ledger: {reservation_namespaces: [kai-resource-reservation, runai-reservation]}
    # rollups:
    #   workload_gpus: {of: labelgraft_gpu_share, where: {pod: "*"}, by: [namespace, workload], op: sum}
    # authorization: {credentials_file: token}    # or basic_auth: {username: me, password_file: password}
    # tls_config: {ca_file: ca.crt}

limits:
  label_value_bytes: 1024
  added_labels: 32
  line_bytes: 1MiB
  body_bytes: 4GiB
  merge_bytes: 1GiB
  total_scrape_bytes: 1056MiB     # merge_bytes and 32MiB more
  rollup_groups: 100000
  concurrent_scrapes: 8
