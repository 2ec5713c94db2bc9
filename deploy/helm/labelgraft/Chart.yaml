apiVersion: v2
name: labelgraft
description: A proxy that puts owners on dcgm-exporter's and kube-state-metrics' series
type: application
version: 0.3.0
appVersion: "0.3.0"
keywords: [gpu, prometheus, dcgm-exporter, kube-state-metrics]
