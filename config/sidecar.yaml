# yaml-language-server: $schema=schema.json
#
# A sidecar in dcgm-exporter's pod. Set NODE_NAME from spec.nodeName, and scrape the proxy in place of
# the exporter, with `honor_labels: true`.

kubernetes:
  node: ${NODE_NAME}

allow:
  pod_labels: [app.kubernetes.io/name]
  node_labels: [nvidia.com/gpu.product]

labels:
  team:
    - namespace.labels.team
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}

upstreams:
  dcgm:
    kind: dcgm
    url: http://127.0.0.1:9400/metrics
