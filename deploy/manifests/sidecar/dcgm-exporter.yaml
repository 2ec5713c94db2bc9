# dcgm-exporter with labelgraft as a sidecar (Kubernetes 1.29 or later). To add the sidecar to an exporter
# that you already run, take the pod label, the account, the init container and the labelgraft-* volumes.
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: dcgm-exporter
  namespace: dcgm-exporter
  labels:
    app.kubernetes.io/name: dcgm-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: dcgm-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: dcgm-exporter
        labelgraft: sidecar
    spec:
      serviceAccountName: labelgraft
      # Change this to a label that your GPU nodes have.
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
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
      containers:
        - name: exporter
          image: nvcr.io/nvidia/k8s/dcgm-exporter:4.6.1-4.8.4-distroless
          args: [-f, /etc/dcgm-metrics/dcgm-metrics.csv]
          env:
            - {name: DCGM_EXPORTER_KUBERNETES, value: "true"}
            # Names every sharer of a time-sliced card. Up to 4.8.4 it switches the exporter's DRA naming off,
            # which the proxy's `kubernetes.watch: [claims]` makes up for.
            - {name: KUBERNETES_VIRTUAL_GPUS, value: "true"}
            # Resources beside nvidia.com/gpu and nvidia.com/mig-*: exact names, with commas between them.
            - {name: NVIDIA_RESOURCE_NAMES, value: nvidia.com/gpu.shared}
            # Only the sidecar reads it, so nothing can scrape both.
            - {name: DCGM_EXPORTER_LISTEN, value: "127.0.0.1:9400"}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          # Root reads the kubelet's socket, and SYS_ADMIN the profiling counters.
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            capabilities: {add: [SYS_ADMIN], drop: [ALL]}
          volumeMounts:
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            - {name: dcgm-metrics, mountPath: /etc/dcgm-metrics, readOnly: true}
      volumes:
        - name: pod-resources
          hostPath: {path: /var/lib/kubelet/pod-resources}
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
