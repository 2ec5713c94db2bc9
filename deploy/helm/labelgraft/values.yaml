# The folder values/ has ready values for common platforms.

# For a parent chart's `condition`. When false, the chart makes nothing.
enabled: true

# What this release runs.
#   complete            both of the next two, which share `config`
#   gpu-operator        a DaemonSet; each pod finds the GPU operator's exporter on its own node
#   kube-state-metrics  a Deployment in front of kube-state-metrics
#   sidecar             no pod: the config, account and PodMonitor for a container in dcgm-exporter's pod
mode: gpu-operator

image:
  # Required. Build and push the image from deploy/Dockerfile.
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
  # sha256:...; wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Changes to the proxy's default config, which is files/modes/MODE.yaml laid over files/views.yaml.
# Maps are merged; lists and single label rules are replaced; null removes a key; false switches a label off.
# In mode complete, upstreams of kind kube-state-metrics go to the Deployment, and all others to the DaemonSet.
#   config:
#     allow: {pod_labels: [tier]}
#     labels: {queue: false}
#     upstreams:
#       dcgm: {discover: {namespace: nvidia}}
config: {}

# A whole config as text, used as it is instead of the default: --set-file configFile=labelgraft.yaml
configFile: ""

configCheck:
  # Before an upgrade changes anything, a pod runs `labelgraft check` on the new config with the new image.
  # It is placed by the values under `deployment`, and also has the DaemonSet's tolerations.
  enabled: true

# Wins over `listen` in configFile. An empty host is every IPv4 and IPv6 address.
listen:
  host: ""
  port: 9401

# text or json
logFormat: text

# TLS and basic auth for the proxy's own port. The probes need neither a password nor a client certificate.
web:
  # A Secret with tls.crt and tls.key. Turns HTTPS on.
  tlsSecret: ""
  # A Secret with ca.crt, which may be the same one. Scrapers must then show a certificate that it signed.
  clientCaSecret: ""
  # User name to bcrypt hash: htpasswd -nBC 10 ""
  basicAuthUsers: {}

# For the modes gpu-operator and complete. docs/operate.md has the measurements behind `resources`.
# There is no CPU limit: throttling would make scrapes and probes late.
daemonSet:
  resources:
    requests: {cpu: 10m, memory: 24Mi}
    limits: {memory: 64Mi}
  # The nodes where NVIDIA's GPU Operator runs its exporter. Helm adds your keys to this one.
  nodeSelector:
    nvidia.com/gpu.deploy.dcgm-exporter: "true"
  # When set, it is used in place of nodeSelector, and {} selects every node.
  #   nodeSelectorOverride: {example.com/gpu: "true"}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  affinity: {}
  # These nodes have no GPU series while their pod is replaced.
  maxUnavailable: 10%

# The modes gpu-operator and complete run a DaemonSet for each vendor that is enabled.
# In `config`, an upstream of kind dcgm or amd goes to its vendor's DaemonSet alone.
nvidia:
  enabled: true
# Its DaemonSet has the upstream `amd`, and the resources and maxUnavailable of daemonSet.
amd:
  enabled: false
  # With neither this nor an affinity, the nodes that AMD's GPU operator selects by default:
  # {feature.node.kubernetes.io/amd-gpu: "true"}
  nodeSelector: {}
  tolerations:
    - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
  affinity: {}

# For the modes kube-state-metrics and complete. Sized for 20,000 pods; merging several targets also holds what is served.
deployment:
  # Each replica serves a whole copy. The rules count it once, but a plain sum() counts each.
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 64Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# The pages of `labelgraft views`, as a Deployment and a Service on port 9402.
# The values under `web` and `networkPolicy` cover this port too.
views:
  # More labels of your config, such as cost_centre, for the rollups and every recorded series that has `team`.
  labels: []
  # The server that stores the proxies' series. Setting it turns the views on.
  prometheusUrl: ""
  # Its credentials, with the keys of --http-config. They are kept in a Secret.
  httpConfig: {}
  # Gives the pod a token of its own service account, for a server that asks for one.
  mountToken: false
  # The price file of --prices, as a map or as its text: --set-file views.prices=prices.yaml
  prices: null
  # In its place, a ConfigMap of your own with the key prices.yaml. No upgrade or rollback then changes a price.
  pricesConfigMap: ""
  # The zone of the pages' times and of the bills' months, such as Europe/Berlin. The default is UTC.
  timezone: ""
  # Lets any pod read everyone's figures. Otherwise only a port-forward can, unless a login or `web` decides.
  open: false
  # Each person then sees only their own jobs and their teams'. docs/security.md has an example.
  login:
    # The headers in which a login proxy names the person, and their groups.
    userHeader: ""
    groupsHeader: ""
    # These see everything.
    adminGroups: []
    # The addresses of a login proxy that is not in this pod, as CIDRs.
    trustedProxies: []
  # More containers in the pod, such as the login proxy. The Service gets their ports.
  extraContainers: []
  # It leads to the first port of extraContainers, or else to the views.
  ingress:
    enabled: false
    host: ""
    className: ""
    tlsSecret: ""
    annotations: {}
  # For the hours that the pages remember. Keep the memory limit above three times this.
  historyMemory: 160MiB
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# On every object and pod. They cannot replace the chart's own labels.
commonLabels: {}
# More objects to install with the release. Each is a template, which can use {{ .Release.Namespace }}.
extraObjects: []

priorityClassName: ""
podLabels: {}
podAnnotations: {}
# For ${NAME} in the config, or RUST_LOG.
extraEnv: []
# For an upstream's credentials. Mount them outside /etc/labelgraft.
extraVolumes: []
extraVolumeMounts: []

# Together these meet the "restricted" Pod Security level. The image sets the user.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  runAsGroup: 65532
  capabilities: {drop: [ALL]}

# Names the objects. When empty, the release's name, with "-labelgraft" added unless it holds that word.
fullnameOverride: ""

serviceAccount:
  create: true
  # The objects' name when empty.
  name: ""

rbac:
  # list and watch on pods and nodes, and on namespaces if the config reads their labels or annotations.
  # With a ledger, also reading KAI's bindrequests.
  # With a ledger and `kubernetes.watch: [claims]`, also reading resourceslices and resourceclaims.
  # With kube-state-metrics and `kubernetes.watch: [jobs]`, also reading jobs and queues.
  create: true

networkPolicy:
  enabled: false
  # Who may reach the proxies' and the views' ports. With views.ingress, add the ingress controller.
  from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Egress rules. They must allow the API server, the exporters, DNS and the store of the views.
  # When empty, egress is left open.
  egress: []

# Scrapes /metrics and /-/metrics as the job "labelgraft".
podMonitor:
  enabled: false
  # PodMonitor for the Prometheus Operator, or VMPodScrape for the VictoriaMetrics operator.
  kind: PodMonitor
  # What your Prometheus selects PodMonitors by, such as {release: kube-prometheus-stack}.
  labels: {}
  interval: 30s
  scrapeTimeout: 25s
  # As in a PodMonitor's endpoint. A tlsConfig makes the scrape use HTTPS.
  tlsConfig: {}
  basicAuth: {}
  # Applied after the chart's own.
  relabelings: []
  # For /metrics only.
  metricRelabelings: []

# The rules and dashboards cover the whole cluster: turn them on in one release only.
rules:
  # One object with the recording rules and alerts.
  enabled: false
  # PrometheusRule for the Prometheus Operator, or VMRule for the VictoriaMetrics operator.
  kind: PrometheusRule
  labels: {}
  # Changes to single alerts: enabled, expr, for, keep_firing_for, labels and annotations.
  #   alerts:
  #     GpuTooHot: {for: 30m, labels: {severity: critical}}
  #     GpuHeldButIdle: {enabled: false}
  alerts: {}
  # The price of one GPU for one hour, by the ledger's modelName. A model with no price has no cost.
  #   prices: {NVIDIA H100 80GB HBM3: 2.5}
  prices: {}
  # Prices by any of modelName, cluster and node_pool. Of those that fit a GPU, here and in `prices`, the one
  # with the most labels wins, and of several such the highest.
  #   rates: [{where: {modelName: NVIDIA H100 80GB HBM3, node_pool: spot}, price: 1.2}]
  rates: []
  # Uses the made-up prices of files/example-prices.yaml while `prices` and `rates` are empty.
  examplePrices: false

dashboards:
  # A ConfigMap for each dashboard, for Grafana's sidecar.
  enabled: false
  # Where the sidecar looks. The release's namespace when empty.
  namespace: ""
  labels: {grafana_dashboard: "1"}
  annotations: {}
