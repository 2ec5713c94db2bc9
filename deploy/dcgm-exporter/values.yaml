# Values for NVIDIA's dcgm-exporter chart 4.9 that run labelgraft in the exporter's pod (Kubernetes 1.29 or later).
# First install labelgraft's own chart with mode=sidecar, as the release "labelgraft" in the same namespace:
# it makes the ConfigMap, the service account and the PodMonitor. Set `image` below. See docs/install.md.

podLabels:
  labelgraft: sidecar

serviceAccount:
  create: false
  name: labelgraft

# Scraping the exporter as well would store each GPU's series twice.
serviceMonitor:
  enabled: false

# Helm replaces a list whole, so this is the chart's own entry with another file.
config:
  metrics:
    - name: default
      file: /etc/dcgm-metrics/dcgm-metrics.csv
      every: 30s
      enrichment: {kubernetes: auto, container: false, dra: false, hpc_jobs: false}

extraVolumeMounts:
  - {name: dcgm-metrics, mountPath: /etc/dcgm-metrics, readOnly: true}

extraEnv:
  # Names every sharer of a time-sliced card. Up to 4.8.4 it switches the exporter's DRA naming off,
  # which the proxy's `kubernetes.watch: [claims]` makes up for.
  - {name: KUBERNETES_VIRTUAL_GPUS, value: "true"}
  # Resources beside nvidia.com/gpu and nvidia.com/mig-*: exact names, with commas between them.
  - {name: NVIDIA_RESOURCE_NAMES, value: nvidia.com/gpu.shared}

# The chart takes no extra containers, but an init container that always restarts is a sidecar.
initContainers:
  - name: labelgraft
    image: registry.example.com/labelgraft:0.3.0
    restartPolicy: Always
    args: [serve, --config=/etc/labelgraft/config.yaml, "--listen=:9401"]
    env:
      - name: NODE_NAME
        valueFrom:
          fieldRef: {fieldPath: spec.nodeName}
    ports:
      - {name: labelgraft, containerPort: 9401}
    # No startup or readiness probe: either would make the exporter wait for the API server.
    livenessProbe:
      httpGet: {path: /-/healthy, port: labelgraft}
      periodSeconds: 10
      timeoutSeconds: 5
    resources:
      requests: {cpu: 10m, memory: 24Mi}
      limits: {memory: 64Mi}
    securityContext:
      runAsNonRoot: true
      runAsUser: 65532
      runAsGroup: 65532
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
      - {name: labelgraft-config, mountPath: /etc/labelgraft, readOnly: true}
      - {name: labelgraft-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}

# The chart passes this list on as it is, whatever the volumes' kinds.
extraConfigMapVolumes:
  # A ConfigMap made from dcgm-metrics.csv.
  - name: dcgm-metrics
    configMap: {name: dcgm-metrics}
  - name: labelgraft-config
    configMap: {name: labelgraft}
  # The token goes to the sidecar alone, not to the exporter, which runs as root.
  - name: labelgraft-token
    projected:
      sources:
        - serviceAccountToken: {path: token}
        - configMap:
            name: kube-root-ca.crt
            items:
              - {key: ca.crt, path: ca.crt}
        - downwardAPI:
            items:
              - path: namespace
                fieldRef: {fieldPath: metadata.namespace}
