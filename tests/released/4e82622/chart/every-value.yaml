# The values that this release added, each set to something other than its default. Each text that has
# the word "kept" must show in what the chart renders for one of the modes.
mode: complete
image: {repository: registry.example.com/labelgraft}
config:
  gpu_resources: [example.com/kept-resource]
  constant_labels: {cluster: kept-cluster}
  labels: {queue: false, cost_centre: namespace.labels.kept-source}
configCheck: {enabled: false}
daemonSet:
  nodeSelectorOverride: {pool: kept-override}
deployment: {replicas: 3}
views:
  labels: [cost_centre]
  prometheusUrl: http://kept-store:9090
  httpConfig: {authorization: {credentials: token}}
  mountToken: true
  resources: {limits: {example.com/kept-views-limit: 1}}
  nodeSelector: {pool: kept-views-pool}
  tolerations: [{key: kept-views-taint, operator: Exists}]
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kept-views-zone}]}}
commonLabels: {label: kept-common-label}
extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: kept-extra, namespace: "{{ .Release.Namespace }}"}}]
podMonitor: {enabled: true, kind: VMPodScrape}
rules:
  enabled: true
  kind: VMRule
  examplePrices: true
  alerts:
    GpuHeldButIdle: {enabled: false}
    GpuTooHot:
      expr: up{job="kept-expression"}
      for: 31m
      keep_firing_for: 32m
      labels: {severity: kept-severity}
      annotations: {summary: kept-summary}
