# Scales the Deployment llm/chat-api on its GPUs' load. See docs/dashboards.md.
# Edit the names (in the query too), the address, the bounds and the daily peak.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: chat-api
  namespace: llm
spec:
  scaleTargetRef:
    name: chat-api
  # With no replica there is no GPU load to wake the Deployment.
  minReplicaCount: 1
  maxReplicaCount: 8
  # No `fallback`: it would set a fixed count when data is missing, which can be a lower one.
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A reading is a moment's, and a model is slow to load again.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
        scaleUp:
          stabilizationWindowSeconds: 120
  triggers:
    - type: prometheus
      name: gpu-load
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        query: deployment:labelgraft_busy_replicas:sum{namespace="llm", workload="chat-api"}
        # The utilisation to aim at, for each replica.
        threshold: "0.7"
        # By default KEDA reads an empty answer as no load.
        ignoreNullValues: "false"
    - type: cron
      name: daily-peak
      metadata:
        timezone: Etc/UTC
        start: 30 8 * * *
        end: 0 19 * * *
        desiredReplicas: "4"
