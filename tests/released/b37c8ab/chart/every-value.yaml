# The values that go together, each set to something other than its default. Each text that has
# the word "kept" must show in what the chart renders for one of the modes.
global: {}
image: {repository: registry.example.com/kept-repository, tag: kept-tag, digest: "", pullPolicy: Always}
imagePullSecrets: [{name: kept-pull-secret}]
config:
  kubernetes: {deleted_grace: 5m}
  allow: {pod_labels: [kept-pod-label]}
  labels: {queue: null, tier: pod.labels.kept-source}
  upstreams: {dcgm: {discover: {namespace: kept-exporter-namespace}}}
  limits: {concurrent_scrapes: 2}
listen: {host: "[::]", port: 8443}
logFormat: json
web:
  tlsSecret: kept-tls-secret
  clientCaSecret: kept-ca-secret
  basicAuthUsers: {prometheus: $2b$04$.....................................................}
daemonSet:
  resources: {requests: {example.com/kept-request: 1}, limits: {example.com/kept-on-nodes: 1}}
  nodeSelector: {pool: kept-node-pool}
  tolerations: [{key: kept-node-taint, operator: Exists}]
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kept-node-zone}]}}
  maxUnavailable: 3
deployment:
  resources: {limits: {example.com/kept-central: 1}}
  nodeSelector: {pool: kept-central-pool}
  tolerations: [{key: kept-central-taint, operator: Exists}]
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kept-central-zone}]}}
priorityClassName: kept-priority
podLabels: {label: kept-label}
podAnnotations: {annotation: kept-annotation}
extraEnv: [{name: VARIABLE, value: kept-variable}]
extraVolumes: [{name: upstream, secret: {secretName: kept-volume}}]
extraVolumeMounts: [{name: upstream, mountPath: /etc/kept-mount}]
podSecurityContext: {seLinuxOptions: {type: kept-pod-context}}
securityContext: {seLinuxOptions: {type: kept-container-context}}
fullnameOverride: kept-name
serviceAccount: {create: false, name: kept-account}
rbac: {create: false}
networkPolicy:
  enabled: true
  from: [{podSelector: {matchLabels: {app: kept-ingress}}}]
  egress: [{to: [{podSelector: {matchLabels: {app: kept-egress}}}]}]
podMonitor:
  enabled: true
  labels: {release: kept-monitor-label}
  interval: 1m
  scrapeTimeout: 50s
  tlsConfig: {serverName: kept-server-name}
  basicAuth: {username: {name: kept-scraper, key: username}, password: {name: kept-scraper, key: password}}
  relabelings: [{targetLabel: cluster, replacement: kept-relabeling}]
  metricRelabelings: [{action: labeldrop, regex: kept-metric-relabeling}]
rules: {enabled: true, labels: {release: kept-rules-label}, prices: {kept-model: 0.5}}
dashboards:
  enabled: true
  namespace: kept-dashboards-namespace
  labels: {label: kept-dashboards-label}
  annotations: {folder: kept-dashboards-annotation}
