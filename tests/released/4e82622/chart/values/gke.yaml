# For GKE's managed dcgm-exporter. Give this file after the one for your monitoring system.
config:
  upstreams:
    dcgm:
      discover:
        namespace: gke-managed-system
        selector: app.kubernetes.io/name=gke-managed-dcgm-exporter

daemonSet:
  # GKE's label holds the card's model, so it takes an affinity to select every GPU node.
  nodeSelectorOverride: {}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: cloud.google.com/gke-accelerator, operator: Exists}
  # Wherever the exporter runs.
  tolerations:
    - {operator: Exists}
