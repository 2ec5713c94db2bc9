# Written by deploy/render from the Helm chart.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: labelgraft
  namespace: "dcgm-exporter"
  labels:
    app.kubernetes.io/component: sidecar
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
# A pod has to ask for the token.
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: labelgraft
  namespace: "dcgm-exporter"
  labels:
    app.kubernetes.io/component: sidecar
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
data:
  config.yaml: |
    allow:
      namespace_labels:
      - cost-center
      node_labels:
      - nvidia.com/gpu.product
    kubernetes:
      node: ${NODE_NAME}
      watch:
      - claims
      - jobs
    labels:
      node_pool:
      - node.labels.node-pool
      - node.labels.karpenter.sh/nodepool
      - node.labels.cloud.google.com/gke-nodepool
      - node.labels.eks.amazonaws.com/nodegroup
      - node.labels.kubernetes.azure.com/agentpool
      team:
      - namespace.labels.team
      - value: unassigned
        when:
          pod.name: '*'
      - value: unknown
        when:
          namespace.name: '*'
      user:
      - pod.labels.user
      - pod.annotations.hub.jupyter.org/username
      - from: namespace.annotations.owner
        when:
          pod.labels.notebook-name: '*'
      - value: unassigned
        when:
          pod.name: '*'
      - value: unknown
        when:
          namespace.name: '*'
    limits:
      total_scrape_bytes: 24MiB
    upstreams:
      dcgm:
        kind: dcgm
        url: http://127.0.0.1:9400/metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "dcgm-exporter:labelgraft"
  labels:
    app.kubernetes.io/component: sidecar
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
rules:
  - apiGroups: [""]
    resources: [pods, nodes, namespaces]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [get]
  - apiGroups: [scheduling.run.ai]
    resources: [bindrequests]
    verbs: [get]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "dcgm-exporter:labelgraft"
  labels:
    app.kubernetes.io/component: sidecar
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "dcgm-exporter:labelgraft"
subjects:
  - kind: ServiceAccount
    name: labelgraft
    namespace: "dcgm-exporter"
