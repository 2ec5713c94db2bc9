# Every key, source, kind and operation that a config can have.
listen: 127.0.0.1:9401
web_config_file: web.yaml
kubernetes: {node: n1, kubeconfig: kubeconfig, objects: [input/objects.yaml], deleted_grace: 2m}
allow: &allow
  everywhere: [a]
  pod_labels: [b, "c/*", "!c/d"]
  pod_annotations: e
  node_labels: f
  node_annotations: g
  namespace_labels: h
  namespace_annotations: i
labels:
  queue: null
  step: [{from: pod.name, regex: "^(.+)-", when: {pod.phase: Running}}, {value: "${NODE_NAME}"}]
  source:
    - pod.labels.key
    - pod.annotations.key
    - pod.node_selector.key
    - pod.name
    - pod.uid
    - pod.ip
    - pod.phase
    - pod.ready
    - pod.priority_class
    - pod.scheduler
    - pod.service_account
    - node.labels.key
    - node.annotations.key
    - node.name
    - node.ip
    - namespace.labels.key
    - namespace.annotations.key
    - namespace.name
    - workload.name
    - workload.kind
    - workload.queue
    - workload.role
    - workload.pod_group
upstreams:
  dcgm:
    kind: dcgm
    url: [http://127.0.0.1:1/a, http://127.0.0.1:1/b]
    node: n1
    prefix: p_
    timeout: 30s
    keep: "*"
    enrich: "*"
    drop_labels: [device]
    allow: *allow
    labels: {tier: pod.labels.tier}
    join: {namespace: a, pod: b, uid: c, node: d}
    rollups:
      summed: {of: m, where: {label: x, pod.phase: Running}, by: [tier], op: sum}
      counted: {of: m, op: count}
      least: {of: m, op: min}
      most: {of: m, op: max}
    ledger: {models: {NVIDIA A30: {mig_slices: 4, idle_watts: 28}}}
    authorization: {type: Bearer, credentials: token}
  ksm:
    kind: kube-state-metrics
    discover: {namespace: kube-system, selector: app=ksm, port: 8443, path: /metrics, scheme: https}
    authorization: {credentials_file: token}
    tls_config: {ca_file: ca.crt, cert_file: tls.crt, key_file: tls.key, server_name: ksm, insecure_skip_verify: false}
  cadvisor: {kind: cadvisor, url: http://127.0.0.1:1/, basic_auth: {username: user, password: password}}
  kepler: {kind: kepler, url: http://127.0.0.1:1/, basic_auth: {username: user, password_file: token}}
  generic: {kind: generic, discover: {namespace: ml, port: 80, scheme: http}, ledger: false}
limits:
  label_value_bytes: 1024
  added_labels: 32
  line_bytes: 1MiB
  body_bytes: 4GiB
  merge_bytes: 1GiB
  rollup_groups: 100000
  concurrent_scrapes: 8
