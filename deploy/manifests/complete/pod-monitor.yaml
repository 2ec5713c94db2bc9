# Written by deploy/render from the Helm chart.
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: labelgraft
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: gpu-operator
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: labelgraft
      app.kubernetes.io/instance: "labelgraft"
      app.kubernetes.io/component: gpu-operator
  podMetricsEndpoints:
    - path: /metrics
      port: labelgraft
      interval: 30s
      scrapeTimeout: 25s
      honorLabels: true
      relabelings:
        # A series that lacks one of these, such as a sum by team, would be stored as the proxy's own.
        - {action: labeldrop, regex: namespace|pod|container|endpoint}
        - {action: replace, targetLabel: job, replacement: labelgraft}
        # Not the pod's address, so that a new pod carries on the old one's series and is never summed with it.
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
    - path: /-/metrics
      port: labelgraft
      interval: 30s
      scrapeTimeout: 25s
      relabelings:
        - {action: labeldrop, regex: container|endpoint}
        - {action: replace, targetLabel: job, replacement: labelgraft}
        # Not the pod's address, so that a new pod carries on the old one's series and is never summed with it.
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: labelgraft-ksm
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: kube-state-metrics
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: labelgraft
      app.kubernetes.io/instance: "labelgraft-ksm"
      app.kubernetes.io/component: kube-state-metrics
  podMetricsEndpoints:
    - path: /metrics
      port: labelgraft
      interval: 30s
      scrapeTimeout: 25s
      honorLabels: true
      relabelings:
        # A series that lacks one of these, such as a sum by team, would be stored as the proxy's own.
        - {action: labeldrop, regex: namespace|pod|container|endpoint}
        - {action: replace, targetLabel: job, replacement: labelgraft}
        # Not the pod's address, so that a new pod carries on the old one's series and is never summed with it.
        - {action: replace, targetLabel: instance, replacement: "labelgraft-ksm"}
    - path: /-/metrics
      port: labelgraft
      interval: 30s
      scrapeTimeout: 25s
      relabelings:
        - {action: labeldrop, regex: container|endpoint}
        - {action: replace, targetLabel: job, replacement: labelgraft}
        # Not the pod's address, so that a new pod carries on the old one's series and is never summed with it.
        - {action: replace, targetLabel: instance, replacement: "labelgraft-ksm"}
