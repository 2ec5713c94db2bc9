# Everything, for the release "kube-prometheus-stack" in the namespace "monitoring".
# If yours has other names, change them in the two URLs and the two labels.
mode: complete

config:
  upstreams:
    ksm:
      url: http://kube-prometheus-stack-kube-state-metrics.monitoring.svc:8080/metrics

deployment:
  replicas: 2

views:
  prometheusUrl: http://kube-prometheus-stack-prometheus.monitoring.svc:9090

# The stack's Prometheus takes only the monitors and rules that carry its release's name.
podMonitor:
  enabled: true
  labels: {release: kube-prometheus-stack}
rules:
  enabled: true
  labels: {release: kube-prometheus-stack}

dashboards:
  enabled: true
