# Everything, for the release "vmks" of victoria-metrics-k8s-stack in the namespace "monitoring".
# If yours has other names, change them in the two URLs and the dashboards' namespace.
mode: complete

config:
  upstreams:
    ksm:
      url: http://vmks-kube-state-metrics.monitoring.svc:8080/metrics

deployment:
  replicas: 2

views:
  # With a VMCluster, this is vmselect's address followed by /select/0/prometheus.
  prometheusUrl: http://vmsingle-vmks-victoria-metrics-k8s-stack.monitoring.svc:8428

# The operator's own kinds, since the stack does not install the Prometheus Operator's.
podMonitor:
  enabled: true
  kind: VMPodScrape
rules:
  enabled: true
  kind: VMRule

dashboards:
  enabled: true
  # The stack's Grafana looks only in its own namespace.
  namespace: monitoring
