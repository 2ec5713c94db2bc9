# yaml-language-server: $schema=schema.json
#
# One proxy in front of kube-state-metrics. Every family is served, and only those that are summed by
# owner get labels: enriching all of them would about double the body.

allow:
  pod_labels: [app.kubernetes.io/name]

labels:
  team: namespace.labels.team
  node_pool: node.labels.node-pool

upstreams:
  ksm:
    kind: kube-state-metrics
    url: http://kube-state-metrics.kube-system.svc:8080/metrics
    enrich:
      - kube_pod_container_resource_*
      - kube_pod_status_phase
      - kube_pod_status_ready
      - kube_node_status_allocatable
      - kube_node_status_capacity
