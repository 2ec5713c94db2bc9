# Written by deploy/render.
---
apiVersion: v1
kind: Namespace
metadata:
  name: dcgm-exporter
  labels:
    pod-security.kubernetes.io/enforce: privileged
