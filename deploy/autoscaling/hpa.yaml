# Scales the Deployment llm/chat-api on the metric of prometheus-adapter.yaml. Use this or KEDA.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: chat-api
  namespace: llm
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: chat-api}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Pods
      pods:
        metric: {name: gpu_utilisation}
        target: {type: AverageValue, averageValue: 700m}
  behavior:
    # A reading is a moment's, and a model is slow to load again.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
    scaleUp:
      stabilizationWindowSeconds: 120
