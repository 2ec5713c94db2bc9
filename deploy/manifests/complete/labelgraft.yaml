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
kind: ServiceAccount
metadata:
  name: labelgraft-ksm
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: kube-state-metrics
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
apiVersion: v1
kind: ConfigMap
metadata:
  name: labelgraft-ksm
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: kube-state-metrics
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
      merge_bytes: 128MiB
      total_scrape_bytes: 144MiB
    upstreams:
      ksm:
        keep: []
        kind: kube-state-metrics
        rollups:
          ksm_gpu_requests_failed:
            by:
            - namespace
            - workload
            - workload_kind
            - queue
            - team
            - user
            of: kube_pod_container_resource_requests
            where:
              pod.phase: Failed
              resource:
              - nvidia_com_gpu
              - nvidia_com_gpu_shared
              - nvidia_com_vgpu
              - nvidia_com_mig_*
              - volcano_sh_vgpu_number
              - amd_com_gpu
              - amd_com_*px_nps*
          ksm_gpu_requests_pending:
            by:
            - namespace
            - workload
            - workload_kind
            - queue
            - team
            - user
            - node
            - resource
            of: kube_pod_container_resource_requests
            where:
              pod.phase: Pending
              resource:
              - nvidia_com_gpu
              - nvidia_com_gpu_shared
              - nvidia_com_vgpu
              - nvidia_com_mig_*
              - volcano_sh_vgpu_number
              - amd_com_gpu
              - amd_com_*px_nps*
          ksm_gpu_requests_running:
            by:
            - namespace
            - workload
            - workload_kind
            - queue
            - team
            - user
            - node
            - resource
            - pod
            of: kube_pod_container_resource_requests
            where:
              pod.phase: Running
              resource:
              - nvidia_com_gpu
              - nvidia_com_gpu_shared
              - nvidia_com_vgpu
              - nvidia_com_mig_*
              - volcano_sh_vgpu_number
              - amd_com_gpu
              - amd_com_*px_nps*
          ksm_gpu_requests_succeeded:
            by:
            - namespace
            - workload
            - workload_kind
            - queue
            - team
            - user
            of: kube_pod_container_resource_requests
            where:
              pod.phase: Succeeded
              resource:
              - nvidia_com_gpu
              - nvidia_com_gpu_shared
              - nvidia_com_vgpu
              - nvidia_com_mig_*
              - volcano_sh_vgpu_number
              - amd_com_gpu
              - amd_com_*px_nps*
          ksm_job_complete:
            by:
            - namespace
            - job_name
            of: kube_job_complete
            op: max
            where:
              condition: "true"
          ksm_job_failed:
            by:
            - namespace
            - job_name
            of: kube_job_failed
            op: max
            where:
              condition: "true"
          ksm_job_start_time_seconds:
            by:
            - namespace
            - workload
            - workload_kind
            of: kube_pod_start_time
            op: min
            where:
              workload.kind:
              - '*Job'
              - '!CronJob'
              - JobSet
              - Workflow
          ksm_node_gpu_allocatable:
            by:
            - node
            - node_pool
            - resource
            of: kube_node_status_allocatable
            where:
              resource:
              - nvidia_com_gpu
              - nvidia_com_gpu_shared
              - nvidia_com_vgpu
              - nvidia_com_mig_*
              - volcano_sh_vgpu_number
              - amd_com_gpu
              - amd_com_*px_nps*
          ksm_node_gpu_capacity:
            by:
            - node
            - node_pool
            - resource
            of: kube_node_status_capacity
            where:
              resource:
              - nvidia_com_gpu
              - nvidia_com_gpu_shared
              - nvidia_com_vgpu
              - nvidia_com_mig_*
              - volcano_sh_vgpu_number
              - amd_com_gpu
              - amd_com_*px_nps*
          ksm_node_ready:
            by:
            - node
            - node_pool
            of: kube_node_status_condition
            op: max
            where:
              condition: Ready
              status: "true"
        url: http://kube-state-metrics.kube-system.svc:8080/metrics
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
kind: ClusterRole
metadata:
  name: "labelgraft:labelgraft-ksm"
  labels:
    app.kubernetes.io/component: kube-state-metrics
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
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [list, watch]
  - apiGroups: [batch, batch.volcano.sh]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [list, watch]
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [list, watch]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
    verbs: [list, watch]
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues]
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, workloads]
    verbs: [list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get, list, watch]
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
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "labelgraft:labelgraft-ksm"
  labels:
    app.kubernetes.io/component: kube-state-metrics
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "labelgraft:labelgraft-ksm"
subjects:
  - kind: ServiceAccount
    name: labelgraft-ksm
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: labelgraft-ksm
  namespace: "labelgraft"
  labels:
    app.kubernetes.io/component: kube-state-metrics
    app.kubernetes.io/instance: labelgraft
    app.kubernetes.io/name: labelgraft
    app.kubernetes.io/version: 0.3.0
spec:
  # One pod at a time: a second would be stored under the same `instance`.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: labelgraft
      app.kubernetes.io/instance: "labelgraft-ksm"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: kube-state-metrics
        app.kubernetes.io/instance: labelgraft-ksm
        app.kubernetes.io/name: labelgraft
    spec:
      serviceAccountName: labelgraft-ksm
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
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
              memory: 256Mi
            requests:
              cpu: 100m
              memory: 64Mi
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
              - configMap: {name: labelgraft-ksm}
