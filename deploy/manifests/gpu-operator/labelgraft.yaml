# Written by deploy/render from the Helm chart.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: labelgraft
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: gpu-operator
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
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: gpu-operator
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
      merge_bytes: 16MiB
      total_scrape_bytes: 24MiB
    upstreams:
      dcgm:
        discover:
          namespace: gpu-operator
          port: 9400
          selector: app=nvidia-dcgm-exporter
        kind: dcgm
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "labelgraft:labelgraft"
  labels:
    app.kubernetes.io/component: gpu-operator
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
  name: "labelgraft:labelgraft"
  labels:
    app.kubernetes.io/component: gpu-operator
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "labelgraft:labelgraft"
subjects:
  - kind: ServiceAccount
    name: labelgraft
    namespace: "labelgraft"
---
apiVersion: apps/v1
kind: DaemonSet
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
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/component: gpu-operator
        app.kubernetes.io/instance: labelgraft
        app.kubernetes.io/name: labelgraft
    spec:
      serviceAccountName: labelgraft
      automountServiceAccountToken: true
      enableServiceLinks: false
      nodeSelector:
        nvidia.com/gpu.deploy.dcgm-exporter: "true"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      containers:
        - name: labelgraft
          image: "registry.example.com/labelgraft:0.3.0"
          imagePullPolicy: IfNotPresent
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 10m
              memory: 24Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 65532
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - serve
            - --config=/etc/labelgraft/config.yaml
            - --listen=:9401
            - --log-format=text
          ports:
            - {name: labelgraft, containerPort: 9401}
          # Up whatever the API server and the exporters do: a restart would only lose the cache.
          livenessProbe:
            httpGet: {path: /-/healthy, port: labelgraft, scheme: HTTP}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /-/ready, port: labelgraft, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            # The whole folder: the kubelet never updates a subPath mount.
            - {name: config, mountPath: /etc/labelgraft, readOnly: true}
      volumes:
        - name: config
          projected:
            sources:
              - configMap: {name: labelgraft}
