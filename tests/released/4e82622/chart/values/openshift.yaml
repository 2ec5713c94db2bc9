# Everything, for OpenShift's platform monitoring and the GPU Operator in "nvidia-gpu-operator".
# The release's namespace needs the label openshift.io/cluster-monitoring=true. User-workload monitoring
# does not fit: it overwrites `namespace` on every series, and with it the holder of each GPU.
mode: complete

config:
  upstreams:
    dcgm:
      discover: {namespace: nvidia-gpu-operator}
    ksm:
      url: https://kube-state-metrics.openshift-monitoring.svc:8443/metrics
      authorization: {credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token}
      tls_config: {ca_file: /var/run/secrets/kubernetes.io/serviceaccount/service-ca.crt}

deployment:
  replicas: 2

views:
  prometheusUrl: https://thanos-querier.openshift-monitoring.svc:9091
  mountToken: true
  httpConfig:
    authorization: {credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token}
    tls_config: {ca_file: /var/run/secrets/kubernetes.io/serviceaccount/service-ca.crt}

podMonitor:
  enabled: true
rules:
  enabled: true
# For a Grafana of your own: OpenShift has none.
dashboards:
  enabled: true

networkPolicy:
  from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: openshift-monitoring}

extraObjects:
  # The platform's Prometheus may find our pods.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: '{{ include "labelgraft.name" . }}-discovery'
      namespace: "{{ .Release.Namespace }}"
    rules:
      - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      name: '{{ include "labelgraft.name" . }}-discovery'
      namespace: "{{ .Release.Namespace }}"
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: '{{ include "labelgraft.name" . }}-discovery'
    subjects:
      - {kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring}

  # The central proxy may pass the kube-rbac-proxy in front of kube-state-metrics.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: '{{ .Release.Namespace }}:{{ include "labelgraft.name" . }}-metrics'
    rules:
      - {nonResourceURLs: [/metrics], verbs: [get]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: '{{ .Release.Namespace }}:{{ include "labelgraft.name" . }}-metrics'
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: '{{ .Release.Namespace }}:{{ include "labelgraft.name" . }}-metrics'
    subjects:
      - kind: ServiceAccount
        name: '{{ include "labelgraft.serviceAccount" . }}{{ if or .Values.serviceAccount.create (not .Values.serviceAccount.name) }}-ksm{{ end }}'
        namespace: "{{ .Release.Namespace }}"

  # The views may query Thanos.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: '{{ .Release.Namespace }}:{{ include "labelgraft.name" . }}-views'
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: cluster-monitoring-view
    subjects:
      - kind: ServiceAccount
        name: '{{ include "labelgraft.name" . }}-views'
        namespace: "{{ .Release.Namespace }}"
