# yaml-language-server: $schema=schema.json
#
# A DaemonSet beside the GPU Operator, whose exporter cannot take a sidecar. Each proxy finds the
# exporter pod on its own node: the operator's Service may answer from another one.
# Set NODE_NAME from spec.nodeName.

kubernetes:
  node: ${NODE_NAME}

allow:
  node_labels: [nvidia.com/gpu.product]

labels:
  team:
    - namespace.labels.team
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}

upstreams:
  dcgm:
    kind: dcgm
    discover:
      namespace: gpu-operator
      selector: app in (nvidia-dcgm-exporter, nvidia-dcgm-exporter-dra)
      port: 9400
