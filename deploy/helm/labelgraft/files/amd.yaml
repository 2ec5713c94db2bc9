# What the proxies on AMD's nodes have in place of the upstream dcgm.
upstreams:
  dcgm: null
  amd:
    kind: amd
    discover: {namespace: kube-amd-gpu, selector: app.kubernetes.io/name=metrics-exporter, port: 5000}
