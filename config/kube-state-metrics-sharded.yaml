# yaml-language-server: $schema=schema.json
#
# The shards of kube-state-metrics, rolled up into a few hundred sums. The shards are listed and not
# discovered, so that one which is down is missed and the sums are left out rather than served too low.

labels:
  team:
    - namespace.labels.team
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}
  node_pool: node.labels.node-pool

upstreams:
  ksm:
    kind: kube-state-metrics
    url:
      - http://kube-state-metrics-0.kube-state-metrics.kube-system.svc:8080/metrics
      - http://kube-state-metrics-1.kube-state-metrics.kube-system.svc:8080/metrics
    keep: []                      # serve the rollups alone
    rollups:
      # A finished pod keeps its requests, hence the phases.
      gpu_requests_scheduled:
        of: kube_pod_container_resource_requests
        where: {resource: nvidia_com_gpu, pod.phase: [Pending, Running], node: "*"}
        by: [team, queue, namespace]
      gpu_requests_waiting:
        of: kube_pod_container_resource_requests
        where: {resource: nvidia_com_gpu, pod.phase: Pending, node: "!*"}
        by: [team, queue, namespace]
      gpu_allocatable:
        of: kube_node_status_allocatable
        where: {resource: nvidia_com_gpu}
        by: [node_pool]
